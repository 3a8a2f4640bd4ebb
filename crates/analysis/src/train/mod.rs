//! From images to fitted models.

pub(crate) mod auto_transform;
pub(crate) mod fitter;
pub(crate) mod plan;
pub(crate) mod recipe;
pub(crate) mod study;
