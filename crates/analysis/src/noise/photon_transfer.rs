//! The photon transfer method: the variance between repeats is a line in their mean.
//!
//! ```text
//! variance = gain · (mean − offset) + read²
//! ```
//!
//! The line cannot tell the offset from the read noise. Any pair on it gives nearly the same entropy, unless
//! the values are whole photon counts.

use mirate_data::Dataset;
use mirate_estimators::NoiseLaw;
use rayon::prelude::*;

use super::exposures::{PixelPair, RUN, readings};
use super::{NoiseFault, stored_levels};
use crate::Error;

/// The pixels are sorted by their mean into bins of about equal size: this many, but no smaller than this.
const BINS: usize = 32;
const LEAST_BIN: usize = 500;

/// A point's weight is 1/variance², by the line of the round before.
const ROUNDS: usize = 4;

/// The share by which the line of whole counts may miss their step.
const COUNT_TOLERANCE: f64 = 0.1;

/// Sheppard's correction needs a noise of half a step, which leaves this many times the variance of
/// rounding. This share of the pixels may have less.
const LEAST_VARIANCE: f64 = 4.0;
const MAX_FAINT_SHARE: f64 = 0.2;

#[derive(Clone, Copy)]
struct Line {
    slope: f64,
    centre: f64,
    /// At the centre.
    variance: f64,
}

/// The mean of some readings.
struct Bin {
    reading: PixelPair,
    pixels: f64,
}

pub(super) fn measure(dataset: &Dataset) -> Result<NoiseLaw, Error> {
    let refusal = |fault| Error::Noise(dataset.images[0].id.clone(), fault);
    if dataset.is_banded {
        return Err(refusal(NoiseFault::TooLarge));
    }
    let readings = readings(dataset)?;
    let darkest = darkest_light(&readings);
    let bins = bins(readings);
    let rounding = mean_over(&bins, |reading| reading.rounding);
    let line = Line::fit(&bins);
    let shared = &dataset.collection.shared;
    let counts = line.as_counts(shared.values[0], stored_levels(shared).least_step());
    if let Some(law) = counts.filter(|_| shared.is_exact) {
        return Ok(law);
    }
    let is_faint = |reading: &PixelPair| line.at(reading.mean) < LEAST_VARIANCE * reading.rounding;
    if mean_over(&bins, |reading| is_faint(reading).into()) > MAX_FAINT_SHARE {
        return Err(refusal(NoiseFault::TooFaint));
    }
    let law = line.lowered_to(&bins, rounding).as_law(darkest);
    law.ok_or_else(|| refusal(NoiseFault::TooFaint))
}

/// The mean of a dark run: that with one in a hundred below it.
fn darkest_light(readings: &[PixelPair]) -> f64 {
    let mut means: Vec<f64> = readings
        .chunks(RUN)
        .map(|run| Bin::of(run).reading.mean)
        .collect();
    means.sort_unstable_by(f64::total_cmp);
    means.get(means.len() / 100).copied().unwrap_or(0.0)
}

/// Equal means stay in one bin.
fn bins(mut readings: Vec<PixelPair>) -> Vec<Bin> {
    readings.par_sort_by(|a, b| a.mean.total_cmp(&b.mean));
    let size = (readings.len() / BINS).max(LEAST_BIN);
    let mut bins = Vec::new();
    let mut rest = &readings[..];
    while !rest.is_empty() {
        let last = if rest.len() < 2 * size {
            rest.len()
        } else {
            size
        } - 1;
        let (bin, later) =
            rest.split_at(rest.partition_point(|reading| reading.mean <= rest[last].mean));
        bins.push(Bin::of(bin));
        rest = later;
    }
    bins
}

fn mean_over(bins: &[Bin], value: impl Fn(&PixelPair) -> f64) -> f64 {
    let sum: f64 = bins
        .iter()
        .map(|bin| bin.pixels * value(&bin.reading))
        .sum();
    sum / bins.iter().map(|bin| bin.pixels).sum::<f64>()
}

impl Bin {
    fn of(readings: &[PixelPair]) -> Self {
        let pixels = readings.len() as f64;
        let mean = |value: fn(&PixelPair) -> f64| readings.iter().map(value).sum::<f64>() / pixels;
        let reading = PixelPair {
            mean: mean(|reading| reading.mean),
            variance: mean(|reading| reading.variance),
            rounding: mean(|reading| reading.rounding),
        };
        Self { reading, pixels }
    }
}

impl Line {
    /// By iteratively reweighted least squares. The slope is not negative.
    fn fit(bins: &[Bin]) -> Self {
        let typical = mean_over(bins, |reading| reading.variance);
        let mut line = Self {
            slope: 0.0,
            centre: 0.0,
            variance: typical,
        };
        for _ in 0..ROUNDS {
            let weight =
                |reading: &PixelPair| (typical / line.at(reading.mean).max(0.05 * typical)).powi(2);
            let weighted = |value: &dyn Fn(&PixelPair) -> f64| {
                mean_over(bins, |reading| weight(reading) * value(reading))
                    / mean_over(bins, weight)
            };
            let centre = weighted(&|reading| reading.mean);
            let covariance = weighted(&|reading| (reading.mean - centre) * reading.variance);
            let spread = weighted(&|reading| (reading.mean - centre).powi(2));
            let variance = weighted(&|reading| reading.variance);
            let slope = if bins.len() > 1 {
                (covariance / spread).max(0.0)
            } else {
                0.0
            };
            line = Self {
                slope,
                centre,
                variance,
            };
        }
        line
    }

    fn at(self, mean: f64) -> f64 {
        self.variance + self.slope * (mean - self.centre)
    }

    /// The law of whole counts that lie `step` apart, if this line is theirs.
    fn as_counts(self, lowest: f64, step: f64) -> Option<NoiseLaw> {
        let is_near = |value: f64, expected: f64| (value / expected - 1.0).abs() < COUNT_TOLERANCE;
        // Bright counts never reach zero, and are as good as normal.
        let starts_at_zero = is_near(self.variance, step * (self.centre - lowest));
        let law = NoiseLaw {
            gain: step,
            offset: lowest,
            read: 0.0,
        };
        let is_no_higher = law.variance(self.centre) < 1.02 * self.variance;
        (is_near(self.slope, step) && starts_at_zero && is_no_higher).then_some(law)
    }

    /// The line without the rounding. Where the true curve bends, as under a gamma, it is also scaled
    /// down to the same mean logarithm, which is what the entropy follows.
    fn lowered_to(self, bins: &[Bin], rounding: f64) -> Self {
        let log_ratio = |reading: &PixelPair| {
            (reading.variance.max(rounding) / self.at(reading.mean).max(rounding)).ln()
        };
        let factor = mean_over(bins, log_ratio).exp().min(1.0);
        Self {
            slope: factor * self.slope,
            variance: factor * self.variance - rounding,
            ..self
        }
    }

    /// The offset is 0 if that leaves a read noise of a photon or more, and else the darkest light.
    fn as_law(self, darkest: f64) -> Option<NoiseLaw> {
        let gain = self.slope;
        let suits_zero = darkest >= 0.0 && self.at(0.0) >= gain * gain;
        // With less read noise than half a photon, the values would have gaps between the counts.
        let least_offset = self.centre + (0.25 * gain * gain - self.variance) / gain;
        let offset = match gain > 0.0 && !suits_zero {
            true => darkest.max(least_offset),
            false => 0.0,
        };
        let read = self.at(offset).sqrt();
        (read > 0.0).then_some(NoiseLaw { gain, offset, read })
    }
}
