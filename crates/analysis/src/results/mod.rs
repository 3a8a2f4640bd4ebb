//! What jobs give back: the stored types, their warnings and their text.

mod benchmark;
mod comparison;
mod estimate;
mod gallery;
mod model;
mod model_file;
mod output;
mod raster;
mod scores;
mod text;
mod warning;

pub use benchmark::Benchmark;
pub use comparison::{ComparedSet, Comparison, Difference, SetComparison};
pub use estimate::{ChannelFigures, DataSummary, Estimate, ImageFigures, ModelFigures};
pub use gallery::{Example, Gallery};
pub use model::Model;
pub(crate) use model::{ChannelModel, Palette};
pub use output::*;
pub use raster::Raster;
pub use scores::{ImageScore, Scores};
pub use warning::Warning;
