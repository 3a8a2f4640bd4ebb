//! From stored values to grey levels, and from levels to cells of the working variable.

mod counting;
mod histogram;
mod listing;
mod outliers;
mod rank;
mod table;
mod thresholds;
mod transform;

pub(crate) use histogram::Histogram;
pub use table::Levels;
pub use transform::{Transform, TransformKind};
