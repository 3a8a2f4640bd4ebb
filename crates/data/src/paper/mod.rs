//! What only the paper's experiments need: Gaussian fields and pre-whitening.

mod autocovariance;
mod field;
mod prewhiten;

pub use autocovariance::Autocovariance;
pub use field::gaussian_field;
pub use prewhiten::Prewhitener;
