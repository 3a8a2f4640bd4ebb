//! The pointwise map from stored values to the working variable.

use mirate_core::Cells;
use serde::{Deserialize, Serialize};

use crate::Levels;

/// The step in normal score from one knot to the next.
const KNOT_STEP: f64 = 0.04;

/// The curve of a [`Transform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TransformKind {
    /// The natural logarithm, as in the paper.
    Log,
    /// The normal scores of the ranks, which give the collection a Gaussian histogram.
    Rank,
    /// The stored values.
    None,
}

/// y = (curve(value + shift) − centre) / scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transform {
    /// The curve.
    pub kind: TransformKind,
    /// What is added before a logarithm, so that no value is negative.
    pub shift: f64,
    /// For ranks: the values and normal scores between which the curve is straight.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    knots: Vec<[f64; 2]>,
    /// The mean of the curve over the collection.
    pub centre: f64,
    /// Its standard deviation. An entropy of y is lower than that of the curve by ln `scale`.
    pub scale: f64,
}

impl Transform {
    /// The transform that gives mean 0 and variance 1, with `counts` pixels at each level.
    pub(crate) fn standardising(kind: TransformKind, levels: &Levels, counts: &[u64]) -> Self {
        let lowest = levels.values[0]
            .max(levels.edges[0])
            .min(levels.edges[1].next_down());
        let shift = if kind == TransformKind::Log && lowest < 0.0 {
            -lowest
        } else {
            0.0
        };
        let knots = if kind == TransformKind::Rank {
            normal_knots(&levels.edges, counts)
        } else {
            Vec::new()
        };
        let unscaled = Self {
            kind,
            shift,
            knots,
            centre: 0.0,
            scale: 1.0,
        };
        let edges: Vec<f64> = unscaled.apply(&levels.edges).collect();
        // Working in units of the whole range keeps squares of huge and tiny values finite.
        let (origin, range) = (
            edges[0],
            (edges[counts.len()] - edges[0]).max(f64::MIN_POSITIVE),
        );
        let cells = edges.windows(2).map(|pair| {
            (
                (pair[0].midpoint(pair[1]) - origin) / range,
                (pair[1] - pair[0]) / range,
            )
        });
        let total = counts.iter().sum::<u64>() as f64;
        let weighted = cells
            .zip(counts)
            .map(|((centre, width), &count)| (count as f64 / total, centre, width));
        let mean: f64 = weighted
            .clone()
            .map(|(share, centre, _)| share * centre)
            .sum();
        let variance: f64 = weighted
            .map(|(share, centre, width)| share * ((centre - mean).powi(2) + width * width / 12.0))
            .sum();
        Self {
            centre: origin + range * mean,
            scale: range * variance.sqrt().max(1e-12),
            ..unscaled
        }
    }

    /// The cells between stored `edges`, or `None` if some lie where the transform is not defined.
    pub fn cells(&self, edges: &[f64]) -> Option<Cells> {
        self.apply(edges)
            .all(|edge| edge.abs() < 1e12)
            .then(|| Cells::new(self.apply(edges)))
    }

    fn apply(&self, edges: &[f64]) -> impl Iterator<Item = f64> {
        // The lowest edge stays positive, so that zeros are ordinary pixels.
        let floor = (edges[1] + self.shift) / 4.0;
        let curve = move |edge: f64| match self.kind {
            TransformKind::Log => (edge + self.shift).max(floor).ln(),
            TransformKind::Rank => interpolate(&self.knots, edge),
            TransformKind::None => edge,
        };
        edges
            .iter()
            .map(move |&edge| (curve(edge) - self.centre) / self.scale)
    }
}

/// The quantiles of the pooled density at equal steps of the normal score, from the lowest edge to
/// the highest.
fn normal_knots(edges: &[f64], counts: &[u64]) -> Vec<[f64; 2]> {
    let total = counts.iter().sum::<u64>() as f64;
    let pixels_below = |step: i32| {
        0.5 * total * libm::erfc(-f64::from(step) * KNOT_STEP / std::f64::consts::SQRT_2)
    };
    let last = (1..).find(|&step| pixels_below(-step) < 0.5).unwrap_or(1);
    let (mut knots, mut level, mut before) =
        (vec![[edges[0], -f64::from(last) * KNOT_STEP]], 0, 0.0);
    for step in 1 - last..last {
        while before + (counts[level] as f64) < pixels_below(step) {
            (before, level) = (before + counts[level] as f64, level + 1);
        }
        let share = (pixels_below(step) - before) / counts[level] as f64;
        knots.push([
            edges[level] + share * (edges[level + 1] - edges[level]),
            f64::from(step) * KNOT_STEP,
        ]);
    }
    knots.push([edges[counts.len()], f64::from(last) * KNOT_STEP]);
    knots.dedup_by_key(|knot| knot[0]);
    knots
}

/// The curve through `knots`, or NaN if there are too few. Past the ends it grows by the log of the
/// distance, so that values which a model has never seen stay within its reach.
fn interpolate(knots: &[[f64; 2]], value: f64) -> f64 {
    let [first, .., last] = knots else {
        return f64::NAN;
    };
    let inside = value.max(first[0]).min(last[0]);
    let after = knots
        .partition_point(|knot| knot[0] < inside)
        .clamp(1, knots.len() - 1);
    let ([x0, z0], [x1, z1]) = (knots[after - 1], knots[after]);
    let beyond = ((value - inside).abs() / (x1 - x0))
        .ln_1p()
        .copysign(value - inside);
    z0 + (z1 - z0) * ((inside - x0) / (x1 - x0) + beyond)
}
