//! A collection of images: first its index, which holds no pixels, then the loaded dataset.

pub(crate) mod catalogue;
pub(crate) mod collection;
pub(crate) mod entry;
pub(crate) mod inspect;
pub(crate) mod survey;
