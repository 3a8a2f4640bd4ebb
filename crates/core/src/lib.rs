//! The types that data, models and estimators share. Nothing here knows a file or a model.
//!
//! A [`Plane`] is read through a [`Stencil`] into [`Block`]s of patches. A [`Conditional`] model
//! predicts a [`Mixture`] for each patch's last pixel, and the mixture is what gets scored.

mod bits;
mod block;
mod density;
mod dither;
mod mixture;
mod offset;
mod plane;
mod progress;
mod recall;
mod samples;
mod seed;
mod stencil;
mod surroundings;

pub use bits::Bits;
pub use block::{Block, BlockCells, Reading};
pub use density::{Conditional, Joint, Scorer};
pub use dither::Dither;
pub use mixture::{Draw, Mixture};
pub use offset::{Lag, Offset, PlaneOffset};
pub use plane::{Cell, Cells, EarlierPlane, MISSING, Plane};
pub use progress::{Interrupted, Progress, Silent};
pub use recall::{Colours, Match, Recall};
pub use samples::{PatchSource, Samples};
pub use seed::Seed;
pub use stencil::{Extent, Stencil, StencilError};
pub use surroundings::{COPIED_COLOURS, COPIED_NEIGHBOURS, NO_LEVEL, Surroundings};
