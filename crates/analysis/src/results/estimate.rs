//! The result of `estimate`.

use std::collections::BTreeMap;

use mirate_core::Bits;
use mirate_data::{CellLayout, Split, TransformKind};
use mirate_estimators::{Interval, NoiseLaw};
use serde::{Deserialize, Serialize};

use crate::{Gallery, ModelKind, Options, Warning};

/// A lower bound on the multi-information rate. All figures are on held-out pixels, in bits for a
/// whole pixel with all its channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The version of this layout.
    pub format: u32,
    /// The version of mirate that made it.
    pub version: String,
    /// The number of images read, of which each volume is one.
    pub images: usize,
    /// The model behind the headline figures: the best on validation data, unless held-out pixels show
    /// another to be clearly better.
    pub model: ModelKind,
    /// The bound, against the pooled histogram: the paper's quantity.
    pub redundancy: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// The part that the Gaussian finds.
    pub second_order: Bits,
    /// Its 95% interval.
    pub second_order_interval: Option<Interval>,
    /// The rest.
    pub higher_order: Bits,
    /// Its 95% interval.
    pub higher_order_interval: Option<Interval>,
    /// The bound against each image's own histogram, unless the images are too small for that.
    pub within_image_redundancy: Option<Bits>,
    /// Its 95% interval.
    pub within_image_interval: Option<Interval>,
    /// What the headline model saves against each image's own Gaussian, unless the images are too small.
    pub within_image_higher_order: Option<Bits>,
    /// Its 95% interval.
    pub within_image_higher_order_interval: Option<Interval>,
    /// The entropy of one pixel's stored value; `None` for continuous data.
    pub pixel_entropy: Option<Bits>,
    /// That less the redundancy: an upper bound on the entropy rate, or the entropy per site.
    pub entropy_rate: Option<Bits>,
    /// Its 95% interval.
    pub entropy_rate_interval: Option<Interval>,
    /// The differential entropy of one pixel after the transform.
    pub marginal_entropy: Bits,
    /// The length of a lossless code, border pixels and tables included; `None` for continuous data.
    pub bits_per_pixel: Option<Bits>,
    /// That over the number of channels, as papers on compression give it.
    pub bits_per_sample: Option<Bits>,
    /// The redundancy that is left when each channel's own is taken off; `None` for one channel.
    pub across_channels: Option<Bits>,
    /// Its 95% interval.
    pub across_channels_interval: Option<Interval>,
    /// The noise of each channel, as stated or measured; empty if it is unknown.
    #[serde(default)]
    pub noise: Vec<NoiseLaw>,
    /// Its entropy. For continuous data it is the differential entropy, in stored units.
    pub noise_entropy: Option<Bits>,
    /// The entropy rate less that: an upper bound on the information about the scene.
    pub information: Option<Bits>,
    /// Its 95% interval.
    pub information_interval: Option<Interval>,
    /// The pixel entropy less that of the noise: an upper bound on the redundancy.
    pub redundancy_ceiling: Option<Bits>,
    /// The figures of each channel, in the order in which they are modelled; empty for one channel.
    #[serde(default)]
    pub channels: Vec<ChannelFigures>,
    /// The figures of each model. Unlike the headline ones, they can be negative.
    pub models: BTreeMap<ModelKind, ModelFigures>,
    /// The headline model's figures for each image.
    pub per_image: Vec<ImageFigures>,
    /// The pixels that the redundancy is a mean over.
    pub pixels_scored: u64,
    /// How the images were treated.
    pub data: DataSummary,
    /// What a reader of the result should know.
    pub warnings: Vec<Warning>,
    /// The options that reproduce the result.
    pub settings: Options,
    /// Pictures for a report, if the options asked for them.
    #[serde(skip)]
    pub gallery: Option<Gallery>,
}

/// What one model found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFigures {
    /// The pooled bound.
    pub redundancy: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// The model before it in the ladder, unless it is the first.
    pub margin_over: Option<ModelKind>,
    /// What it saves against that, on the same pixels.
    pub margin: Option<Bits>,
    /// Its 95% interval, paired by image.
    pub margin_interval: Option<Interval>,
    /// The within-image bound.
    pub within_image_redundancy: Option<Bits>,
    /// The code length.
    pub bits_per_pixel: Option<Bits>,
    /// The pixels that the model conditions on.
    pub neighbours: usize,
}

/// What the headline model found in one channel, in bits a sample. The figures can be negative.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelFigures {
    /// Its number in the files.
    pub channel: usize,
    /// Given the channels before it. These add up to the redundancy of a pixel.
    pub redundancy: Bits,
    /// Its 95% interval, without the noise of fitting.
    pub interval: Interval,
    /// Without any other channel.
    pub own_redundancy: Bits,
    /// Given the channels before it, against each image's own histogram.
    pub within_image_redundancy: Option<Bits>,
    /// The entropy of one sample.
    pub pixel_entropy: Option<Bits>,
    /// Its code length, given the channels before it.
    pub bits_per_sample: Option<Bits>,
}

/// What the headline model found in one image. Figures are `None` if none of its pixels was scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageFigures {
    /// The file, followed by the position in it for a stack; or the first and last slice of a volume.
    pub name: String,
    /// The pixels that its redundancy is a mean over.
    pub pixels_scored: u64,
    /// Against the pooled histogram.
    pub redundancy: Option<Bits>,
    /// Against its own histogram.
    pub within_image_redundancy: Option<Bits>,
    /// Its code length.
    pub bits_per_pixel: Option<Bits>,
}

impl Estimate {
    /// The numbers of the images that were scored, from the shortest code length to the longest.
    /// Continuous data have none, and go from the most redundant image to the least.
    pub fn ranking(&self) -> Vec<usize> {
        let cost = |number: usize| match self.bits_per_pixel {
            Some(_) => Some(self.per_image[number].bits_per_pixel?.0),
            None => Some(-self.per_image[number].own_redundancy()?.0),
        };
        let mut numbers: Vec<usize> = (0..self.per_image.len()).collect();
        numbers.retain(|&number| cost(number).is_some_and(f64::is_finite));
        numbers.sort_by(|&a, &b| cost(a).partial_cmp(&cost(b)).expect("costs are finite"));
        numbers
    }
}

impl ImageFigures {
    /// The within-image redundancy, or the pooled one if there is none.
    pub fn own_redundancy(&self) -> Option<Bits> {
        self.within_image_redundancy.or(self.redundancy)
    }
}

/// The choices that were made for the images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// Pixels read, not counting missing ones.
    pub pixels: u64,
    /// The slices or frames in all volumes, if there are volumes.
    pub slices: Option<usize>,
    /// The transform.
    pub transform: TransformKind,
    /// Where the cells of the grey levels lie.
    #[serde(default)]
    pub cells: CellLayout,
    /// Pixels were scored if their causal neighbourhood of this radius is complete.
    pub radius: usize,
    /// Whether folds and intervals are over images or blocks.
    pub split: Split,
    /// The number of independent images, or groups of them.
    pub scenes: Option<usize>,
    /// The number of those, or of their blocks, that were scored.
    pub groups: usize,
    /// Images that were converted from colour to luma.
    pub converted_to_luma: usize,
    /// Levels in the shared table.
    pub shared_levels: usize,
    /// Whether that table merges neighbouring values.
    pub merged_levels: bool,
    /// Images that have a table of their own.
    pub own_tables: usize,
}
