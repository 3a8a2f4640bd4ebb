//! The conditional Gaussian scale mixture.
//!
//! ```text
//! q = ‖Wu‖²,    e = y − bᵀu
//! r_k = softmax_k( ln λ_k − (d/2) ln s_k − q/(2 s_k) )
//! p(y | u) = Σ_k r_k N(e; 0, s_k γ)
//! ```
//!
//! This is a density even if W is singular, as it often is at the optimum.

mod cem;
mod coordinates;
mod fit;
mod iterates;
mod kernel;
mod recipe;
mod sums;
mod sweep;
#[cfg(test)]
mod tests;

use mirate_core::{Block, Conditional, Mixture, Reading, Scorer, Stencil};
use mirate_numerics::simd::combine;
use mirate_numerics::{Column, Matrix, Triangular, vectorized};
use serde::{Deserialize, Serialize};

pub use fit::ConditionalOptions;
pub use iterates::Optimizer;
pub use recipe::ConditionalGsmRecipe;

use crate::Scales;
use crate::StoredModel;
use crate::scales::Logits;

/// A mixture of Gaussians with one linear mean, whose weights follow the neighbours' contrast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConditionalGsm {
    /// W, lower-triangular.
    pub(crate) whitener: Matrix,
    /// b.
    pub(crate) predictor: Vec<f64>,
    /// γ.
    pub(crate) variance: f64,
    pub(crate) scales: Scales,
}

impl ConditionalGsm {
    /// Gives several models the mean of their γ.
    pub fn share_variance(models: Vec<&mut Self>) {
        let mean = models.iter().map(|model| model.variance).sum::<f64>() / models.len() as f64;
        for model in models {
            model.variance = mean;
        }
    }

    pub(crate) fn predictor_f32(&self) -> Vec<f32> {
        self.predictor.iter().map(|&weight| weight as f32).collect()
    }
}

impl StoredModel for ConditionalGsm {
    fn is_valid(&self, stencil: &Stencil) -> bool {
        let neighbours = stencil.neighbours().len();
        let Scales { variances, weights } = &self.scales;
        let has_shape = self.whitener.is_square_of(neighbours)
            && self.predictor.len() == neighbours
            && weights.len() == variances.len();
        has_shape
            && self.variance > 0.0
            && variances.iter().all(|&variance| variance > 0.0)
            && weights.iter().all(|&weight| weight >= 0.0)
            && weights.iter().any(|&weight| weight > 0.0)
    }
}

impl Conditional for ConditionalGsm {
    fn reading(&self) -> Reading {
        Reading::Dithered
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        let mut mixture = Mixture::new(self.scales.count());
        for (column, variance) in mixture.log_scales.iter_mut().zip(&self.scales.variances) {
            *column = Column::filled(0.5 * (variance * self.variance).ln() as f32);
        }
        Box::new(GsmScorer {
            whitener: Triangular::new(&self.whitener),
            logits: self.scales.logits(self.predictor.len(), 0.0),
            predictor: self.predictor_f32(),
            mixture,
        })
    }
}

struct GsmScorer {
    whitener: Triangular,
    logits: Logits,
    predictor: Vec<f32>,
    /// Its scales never change.
    mixture: Mixture,
}

impl Scorer for GsmScorer {
    fn predict(&mut self, block: &Block) -> &Mixture {
        let mixture = &mut self.mixture;
        let mean = vectorized!(simd => combine(simd, &self.predictor, block.neighbours()));
        mixture.means.fill(mean);
        if mixture.logits.len() > 1 {
            let distances = self.whitener.squared_norms(block.neighbours());
            vectorized!(simd => self.logits.fill(simd, &distances, &mut mixture.logits));
        }
        mixture
    }
}
