//! The pointwise map from stored values to the working variable.

use mirate_core::Cells;
use serde::{Deserialize, Serialize};

use crate::Levels;

/// The curve of a [`Transform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TransformKind {
    /// The natural logarithm, as in the paper.
    Log,
    /// The stored values.
    None,
}

/// y = (curve(value + shift) − centre) / scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transform {
    /// The curve.
    pub kind: TransformKind,
    /// What is added before a logarithm, so that no value is negative.
    pub shift: f64,
    /// The mean of the curve over the collection.
    pub centre: f64,
    /// Its standard deviation. An entropy of y is lower than that of the curve by ln `scale`.
    pub scale: f64,
}

impl Transform {
    /// The transform that gives mean 0 and variance 1, with `counts` pixels at each level.
    pub(crate) fn standardising(kind: TransformKind, levels: &Levels, counts: &[u64]) -> Self {
        let lowest = levels.values[0].max(levels.edges[0]).min(levels.edges[1].next_down());
        let shift = if kind == TransformKind::Log && lowest < 0.0 { -lowest } else { 0.0 };
        let unscaled = Self { kind, shift, centre: 0.0, scale: 1.0 };
        let edges: Vec<f64> = unscaled.apply(&levels.edges).collect();
        // Working in units of the whole range keeps squares of huge and tiny values finite.
        let (origin, range) = (edges[0], (edges[counts.len()] - edges[0]).max(f64::MIN_POSITIVE));
        let cells = edges
            .windows(2)
            .map(|pair| ((pair[0].midpoint(pair[1]) - origin) / range, (pair[1] - pair[0]) / range));
        let total = counts.iter().sum::<u64>() as f64;
        let weighted =
            cells.zip(counts).map(|((centre, width), &count)| (count as f64 / total, centre, width));
        let mean: f64 = weighted.clone().map(|(share, centre, _)| share * centre).sum();
        let variance: f64 = weighted
            .map(|(share, centre, width)| share * ((centre - mean).powi(2) + width * width / 12.0))
            .sum();
        Self { centre: origin + range * mean, scale: range * variance.sqrt().max(1e-12), ..unscaled }
    }

    /// The cells between stored `edges`, or `None` if some lie where the transform is not defined.
    pub fn cells(&self, edges: &[f64]) -> Option<Cells> {
        self.apply(edges).all(|edge| edge.abs() < 1e12).then(|| Cells::new(self.apply(edges)))
    }

    fn apply(&self, edges: &[f64]) -> impl Iterator<Item = f64> {
        // The lowest edge stays positive, so that zeros are ordinary pixels.
        let floor = (edges[1] + self.shift) / 4.0;
        let curve = move |edge: f64| match self.kind {
            TransformKind::Log => (edge + self.shift).max(floor).ln(),
            TransformKind::None => edge,
        };
        edges.iter().map(move |&edge| (curve(edge) - self.centre) / self.scale)
    }
}
