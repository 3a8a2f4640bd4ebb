//! The pointwise map from stored values to the working variable.

use mirate_core::Cells;
use serde::{Deserialize, Serialize};

use super::rank::{Knot, interpolate, normal_knots};
use crate::{CellLayout, Levels};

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
    /// Where the cells lie that go through it.
    #[serde(default, skip_serializing_if = "CellLayout::is_plain")]
    pub layout: CellLayout,
    /// What is added before a logarithm, so that no value is negative.
    pub shift: f64,
    /// For ranks: the values and normal scores between which the curve is straight.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    knots: Vec<Knot>,
    /// The mean of the curve over the collection.
    pub centre: f64,
    /// Its standard deviation. An entropy of y is lower than that of the curve by ln `scale`.
    pub scale: f64,
}

impl Transform {
    /// The transform that gives the pixels of a table mean 0 and variance 1.
    pub(crate) fn standardising(kind: TransformKind, layout: CellLayout, table: &Levels) -> Self {
        let edges = layout.edges(table);
        let lowest = table.values[0].max(edges[0]).min(edges[1].next_down());
        let mut transform = Self {
            kind,
            layout,
            shift: 0.0,
            knots: Vec::new(),
            centre: 0.0,
            scale: 1.0,
        };
        match kind {
            TransformKind::Log if lowest < 0.0 => transform.shift = -lowest,
            TransformKind::Rank => transform.knots = normal_knots(&edges, &table.counts),
            _ => {}
        }
        let edges: Vec<f64> = transform.apply(&edges).collect();
        (transform.centre, transform.scale) = mean_and_deviation(&edges, &table.counts);
        transform
    }

    /// The cells between stored `edges`, or `None` if some lie where the transform is not defined.
    pub fn cells(&self, edges: &[f64]) -> Option<Cells> {
        let is_defined = self.apply(edges).all(|edge| edge.abs() < 1e12);
        is_defined.then(|| Cells::new(self.apply(edges)))
    }

    /// This transform, then less `mean` and over `deviation`.
    pub(crate) fn followed_by(&self, mean: f64, deviation: f64) -> Self {
        Self {
            centre: self.centre + mean * self.scale,
            scale: self.scale * deviation,
            ..self.clone()
        }
    }

    pub(crate) fn apply(&self, edges: &[f64]) -> impl Iterator<Item = f64> {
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

/// Of a variable that is uniform between successive `edges`, with `counts` pixels in each cell.
pub(crate) fn mean_and_deviation(edges: &[f64], counts: &[u64]) -> (f64, f64) {
    // Working in units of the whole range keeps squares of huge and tiny values finite.
    let origin = edges[0];
    let range = (edges[counts.len()] - origin).max(f64::MIN_POSITIVE);
    let total = counts.iter().sum::<u64>() as f64;
    let share = |level: usize| counts[level] as f64 / total;
    let centre = |level: usize| (edges[level].midpoint(edges[level + 1]) - origin) / range;
    let width = |level: usize| (edges[level + 1] - edges[level]) / range;

    let levels = 0..counts.len();
    let mean: f64 = levels
        .clone()
        .map(|level| share(level) * centre(level))
        .sum();
    let square = |level| (centre(level) - mean).powi(2) + width(level).powi(2) / 12.0;
    let variance: f64 = levels.map(|level| share(level) * square(level)).sum();
    (origin + range * mean, range * variance.sqrt().max(1e-12))
}
