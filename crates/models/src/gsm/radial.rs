//! EM for the scales and weights of a GSM, on a histogram of the squared distances Q.
//!
//! ```text
//! λ_k ← T_k/m,    s_k ← Σ_i t_ik Q_i / (n T_k),    T_k = Σ_i t_ik
//! ```

use mirate_numerics::{Column, add_to};

use crate::Scales;

/// A float's exponent and first four mantissa bits give 16 bins an octave; these cover 2⁻³⁰ to 2³⁴.
const SHIFT: u32 = 19;
const FIRST_BIN: u32 = (127 - 30) << 4;
const BINS: usize = 1024;

const ITERATIONS: usize = 60;

/// Exactly flat patches would drive a scale to zero and the likelihood to infinity.
const MIN_VARIANCE: f64 = 1e-9;
const MIN_WEIGHT: f64 = 1e-12;

/// The number and the sum of the distances in each bin.
#[derive(Clone, Debug)]
pub(super) struct RadialHistogram(Box<[[f64; 2]; BINS]>);

impl RadialHistogram {
    pub fn new() -> Self {
        Self(Box::new([[0.0; 2]; BINS]))
    }

    pub fn add(&mut self, distances: &Column) {
        for &distance in distances.iter() {
            let bin = &mut self.0
                [((distance.to_bits() >> SHIFT).saturating_sub(FIRST_BIN) as usize).min(BINS - 1)];
            *bin = [bin[0] + 1.0, bin[1] + f64::from(distance)];
        }
    }

    pub fn merge(&mut self, other: &Self) {
        add_to(self.0.as_flattened_mut(), other.0.as_flattened());
    }

    /// Equal weights, and the mean of Q/n in each of that many equal groups sorted by Q.
    /// Scales that start equal would never separate.
    pub fn equal_groups(&self, components: usize, size: usize) -> Scales {
        let group_size = self.bins().map(|(count, _)| count).sum::<f64>() / components as f64;
        let variance = |group: usize| {
            let (start, end) = (group as f64 * group_size, (group + 1) as f64 * group_size);
            let (mut before, mut sum) = (0.0, 0.0);
            for (count, distance) in self.bins() {
                sum += distance * (end.min(before + count) - start.max(before)).max(0.0);
                before += count;
            }
            (sum / group_size / size as f64).max(MIN_VARIANCE)
        };
        Scales {
            variances: (0..components).map(variance).collect(),
            weights: vec![1.0 / components as f64; components],
        }
    }

    pub fn refit(&self, mut scales: Scales, size: usize) -> Scales {
        let (bins, mut odds): (Vec<_>, _) = (self.bins().collect(), Vec::new());
        for _ in 0..ITERATIONS {
            let lines: Vec<_> = scales.lines(size).collect();
            let (mut counts, mut distances) =
                (vec![MIN_WEIGHT; lines.len()], vec![0.0; lines.len()]);
            for &(count, distance) in &bins {
                let logits = lines.iter().map(|(start, slope)| start + slope * distance);
                let peak = logits.clone().fold(f64::MIN, f64::max);
                // Most components are far from most bins, and their exponentials are the main cost.
                odds.clear();
                odds.extend(logits.map(|logit| {
                    if logit > peak - 20.0 {
                        (logit - peak).exp()
                    } else {
                        0.0
                    }
                }));
                let share = count / odds.iter().sum::<f64>();
                for (k, odds) in odds.iter().enumerate() {
                    counts[k] += share * odds;
                    distances[k] += share * odds * distance;
                }
            }
            let total: f64 = counts.iter().sum();
            let variance = |(distance, count): (&f64, &f64)| {
                (distance / (count * size as f64)).max(MIN_VARIANCE)
            };
            scales.variances = distances.iter().zip(&counts).map(variance).collect();
            scales.weights = counts.iter().map(|count| count / total).collect();
        }
        scales
    }

    /// The count and mean distance of each bin in use.
    fn bins(&self) -> impl Iterator<Item = (f64, f64)> {
        self.0
            .iter()
            .filter(|bin| bin[0] > 0.0)
            .map(|&[count, sum]| (count, sum / count))
    }
}
