//! The result of `evaluate`.

use mirate_core::Bits;
use mirate_estimators::Interval;
use serde::{Deserialize, Serialize};

use crate::Estimate;

/// What somebody else's model finds in the pixels that our estimate scores, in bits per pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    /// The version of this layout.
    pub format: u32,
    /// What it saves against the pooled histogram. This is a lower bound only if its code lengths
    /// are causal and held out, which cannot be checked here.
    pub redundancy: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// What it saves against each image's own histogram.
    pub within_image_redundancy: Option<Bits>,
    /// Its 95% interval.
    pub within_image_interval: Option<Interval>,
    /// Its mean code length on those pixels.
    pub entropy_rate: Bits,
    /// What it saves against our best model. It is negative if ours is better.
    pub margin: Bits,
    /// Its 95% interval, paired by image.
    pub margin_interval: Interval,
    /// The pixels that all figures are means over.
    pub pixels_scored: u64,
    /// Our estimate.
    pub ours: Estimate,
}
