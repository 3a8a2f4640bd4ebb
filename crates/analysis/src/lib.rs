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
mod noise;
mod results;
mod settings;
mod train;

pub use demo::demo;
pub use error::{Error, ModelFault, OutputFault};
pub use jobs::{MapSink, compare, compare_sets, estimate, evaluate, fit};
pub use mirate_core::{Bits, Interrupted, Progress, Silent};
pub use mirate_data::{
    CellLayout, ConstantBorder, DataError, ImageId, Inspection, Split, TransformKind, inspect,
};
pub use mirate_estimators::{Interval, NoiseLaw};
pub use mirate_formats::{
    Array, Axes, Cause, Channels, Interface, Nodata, Number, PassedOver, Picture, RawLayout,
    ReadError, ReadOptions, Source, StoredImage, discover,
};
pub use noise::NoiseFault;
pub use results::*;
pub use settings::design::{Design, ImageSet, Quantity};
pub use settings::effort::Effort;
pub use settings::groups::Groups;
pub use settings::models::{ModelFacts, ModelKind};
pub use settings::noise::Noise;
pub use settings::options::{Options, ScoreOptions, TransformChoice};
pub use settings::threads::pool_size;

/// The steps below [`estimate`], which experiments put together in their own way.
pub mod steps {
    pub use crate::evaluate::{Bound, Evaluation, Marginal, Statistic, TestPatches};
    pub use crate::noise::ChannelNoise;
    pub use crate::train::{Fitter, PixelModel, Recipe, choose_layout, judge};
}

/// The version of the JSON that results are stored as.
pub const FORMAT: u32 = 1;

/// The version of the JSON that models are stored as.
pub const MODEL_FORMAT: u32 = 2;
