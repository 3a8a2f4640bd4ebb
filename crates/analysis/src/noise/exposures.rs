//! Finding a repeat of each image, and making sure that only noise tells the two apart.
//!
//! The difference of true repeats is white. Flicker gives it a mean, and motion gives it the outlines of
//! the scene, so both show as a covariance between neighbouring pixels.

use mirate_core::MISSING;
use mirate_data::{Dataset, Image};
use mirate_numerics::median;
use rayon::prelude::*;

use super::{NoiseFault, stored_levels};
use crate::Error;

/// The readings that are kept of all pairs together, and the length of their runs.
const READINGS: usize = 2_000_000;
pub(super) const RUN: usize = 32;

/// Each pair is checked on about this many pixels, or more.
const LEAST_PIXELS: usize = 16_384;

/// The rows and columns between the pixels whose differences must be uncorrelated.
const LAGS: [[usize; 2]; 3] = [[0, 1], [1, 0], [1, 1]];

/// The correlation that steady repeats may have, beside this many standard errors.
const MAX_CORRELATION: f64 = 0.04;
const CHANCE_ERRORS: f64 = 4.5;

/// In typical differences, or in typical cells if those are wider.
const WIDEST_CELL: f64 = 3.0;

/// One pixel of two repeats.
#[derive(Clone, Copy)]
pub(super) struct PixelPair {
    pub mean: f64,
    /// Half the squared difference, less the part that neighbours share.
    pub variance: f64,
    /// The part of that which comes from rounding to levels, by Sheppard's correction.
    pub rounding: f64,
}

