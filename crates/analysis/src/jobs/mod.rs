//! What users ask for.

mod benchmark;
mod channel_figures;
mod compare;
mod difference;
mod estimate;
mod fit;
mod gallery;
mod image_scoring;
mod information;
mod measurement;
mod pairing;
mod sample;
mod score;
mod wavefront;

pub use benchmark::evaluate;
pub use compare::{compare, compare_sets};
pub use estimate::estimate;
pub use fit::fit;
pub use score::MapSink;
