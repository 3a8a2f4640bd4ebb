//! What jobs give back: the stored types, their warnings and their text.

pub(crate) mod output;
pub(crate) mod raster;
pub(crate) mod summary;
