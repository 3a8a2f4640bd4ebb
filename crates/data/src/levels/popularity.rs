//! Cells as wide as their levels are popular.
//!
//! Processed values have combs: the luma of float colours, block means, counts over a flat field. The
//! histogram f sees a comb and a smooth model cannot, so the comb's negentropy is lost from the bound.
//! With F the cumulative share of the levels and Q a smoothed quantile curve of the same histogram,
//! the cell edges move to Q(F). That is a rising pointwise map, after which f is smooth.

use super::rank::{KNOT_STEP, knot_shares, quantiles};

/// An empty level keeps the width of this many pixels.
const EMPTY_WEIGHT: f64 = 0.01;

/// The smoothing kernel ends at this many of its standard deviations.
const KERNEL_REACH: f64 = 3.0;

/// How fast the code of the roots forgets the size of earlier surprises.
const FORGETTING: f64 = 0.1;

/// The counts of some levels, as precise as chance lets them be, so that they are cheap to send.
pub(crate) struct Popularity {
    /// The square root of each count, rounded. Its own noise is about ½.
    roots: Vec<f64>,
}

impl Popularity {
    pub fn new(counts: &[u64]) -> Self {
        Self {
            roots: counts
                .iter()
                .map(|&count| (count as f64).sqrt().round())
                .collect(),
        }
    }

    /// The new edges of the cells between `edges`. Q is smoothed by a Gaussian of `smoothing` in
    /// the normal score.
    pub fn edges(&self, edges: &[f64], smoothing: f64) -> Vec<f64> {
        let weights: Vec<f64> = self
            .roots
            .iter()
            .map(|root| (root * root).max(EMPTY_WEIGHT))
            .collect();
        let total: f64 = weights.iter().sum();
        let shares = knot_shares(total);
        let smooth = smoothed(&quantiles(edges, &weights, &shares), smoothing / KNOT_STEP);

        let mut moved = vec![edges[0]];
        let mut share = 0.0;
        let mut knot = 0;
        for weight in &weights[..weights.len() - 1] {
            share += weight / total;
            while knot + 2 < shares.len() && shares[knot + 1] < share {
                knot += 1;
            }
            let along = (share - shares[knot]) / (shares[knot + 1] - shares[knot]);
            moved.push(smooth[knot] + along * (smooth[knot + 1] - smooth[knot]));
        }
        moved.push(edges[weights.len()]);
        moved
    }

    /// The nats that it takes to send the roots, by a code that expects each to be like the one
    /// before. The surprises have a two-sided geometric distribution, whose mean follows theirs.
    pub fn nats(&self) -> f64 {
        let mut nats = 0.0;
        let mut previous = 0.0;
        let mut typical: f64 = 1.0;
        for &root in &self.roots {
            let surprise = (root - previous).abs();
            let ratio = typical / (1.0 + typical.hypot(1.0));
            nats -= ((1.0 - ratio) / (1.0 + ratio)).ln() + surprise * ratio.ln();
            typical = (typical + FORGETTING * (surprise - typical)).max(0.01);
            previous = root;
        }
        nats
    }
}

/// A rising curve under a Gaussian of `deviation` steps. The curve is turned about its ends to go on
/// beyond them, so they stay where they are.
fn smoothed(curve: &[f64], deviation: f64) -> Vec<f64> {
    let last = curve.len() as isize - 1;
    let reach = ((KERNEL_REACH * deviation) as isize).min(last);
    let kernel: Vec<f64> = (-reach..=reach)
        .map(|step| (-0.5 * (step as f64 / deviation).powi(2)).exp())
        .collect();
    let kernel_sum: f64 = kernel.iter().sum();
    let at = |knot: isize| curve[knot as usize];
    let extended = |knot: isize| match knot {
        ..0 => at(0) - (at(-knot) - at(0)),
        _ if knot > last => at(last) + (at(last) - at(2 * last - knot)),
        _ => at(knot),
    };
    // Summing differences keeps the precision of values that have a large offset.
    let smooth_at = |knot: isize| {
        let terms = (knot - reach..)
            .zip(&kernel)
            .map(|(other, weight)| weight * (extended(other) - at(knot)));
        at(knot) + terms.sum::<f64>() / kernel_sum
    };
    (0..=last).map(smooth_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_teeth_of_a_comb_get_the_widths_of_their_counts() {
        let envelope = |level: usize| 1e5 * (-0.5 * ((level as f64 - 150.0) / 40.0).powi(2)).exp();
        let counts: Vec<u64> = (0..300)
            .map(|level| (envelope(level) * [0.2, 1.0, 1.8][level % 3]) as u64)
            .collect();
        let even: Vec<f64> = (0..=300).map(f64::from).collect();
        let edges = Popularity::new(&counts).edges(&even, 0.2);
        assert!(edges.is_sorted_by(|a, b| a < b));
        for level in 70..230 {
            let density = counts[level] as f64 / (edges[level + 1] - edges[level]);
            assert!((density / envelope(level) - 1.0).abs() < 0.07, "{level}");
            assert!((edges[level] - even[level]).abs() < 1.2, "{level}");
        }
    }

    /// By Kraft's equality, the code leaves nothing out and gives nothing twice.
    #[test]
    fn the_probabilities_of_the_next_root_sum_to_one() {
        let nats = |roots: &[f64]| {
            Popularity {
                roots: roots.to_vec(),
            }
            .nats()
        };
        let before = nats(&[3.0, 9.0]);
        let total: f64 = (-200..200)
            .map(|root| (before - nats(&[3.0, 9.0, root.into()])).exp())
            .sum();
        assert!((total - 1.0).abs() < 1e-9);
    }
}
