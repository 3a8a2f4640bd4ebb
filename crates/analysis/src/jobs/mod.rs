//! What users ask for.

mod compare;
mod estimate;
mod fit;
mod gallery;
mod pairing;
mod sample;
mod score;

pub use compare::compare;
pub use estimate::estimate;
pub use fit::fit;
pub use score::MapSink;
