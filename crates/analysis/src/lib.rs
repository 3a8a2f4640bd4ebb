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

mod demo;
mod error;
mod evaluate;
mod jobs;
mod results;
mod settings;
mod train;

pub use demo::demo;
pub use error::Error;
pub use jobs::compare::{Comparison, Quantity, compare};
pub use jobs::estimate::{DataSummary, Estimate, ImageFigures, ModelFigures, estimate};
pub use jobs::gallery::{Example, Gallery};
pub use jobs::model::{Model, fit};
pub use jobs::score::{ImageScore, MapSink, Scores};
pub use mirate_core::{Bits, Interrupted, Progress, Silent};
pub use mirate_data::{
    DataError, Inspection, Split, StoredImage, TransformKind, inspect, split_page,
};
pub use mirate_formats::{
    Array, Axes, Cause, Interface, Number, RawLayout, ReadError, ReadOptions, Source, discover,
};
pub use results::output::{Inputs, Output};
pub use results::raster::Raster;
pub use settings::effort::Effort;
pub use settings::models::{ModelFacts, ModelKind};
pub use settings::options::{Options, TransformChoice};

/// The steps below [`estimate`], which experiments put together in their own way.
pub mod steps {
    pub use crate::evaluate::scan::Strip;
    pub use crate::evaluate::tally::Tally;
    pub use crate::train::fitter::{Fitter, PixelModel};
    pub use crate::train::recipe::Recipe;
    pub use crate::train::study::reading_warnings;
}

/// The version of the JSON that results and models are stored as.
pub const FORMAT: u32 = 1;
