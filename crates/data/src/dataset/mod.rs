//! A collection of images: first its index, which holds no pixels, then the loaded dataset.

mod collection;
mod depths;
mod fill;
mod id;
mod image;
mod index;
mod inspect;
mod loaded;
mod placing;
mod survey;
mod traits;

pub use collection::Collection;
pub use id::ImageId;
pub use image::{Band, Image};
pub use index::Index;
pub use inspect::{Inspection, inspect};
pub use loaded::Dataset;
pub use placing::{Placement, Widths};
pub use traits::ConstantBorder;
