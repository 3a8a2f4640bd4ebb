//! What the pixels of one strip cost, apart from any model.

use mirate_data::{Image, Selection, Strip, Widths};
use mirate_estimators::PooledDensity;

use super::marginal::HistogramCodes;
use super::{Marginal, Overhead};
use crate::noise::{ChannelNoise, stored_levels};

/// What is known of a strip without a model. All but the numbers of pixels are in nats.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StripCodes {
    pub complete_pixels: f64,
    pub all_pixels: f64,
    pub histograms: HistogramCodes,
    /// What a model's code of the complete levels takes beside its log score.
    pub model_overhead: f64,
    /// What tells apart the merged values of the complete pixels.
    pub merged: f64,
    /// What a lossless code of all pixels takes beside that, and beside the histogram's code.
    pub lossless_overhead: Option<f64>,
    pub all_log_widths: f64,
}

/// The nats of noise in the complete pixels of a strip.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StripNoise {
    /// To go with a code of the levels.
    pub of_levels: f64,
    /// The same, with the widths of continuous values' cells.
    pub of_stored_values: f64,
}

impl StripCodes {
    pub fn new(selection: &Selection, strip: &Strip, marginal: &Marginal) -> Self {
        let number = strip.region.image;
        let image = &selection.images()[number];
        let counts = selection.strip_counts(strip);
        let mut codes = Self {
            histograms: marginal.codes(number, image, &counts),
            lossless_overhead: Overhead(image).of_counts(&counts),
            ..Self::default()
        };
        for count in counts {
            let complete = f64::from(count.complete);
            let log_width = image.log_width(count.level);
            codes.complete_pixels += complete;
            codes.merged += complete * image.table.merged_nats_of(count.level);
            codes.all_pixels += f64::from(count.all);
            codes.model_overhead +=
                complete * (image.placement.own_cost() + optimism(image, count.level) - log_width);
            codes.all_log_widths += f64::from(count.all) * log_width;
        }
        codes
    }
}

impl StripNoise {
    pub fn new(selection: &Selection, strip: &Strip, noise: &ChannelNoise) -> Self {
        let number = strip.region.image;
        let image = &selection.images()[number];
        let levels = stored_levels(&image.table);
        let mut sums = Self::default();
        for count in selection.strip_counts(strip) {
            let nats = noise.nats(number, image, count.level);
            let log_width = match levels.merged_nats {
                Some(_) => 0.0,
                None => levels.width(count.level.into()).ln(),
            };
            sums.of_levels += f64::from(count.complete) * nats;
            sums.of_stored_values += f64::from(count.complete) * (nats + log_width);
        }
        sums
    }
}

/// The nats by which shared widths flatter a model at one level.
///
/// A width follows the level's count, which includes the pixel that is scored. The marginal corrects
/// its counts for that, so the model's code must take the same correction.
pub(super) fn optimism(image: &Image, level: u16) -> f64 {
    if image.placement.widths != Widths::Shared {
        return 0.0;
    }
    let count = image.table.counts[usize::from(level)];
    PooledDensity::plug_in_bias(count)
}
