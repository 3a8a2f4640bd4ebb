//! A collection of images: first its index, which holds no pixels, then the loaded dataset.

mod alignment;
mod bands;
mod collection;
mod depths;
mod earlier;
mod fill;
mod id;
mod image;
mod index;
mod inspect;
mod loaded;
mod multichannel;
mod placing;
mod record;
mod repeats;
mod stream;
mod survey;
mod surveyor;
mod traits;

pub use collection::Collection;
pub use id::ImageId;
pub use image::{Band, Image};
pub use index::{Index, SlightNoise};
pub use inspect::{Inspection, inspect};
pub use loaded::Dataset;
pub use multichannel::Multichannel;
pub use placing::{Placement, Widths};
pub use traits::ConstantBorder;
