//! The scales and weights of a scale mixture, and the kernel that weighs them for a block.
//!
//! At squared distance Q in n dimensions, component k has the log weight
//!
//! ```text
//! a_k = ln λ_k − (n/2) ln s_k − Q/(2 s_k)
//! ```

use mirate_numerics::simd::{Simd, SimdFloat, rows, softmax_rows};
use mirate_numerics::{Column, dot};
use serde::{Deserialize, Serialize};

/// The components of a scale mixture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    /// The variances s, relative to the mixture's matrix.
    pub variances: Vec<f64>,
    /// The weights λ, which sum to 1.
    pub weights: Vec<f64>,
}

impl Scales {
    /// The one component of a Gaussian.
    pub fn single() -> Self {
        Self {
            variances: vec![1.0],
            weights: vec![1.0],
        }
    }

    /// The number of components, K.
    pub fn count(&self) -> usize {
        self.variances.len()
    }

    /// Σ λ_k s_k.
    pub(crate) fn mean_variance(&self) -> f64 {
        dot(&self.weights, &self.variances)
    }

    /// 1/s for each component.
    pub(crate) fn precisions(&self) -> Vec<f32> {
        self.variances
            .iter()
            .map(|variance| variance.recip() as f32)
            .collect()
    }

    /// a_k for each component.
    pub(crate) fn lines(&self, dimensions: usize) -> impl Iterator<Item = Line<f64>> {
        let components = self.weights.iter().zip(&self.variances);
        components.map(move |(weight, variance)| Line {
            intercept: weight.ln() - 0.5 * dimensions as f64 * variance.ln(),
            slope: -0.5 / variance,
        })
    }

    /// a_k + `constant` for each component, in single precision.
    pub(crate) fn logits(&self, dimensions: usize, constant: f64) -> Logits {
        let lines = self.lines(dimensions).map(|line| Line {
            intercept: (line.intercept + constant) as f32,
            slope: line.slope as f32,
        });
        Logits(lines.collect())
    }
}

/// A log weight as a function of a squared distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<T> {
    pub intercept: T,
    pub slope: T,
}

/// The log weights of a mixture's components.
#[derive(Clone, Debug)]
pub(crate) struct Logits(pub Vec<Line<f32>>);

impl Logits {
    /// Writes the log weights at `distances`, a column for each component.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, distances: &Column, logits: &mut [Column]) {
        for (column, &Line { intercept, slope }) in logits.iter_mut().zip(&self.0) {
            for row in rows(simd) {
                let logit = distances.load(simd, row).mul_add(slope, intercept);
                column.store(simd, row, logit);
            }
        }
    }

    /// Writes the softmax of the log weights to `posterior`, and returns their log-sum-exp.
    #[inline(always)]
    pub fn weigh<S: Simd>(&self, simd: S, distances: &Column, posterior: &mut [Column]) -> Column {
        let mut log_total = Column::ZERO;
        self.fill(simd, distances, posterior);
        softmax_rows(simd, posterior, &mut log_total);
        log_total
    }
}
