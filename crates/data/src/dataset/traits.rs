//! Traits of a dataset that decide what is worth trying, and what a reader should be told.

use mirate_core::MISSING;
use rayon::prelude::*;

use super::placing::own_counts;
use crate::levels::mean_and_deviation;
use crate::{CellLayout, Dataset, Image, TransformKind};

/// The traits are taken from evenly spread images, at most this many.
const MAX_IMAGES: usize = 256;

/// A constant border is large from this share of all pixels.
const MIN_BORDER_SHARE: f64 = 0.1;

/// With fewer levels, as in masks and lattices, constant runs at the edges are the data.
const MIN_LEVELS_FOR_BORDERS: usize = 16;

/// A value that fills the edges of the images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstantBorder {
    /// The stored value.
    pub value: f64,
    /// The share of all pixels that lie in such borders.
    pub share: f64,
}

impl Dataset {
    /// The nats a pixel by which a layout smooths the histograms: the mean log ratio of its widths to
    /// those between midpoints.
    pub fn comb_nats(&self, layout: CellLayout) -> f64 {
        let plain = self.excerpt();
        let Ok(popular) = plain.under(TransformKind::None, layout) else {
            return 0.0;
        };
        let log_scale = (popular.transform.scale / plain.transform.scale).ln();
        let gain = |(before, after): (&Image, &Image)| {
            let counts = own_counts(before);
            let occupied = (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0);
            let log_ratio = |level| after.log_width(level) - before.log_width(level) + log_scale;
            occupied
                .map(|(level, count)| count as f64 * log_ratio(level))
                .sum::<f64>()
        };
        let gains: Vec<f64> = plain
            .images
            .par_iter()
            .zip(&popular.images)
            .map(gain)
            .collect();
        gains.iter().sum::<f64>()
            / plain
                .images
                .iter()
                .map(|image| image.pixels as f64)
                .sum::<f64>()
    }

    /// The standard deviation, over images, of the log of each one's own.
    pub fn contrast_spread(&self) -> f64 {
        let log_deviation = |image: &Image| {
            mean_and_deviation(&image.table.edges, &own_counts(image))
                .1
                .ln()
        };
        let logs: Vec<f64> = self
            .excerpt()
            .images
            .par_iter()
            .map(log_deviation)
            .collect();
        deviation(logs.into_iter().map(|log| (log, 1.0)))
    }

    /// The mean, over images, of the standard deviation of the log step between the levels of an own
    /// table, as the pixels meet them.
    pub fn step_spread(&self) -> f64 {
        let images = self.excerpt().images;
        let with_own = images
            .iter()
            .filter(|image| image.has_own_table && image.table.is_exact);
        let spread = |image: &Image| {
            let widths = image
                .table
                .edges
                .array_windows()
                .map(|[lower, upper]| (upper - lower).ln());
            deviation(widths.zip(image.table.counts.iter().map(|&count| count as f64)))
        };
        with_own.map(spread).sum::<f64>() / images.len() as f64
    }

    /// The value that fills the most of the images' edges, if that is much.
    pub fn constant_border(&self) -> Option<ConstantBorder> {
        let images = self.excerpt().images;
        let area: usize = images.iter().map(|image| image.plane.levels.len()).sum();
        let mut borders: Vec<(f64, usize)> = images.iter().filter_map(border).collect();
        borders.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let of_value = |borders: &[(f64, usize)]| ConstantBorder {
            value: borders[0].0,
            share: borders.iter().map(|(_, pixels)| pixels).sum::<usize>() as f64 / area as f64,
        };
        let by_value = borders.chunk_by(|(a, _), (b, _)| a == b).map(of_value);
        by_value
            .filter(|border| border.share >= MIN_BORDER_SHARE)
            .max_by(|a, b| a.share.total_cmp(&b.share))
    }

    fn excerpt(&self) -> Self {
        let spread = self
            .images
            .iter()
            .step_by(self.images.len().div_ceil(MAX_IMAGES));
        Self {
            collection: self.collection.clone(),
            images: spread.cloned().collect(),
            transform: self.transform.clone(),
            earlier: Vec::new(),
            is_banded: self.is_banded,
        }
    }
}

/// The standard deviation of some values, each with its weight.
fn deviation(weighted: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let total: f64 = weighted.clone().map(|(_, weight)| weight).sum();
    let mean = weighted
        .clone()
        .map(|(value, weight)| value * weight)
        .sum::<f64>()
        / total;
    (weighted
        .map(|(value, weight)| (value - mean).powi(2) * weight)
        .sum::<f64>()
        / total)
        .sqrt()
}

/// The value of the first pixel, and the pixels that have it in runs from either end of a row.
fn border(image: &Image) -> Option<(f64, usize)> {
    let levels = &image.plane.levels;
    let corner = levels[0];
    if corner == MISSING || image.table.values.len() < MIN_LEVELS_FOR_BORDERS {
        return None;
    }
    let of_row = |row: &[u16]| {
        let from_left = row.iter().take_while(|&&level| level == corner).count();
        let from_right = row[from_left..]
            .iter()
            .rev()
            .take_while(|&&level| level == corner)
            .count();
        from_left + from_right
    };
    let pixels = levels.chunks(image.plane.width).map(of_row).sum();
    (pixels < levels.len()).then(|| (image.table.values[usize::from(corner)], pixels))
}
