//! From stored values to blocks of patches. Nothing here knows a file format or a model.
//!
//! | folder | step |
//! |---|---|
//! | `dataset` | a survey of the sources gives an [`Index`], which loads into a [`Multichannel`]: a [`Dataset`] of [`Image`]s for each channel |
//! | `levels` | each stored value becomes a level, and each level gets a cell |
//! | `split` | linked images, or tiles, are dealt into [`Folds`] |
//! | `sample` | a [`Selection`] says which pixels count, and their patches are gathered |
//! | `paper` | Gaussian fields and pre-whitening |

mod dataset;
mod error;
mod levels;
mod paper;
mod sample;
mod split;

pub use dataset::{
    Band, Collection, ConstantBorder, Dataset, Image, ImageId, Index, Inspection, Multichannel,
    Placement, SlightNoise, Widths, inspect,
};
pub use error::{DataError, DepthRange};
pub use levels::{CellLayout, Levels, Transform, TransformKind};
pub use paper::{Autocovariance, Prewhitener, gaussian_field};
pub use sample::{
    Crops, FrontGatherer, FrontPixel, Gatherer, LevelCount, LevelCounts, Patches, Pixel, Region,
    Selection, Strip, StripCount, Wavefront,
};
pub use split::{Fold, Folds, Grouping, Split};
