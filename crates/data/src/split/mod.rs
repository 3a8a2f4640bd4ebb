//! Which pixels may be fitted together, and which must be kept apart.

pub(crate) mod folds;
pub(crate) mod links;
pub(crate) mod tiles;
