//! The types that data, models and estimators share. Nothing here knows a file or a model.
//!
//! An [`Image`] is read through a [`Stencil`] into [`Block`]s of patches. A [`Conditional`] model
//! predicts a [`Mixture`] for each patch's last pixel, and the mixture is what gets scored.

mod bits;
mod block;
mod density;
mod image;
mod mixture;
mod progress;
mod seed;
mod stencil;

pub use bits::Bits;
pub use block::{Block, BlockCells, PatchSource, Reading, Samples};
pub use density::{Conditional, Joint, Scorer};
pub use image::{Cell, Cells, Image, MISSING};
pub use mixture::Mixture;
pub use progress::{Interrupted, Progress, Silent};
pub use seed::Seed;
pub use stencil::{Extent, Offset, Stencil, StencilError};
