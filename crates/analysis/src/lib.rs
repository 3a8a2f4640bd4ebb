//! Lower bounds on the redundancy of images, in bits per pixel.
//!
//! This is the library behind the `mirate` command and the Python package.
//!
//! ```
//! use mirate_analysis::{Effort, ModelKind, Options, Silent, demo, estimate};
//!
//! // `discover(&["my-images"], &options.read)?` gives the images in a folder.
//! let images = demo();
//! let options = Options { effort: Effort::Quick, models: vec![ModelKind::Gsm], ..Options::default() };
//! let result = estimate(&images, &options, &Silent)?;
//! let [low, high] = result.interval;
//! println!("at least {:.2} bits per pixel ({low:.2} to {high:.2})", result.redundancy);
//! assert!(low < result.redundancy && result.redundancy < high);
//! # Ok::<(), mirate_analysis::Error>(())
//! ```

mod auto_transform;
mod code_length;
mod compare;
mod demo;
mod effort;
mod error;
mod estimate;
mod fitting;
mod gallery;
mod held_out;
#[cfg(test)]
mod leak_tests;
mod level_counts;
mod marginal;
mod model;
mod options;
mod output;
mod plan;
mod raster;
mod sample;
mod scan;
mod score;
mod study;
mod summary;
mod tally;

pub use compare::{Comparison, Quantity, compare};
pub use demo::demo;
pub use effort::Effort;
pub use error::Error;
pub use estimate::{DataSummary, Estimate, ImageFigures, ModelFigures, estimate};
pub use gallery::{Example, Gallery};
pub use mirate_core::{Bits, Interrupted, Progress, Silent};
pub use mirate_data::{
    DataError, Inspection, Split, StoredImage, TransformKind, inspect, split_page,
};
pub use mirate_formats::{
    Array, Axes, Cause, Interface, Number, RawLayout, ReadError, ReadOptions, Source, discover,
};
pub use model::{Model, fit};
pub use options::{ModelKind, Options, TransformChoice};
pub use output::{Inputs, Output};
pub use raster::Raster;
pub use score::{ImageScore, MapSink, Scores};

/// The steps below [`estimate`], which experiments put together in their own way.
pub mod steps {
    pub use crate::effort::PAPER_SCALES;
    pub use crate::fitting::{Fitter, JointRecipe, PixelModel, Recipe};
    pub use crate::scan::Strip;
    pub use crate::study::reading_warnings;
    pub use crate::tally::Tally;
}

/// The version of the JSON that results and models are stored as.
pub const FORMAT: u32 = 1;
