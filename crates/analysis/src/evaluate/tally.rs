//! Sums of scores over a strip.

use mirate_core::{Extent, Interrupted, Plane, Progress};
use mirate_estimators::Total;

use crate::evaluate::scan::{Pixel, Strip};
use crate::train::fitter::PixelModel;

/// One model's log scores on one strip.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Over the pixels with a complete neighbourhood.
    pub complete: Total,
    /// Over all pixels.
    pub all: Total,
}

impl Tally {
    /// Scans a strip. `reach` says which pixels are complete, and progress is reported in pixels.
    pub fn of(
        strip: &Strip,
        image: &Plane,
        predictor: &PixelModel,
        reach: Extent,
        progress: &dyn Progress,
    ) -> Result<Self, Interrupted> {
        let mut tally = Self::default();
        strip.scan(image, predictor, reach, progress, |pixels, scores| {
            tally.add(pixels, scores)
        })?;
        Ok(tally)
    }

    pub(crate) fn add(&mut self, pixels: &[Pixel], scores: &[f32]) {
        let (mut sums, mut complete) = ([0.0; 2], 0u32);
        for (pixel, &score) in pixels.iter().zip(scores) {
            sums = [
                sums[0] + f64::from(score),
                sums[1] + if pixel.complete { score.into() } else { 0.0 },
            ];
            complete += u32::from(pixel.complete);
        }
        self.all += Total {
            nats: sums[0],
            pixels: pixels.len() as f64,
        };
        self.complete += Total {
            nats: sums[1],
            pixels: complete.into(),
        };
    }
}
