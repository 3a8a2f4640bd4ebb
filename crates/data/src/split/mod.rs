//! Which pixels may be fitted together, and which must be kept apart.

mod folds;
mod grouping;
mod links;
mod recurrence;
mod tiles;
mod validation;
mod window;

pub use folds::{Folds, Split};
pub use grouping::Grouping;
pub(crate) use links::Thumbnail;
pub use validation::Fold;
