//! EM for the scales and weights of a GSM, on a histogram of the squared distances Q.
//!
//! ```text
//! λ_k ← T_k/m,    s_k ← Σ_i t_ik Q_i / (n T_k),    T_k = Σ_i t_ik
//! ```

use mirate_numerics::{Column, log_sum_exp};

use crate::Scales;
use crate::scales::Line;

/// A float's exponent and first four mantissa bits give 16 bins an octave; these cover 2⁻³⁰ to 2³⁴.
const SHIFT: u32 = 19;
const FIRST_BIN: u32 = (127 - 30) << 4;
const BINS: usize = 1024;

const ITERATIONS: usize = 60;

/// Exactly flat patches would drive a scale to zero and the likelihood to infinity.
const MIN_VARIANCE: f64 = 1e-9;
const MIN_WEIGHT: f64 = 1e-12;

/// A component whose log weight is this far below the greatest counts as absent from a bin.
const NEGLIGIBLE: f64 = 20.0;

/// The squared distances of the samples, in logarithmic bins.
#[derive(Clone, Debug)]
pub(super) struct RadialHistogram(Box<[Bin; BINS]>);

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: f64,
    /// Of the distances.
    sum: f64,
}

impl RadialHistogram {
    pub fn new() -> Self {
        Self(Box::new([Bin::default(); BINS]))
    }

    pub fn add(&mut self, distances: &Column) {
        for &distance in distances.iter() {
            let index = (distance.to_bits() >> SHIFT).saturating_sub(FIRST_BIN) as usize;
            let bin = &mut self.0[index.min(BINS - 1)];
            bin.count += 1.0;
            bin.sum += f64::from(distance);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (bin, other) in self.0.iter_mut().zip(other.0.iter()) {
            bin.count += other.count;
            bin.sum += other.sum;
        }
    }

    /// Equal weights, and the mean of Q/n in each of that many equal groups sorted by Q.
    /// Scales that start equal would never separate.
    pub fn equal_groups(&self, components: usize, size: usize) -> Scales {
        let group_size = self.count() / components as f64;
        let mut variances = Vec::new();
        for group in 0..components {
            let sum = self.sum_between(group as f64 * group_size, (group + 1) as f64 * group_size);
            variances.push((sum / group_size / size as f64).max(MIN_VARIANCE));
        }
        Scales {
            variances,
            weights: vec![1.0 / components as f64; components],
        }
    }

    /// `scales` after many steps of EM, for samples of `size` variables.
    pub fn refit(&self, mut scales: Scales, size: usize) -> Scales {
        let bins: Vec<Bin> = self.used_bins().collect();
        for _ in 0..ITERATIONS {
            scales = em_step(&bins, &scales, size);
        }
        scales
    }

    /// The mean of ln p(x) under `scales`, up to a term that does not depend on them.
    pub fn log_likelihood(&self, scales: &Scales, size: usize) -> f64 {
        let mut sum = 0.0;
        for bin in self.used_bins() {
            let logit = |line: Line<f64>| line.intercept + line.slope * bin.mean();
            sum += bin.count * log_sum_exp(&Vec::from_iter(scales.lines(size).map(logit)));
        }
        sum / self.count()
    }

    fn count(&self) -> f64 {
        self.used_bins().map(|bin| bin.count).sum()
    }

    /// The sum of the distances whose ranks lie from `start` to `end`.
    fn sum_between(&self, start: f64, end: f64) -> f64 {
        let mut rank = 0.0;
        let mut sum = 0.0;
        for bin in self.used_bins() {
            let overlap = end.min(rank + bin.count) - start.max(rank);
            sum += bin.mean() * overlap.max(0.0);
            rank += bin.count;
        }
        sum
    }

    fn used_bins(&self) -> impl Iterator<Item = Bin> {
        self.0.iter().copied().filter(|bin| bin.count > 0.0)
    }
}

impl Bin {
    fn mean(self) -> f64 {
        self.sum / self.count
    }
}

fn em_step(bins: &[Bin], scales: &Scales, size: usize) -> Scales {
    let lines: Vec<Line<f64>> = scales.lines(size).collect();
    let empty = Bin {
        count: MIN_WEIGHT,
        sum: 0.0,
    };
    // What each component takes of all bins.
    let mut components = vec![empty; lines.len()];
    let mut odds = vec![0.0; lines.len()];
    for bin in bins {
        let distance = bin.mean();
        fill_odds(&lines, distance, &mut odds);
        let share = bin.count / odds.iter().sum::<f64>();
        for (component, odds) in components.iter_mut().zip(&odds) {
            component.count += share * odds;
            component.sum += share * odds * distance;
        }
    }
    let total: f64 = components.iter().map(|component| component.count).sum();
    let variance =
        |component: &Bin| (component.sum / (component.count * size as f64)).max(MIN_VARIANCE);
    Scales {
        variances: components.iter().map(variance).collect(),
        weights: components
            .iter()
            .map(|component| component.count / total)
            .collect(),
    }
}

/// Writes each component's posterior at `distance`, relative to the greatest.
fn fill_odds(lines: &[Line<f64>], distance: f64, odds: &mut [f64]) {
    let logits = lines
        .iter()
        .map(|line| line.intercept + line.slope * distance);
    let peak = logits.clone().fold(f64::MIN, f64::max);
    for (odds, logit) in odds.iter_mut().zip(logits) {
        // Most components are far from most bins, and their exponentials are the main cost.
        *odds = match logit > peak - NEGLIGIBLE {
            true => (logit - peak).exp(),
            false => 0.0,
        };
    }
}
