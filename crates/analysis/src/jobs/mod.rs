//! What users ask for.

pub(crate) mod compare;
pub(crate) mod estimate;
pub(crate) mod gallery;
pub(crate) mod model;
pub(crate) mod sample;
pub(crate) mod score;
