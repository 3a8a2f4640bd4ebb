//! The result of `score`.

use mirate_core::Bits;
use mirate_estimators::Interval;
use serde::{Deserialize, Serialize};

use crate::{ModelKind, Warning};

/// How well a stored model predicts some images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The version of this layout.
    pub format: u32,
    /// The kind of model.
    pub model: ModelKind,
    /// The number of images read.
    pub images: usize,
    /// The length of a lossless code; `None` for continuous data.
    pub bits_per_pixel: Option<Bits>,
    /// That over the number of channels.
    pub bits_per_sample: Option<Bits>,
    /// The mean of log₂ p(y | u), as a density of the values after the model's transform.
    pub log_density: Bits,
    /// What the model saves against the pooled histogram of these images, on the pixels that have a
    /// complete neighbourhood. It is `None` if none has, and can be negative.
    pub redundancy: Option<Bits>,
    /// Its 95% interval, unless there is only one independent image.
    pub interval: Option<Interval>,
    /// What it saves against each image's own histogram.
    pub within_image_redundancy: Option<Bits>,
    /// The pixels that the code length and the log density are means over.
    pub pixels_scored: u64,
    /// The same for each image.
    pub per_image: Vec<ImageScore>,
    /// What a reader of the result should know.
    pub warnings: Vec<Warning>,
}

/// The score of one image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageScore {
    /// The file, followed by the position in it for a stack.
    pub name: String,
    /// Its code length.
    pub bits_per_pixel: Option<Bits>,
    /// Its mean log density.
    pub log_density: Option<Bits>,
    /// What the model saves against the pooled histogram.
    pub redundancy: Option<Bits>,
    /// Whether the model was fitted to this very image, which flatters its score.
    pub was_fitted: bool,
}
