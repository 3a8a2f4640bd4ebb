//! The entropy of a sensor's noise, as a sum over the levels that it stored.
//!
//! A pixel whose mean is x has a level of entropy N(x). The means are unknown, so each level y gets a
//! number n(y) such that, for every x,
//!
//! ```text
//! E[n(y) | x] ≤ N(x)
//! ```
//!
//! and as nearly equal as can be had. The mean of n over any scene then never overstates its noise.

mod counts;
mod deconvolution;
mod law;
mod padding;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use law::NoiseLaw;
use padding::{Padded, islands};

/// A table of levels, in stored units.
#[derive(Clone, Copy, Debug)]
pub struct StoredLevels<'a> {
    /// A stored value for each level, in rising order.
    pub values: &'a [f64],
    /// The pixels at each level.
    pub counts: &'a [u64],
    /// The edges of their cells.
    pub edges: &'a [f64],
    /// The nats that tell apart the values of each level, or `None` if the data are continuous.
    pub merged_nats: Option<&'a [f64]>,
}

impl NoiseLaw {
    /// The n of each level in nats, or `None` for a level that this noise cannot give.
    ///
    /// For discrete data it is of the stored values. For continuous data it is the differential
    /// entropy less ln of the cell's width, to go with a code of the levels.
    pub fn nats_of_levels(self, levels: StoredLevels) -> Vec<Option<f64>> {
        match self.photons_of_levels(levels) {
            Some(photons) => counts::nats_of_levels(&photons),
            None => islands(self, levels)
                .flat_map(|island| self.nats_of_island(levels, island))
                .collect(),
        }
    }

    fn nats_of_island(self, levels: StoredLevels, island: Range<usize>) -> Vec<Option<f64>> {
        let padded = Padded::new(self, levels, island.clone());
        let nats = deconvolution::nats_of_levels(self, padded.levels());
        nats[padded.below..][..island.len()].to_vec()
    }

    /// The count that each level stands for, if each count has a stored value of its own.
    fn photons_of_levels(self, levels: StoredLevels) -> Option<Vec<f64>> {
        const SLACK: f64 = 1.001;
        let count = |value: &f64| ((value - self.offset) / self.gain).round();
        let photons: Vec<f64> = levels.values.iter().map(count).collect();
        let is_one_to_one = photons.is_sorted_by(|a, b| a < b);
        let is_fine = levels.least_step() <= SLACK * self.gain;
        let is_discrete = levels.merged_nats.is_some();
        (self.read == 0.0 && is_discrete && is_fine && is_one_to_one).then_some(photons)
    }
}

impl StoredLevels<'_> {
    /// The least distance between two levels.
    pub fn least_step(self) -> f64 {
        let steps = self
            .values
            .array_windows()
            .map(|[below, above]| above - below);
        steps.fold(f64::INFINITY, f64::min)
    }

    /// The width of a level's cell.
    pub fn width(self, level: usize) -> f64 {
        self.edges[level + 1] - self.edges[level]
    }

    /// The distance between the stored values of a level, or its width if the data are continuous.
    fn step(self, level: usize) -> f64 {
        self.width(level) / self.merged_nats_of(level).exp()
    }

    fn merged_nats_of(self, level: usize) -> f64 {
        self.merged_nats.map_or(0.0, |nats| nats[level])
    }

    /// The level whose cell has a value.
    pub fn level_at(self, value: f64) -> usize {
        self.edges[1..self.values.len()].partition_point(|&edge| edge <= value)
    }
}
