//! What only the paper's experiments need: Gaussian fields and pre-whitening.

pub(crate) mod autocovariance;
pub(crate) mod field;
pub(crate) mod prewhiten;
