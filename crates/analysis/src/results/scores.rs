//! The result of `score`.

use mirate_core::Bits;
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
    /// The mean of log₂ p(y | u), as a density of the values after the model's transform.
    pub log_density: Bits,
    /// The pixels that those are means over.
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
    /// Whether the model was fitted to this very image, which flatters its score.
    pub was_fitted: bool,
}
