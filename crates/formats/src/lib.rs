//! Readers: from the bytes of files to grey [`StoredImage`]s.
//!
//! ```text
//! path ─discover→ Source ─readers/→ Stack ─stack/→ Pixels ─grey/→ StoredImage
//! ```
//!
//! A reader only describes its samples and fetches them. `stack` decides which axes are images,
//! channels and slices, and `grey` which pixels are missing and how colour becomes luma.

mod allowance;
mod array;
mod discover;
mod downsample;
mod error;
mod format;
mod grey;
mod input;
mod interface;
mod number;
mod options;
mod panics;
mod passed_over;
mod position;
mod readers;
mod slice_order;
mod source;
mod stack;
mod stored_image;
mod values;
mod variables;

pub use array::{Array, Picture};
pub use discover::discover;
pub use error::{Cause, ReadError};
pub use interface::Interface;
pub use number::Number;
pub use options::{Axes, Channels, Nodata, RawLayout, ReadOptions};
pub use passed_over::PassedOver;
pub use position::{Channel, Position, Slice};
pub use source::Source;
pub use stored_image::{Depth, StoredImage};
pub use values::{Values, is_whole};
