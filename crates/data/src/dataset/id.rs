//! Which image is meant.

use std::fmt;
use std::sync::Arc;

/// An image's source, and its place there. It is shown as `file` or `file[page]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ImageId {
    /// The name of the file or array.
    pub source: Arc<str>,
    /// The position in a stack, from 0; `None` if the source has only this image.
    pub page: Option<usize>,
}

impl ImageId {
    /// The image at `page` of a source that has `pages` of them.
    pub(crate) fn new(source: &Arc<str>, page: usize, pages: usize) -> Self {
        Self {
            source: source.clone(),
            page: (pages > 1).then_some(page),
        }
    }

    /// The name of the volume that has this first slice and that last one.
    pub fn up_to(&self, last: &Self) -> String {
        match self == last {
            true => self.to_string(),
            false => format!("{self} to {last}"),
        }
    }
}

impl fmt::Display for ImageId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.page {
            Some(page) => write!(out, "{}[{page}]", self.source),
            None => self.source.fmt(out),
        }
    }
}
