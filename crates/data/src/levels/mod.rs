//! From stored values to grey levels, and from levels to cells of the working variable.

mod counting;
mod histogram;
mod layout;
mod listing;
mod outliers;
mod popularity;
mod rank;
mod table;
mod tails;
mod teeth;
mod thresholds;
mod transform;

pub(crate) use histogram::Histogram;
pub use layout::CellLayout;
pub(crate) use outliers::bulk;
pub(crate) use popularity::Popularity;
pub use table::Levels;
pub(crate) use teeth::{PlaceSums, Teeth};
pub(crate) use transform::mean_and_deviation;
pub use transform::{Transform, TransformKind};