/// Readings of each image and its repeat, in runs along the rows.
pub(super) fn readings(dataset: &Dataset) -> Result<Vec<PixelPair>, Error> {
    let mut volumes: Vec<&[Image]> = dataset.volumes().collect();
    volumes.sort_by_key(|slices| slices[0].label);
    let share = READINGS.div_ceil(dataset.images.len());
    let of_slice = |volume: usize, slice: usize| {
        let image = &volumes[volume][slice];
        let mut fault = NoiseFault::NoRepeat;
        for partner in candidates(&volumes, volume, slice) {
            match Difference::new(image, partner, share.max(LEAST_PIXELS)).into_readings() {
                Ok(readings) => return Ok(thinned(&readings, share)),
                Err(found) => fault = found,
            }
        }
        Err(Error::Noise(image.id.clone(), fault))
    };
    let of_volume = |volume: usize| {
        (0..volumes[volume].len())
            .into_par_iter()
            .map(move |slice| of_slice(volume, slice))
    };
    // Collecting all first makes the error that of the first image, whatever the threads.
    let found: Vec<_> = (0..volumes.len())
        .into_par_iter()
        .flat_map(of_volume)
        .collect();
    Ok(found.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

/// The same slice of the volumes on both sides, and then the slices on both sides.
fn candidates<'a>(
    volumes: &[&'a [Image]],
    volume: usize,
    slice: usize,
) -> impl Iterator<Item = &'a Image> {
    let image = &volumes[volume][slice];
    let places = [
        (volume.wrapping_sub(1), slice),
        (volume + 1, slice),
        (volume, slice.wrapping_sub(1)),
        (volume, slice + 1),
    ];
    let neighbours = places
        .into_iter()
        .filter_map(|(volume, slice)| volumes.get(volume)?.get(slice));
    let size = |image: &Image| [image.plane.height(), image.plane.width];
    neighbours.filter(move |other| other.label == image.label && size(other) == size(image))
}

/// Evenly spread runs, with about `count` readings in all.
fn thinned(readings: &[PixelPair], count: usize) -> Vec<PixelPair> {
    let stride = (readings.len() / count).max(1);
    readings
        .chunks(RUN)
        .step_by(stride)
        .flatten()
        .copied()
        .collect()
}

/// Some pairs of adjoining rows of two images.
struct Difference {
    width: usize,
    /// NaN where a pixel is missing or may be clipped.
    differences: Vec<f64>,
    readings: Vec<PixelPair>,
}

impl Difference {
    fn new(first: &Image, second: &Image, pixels: usize) -> Self {
        let width = first.plane.width;
        let stride = 2 * first.plane.levels.len().div_ceil(pixels);
        let rows = (1..first.plane.height())
            .step_by(stride)
            .flat_map(|row| [row - 1, row]);
        let levels = rows.flat_map(|row| first.plane.row(row).iter().zip(second.plane.row(row)));
        let pair = |(&a, &b)| Some([Stored::new(first, a)?, Stored::new(second, b)?]);
        let mut pairs: Vec<Option<[Stored; 2]>> = levels.map(pair).collect();
        drop_wide_cells(&mut pairs);
        let difference =
            |pair: &Option<[Stored; 2]>| pair.map_or(f64::NAN, |[a, b]| a.value - b.value);
        Self {
            width,
            differences: pairs.iter().map(difference).collect(),
            readings: pairs.into_iter().flatten().map(PixelPair::of).collect(),
        }
    }

    fn into_readings(mut self) -> Result<Vec<PixelPair>, NoiseFault> {
        let power = self.mean_product([0, 0]);
        // A frame that is all clipped or missing has no noise to measure.
        if self.readings.is_empty() {
            return Ok(Vec::new());
        } else if power == 0.0 {
            return Err(NoiseFault::TooFaint);
        }
        let count = self.readings.len() as f64;
        let correlations = LAGS.map(|lag| self.mean_product(lag) / power);
        let limit = MAX_CORRELATION + CHANCE_ERRORS * (2.0 / count).sqrt();
        if correlations
            .iter()
            .any(|correlation| correlation.abs() > limit)
        {
            let mean = self
                .differences
                .iter()
                .filter(|value| !value.is_nan())
                .sum::<f64>()
                / count;
            let is_uniform = mean * mean / power > 0.5 * correlations[0].abs().max(limit);
            return Err(if is_uniform {
                NoiseFault::Flickers
            } else {
                NoiseFault::Moves
            });
        }
        let shared = (correlations.iter().sum::<f64>() / LAGS.len() as f64).max(0.0);
        for reading in &mut self.readings {
            reading.variance *= 1.0 - shared;
        }
        Ok(self.readings)
    }

    fn mean_product(&self, [down, across]: [usize; 2]) -> f64 {
        let mut sum = 0.0;
        let mut count = 0.0;
        for rows in self.differences.chunks(2 * self.width) {
            let products = rows
                .iter()
                .zip(&rows[down * self.width + across..])
                .map(|(a, b)| a * b);
            for product in products.filter(|product| !product.is_nan()) {
                sum += product;
                count += 1.0;
            }
        }
        sum / count
    }
}

impl PixelPair {
    fn of([a, b]: [Stored; 2]) -> Self {
        Self {
            mean: a.value.midpoint(b.value),
            variance: (a.value - b.value).powi(2) / 2.0,
            rounding: (a.width.powi(2) + b.width.powi(2)) / 24.0,
        }
    }
}

/// A cell that spans a gap in the histogram is far wider than the noise, and would swamp it.
fn drop_wide_cells(pairs: &mut [Option<[Stored; 2]>]) {
    let present = || pairs.iter().flatten();
    let distance = median(present().map(|[a, b]| (a.value - b.value).abs())).unwrap_or(0.0);
    let width = median(present().map(|[a, _]| a.width)).unwrap_or(0.0);
    for pair in pairs {
        pair.take_if(|[a, b]| a.width.max(b.width) > WIDEST_CELL * distance.max(width));
    }
}

#[derive(Clone, Copy)]
struct Stored {
    value: f64,
    width: f64,
}

impl Stored {
    /// `None` if the pixel is missing, or may be saturated.
    fn new(image: &Image, level: u16) -> Option<Self> {
        let levels = stored_levels(&image.table);
        let is_usable = level != MISSING && usize::from(level) + 1 < levels.values.len();
        is_usable.then(|| Self {
            value: levels.values[usize::from(level)],
            width: levels.width(level.into()),
        })
    }
}
