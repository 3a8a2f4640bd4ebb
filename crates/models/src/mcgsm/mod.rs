//! The mixture of conditional GSMs, of Theis, Hosseini and Bethge.
//!
//! For whitened u and the standardised linear residual y, with components c, scales s and
//! features j:
//!
//! ```text
//! gate    g_cs = η_cs − ½ exp(α_cs) Σ_j β_cj² (b_jᵀu)²
//! expert  e_cs = ln N(y; a_cᵀu, exp(−α_cs − λ_c))
//! ln p(y | u) = logsumexp(g + e) − logsumexp(g)
//! ```

mod fit;
mod gradient;
mod kernel;
mod parts;
mod recipe;
#[cfg(test)]
mod tests;

use mirate_core::{Block, Conditional, Mixture, Reading, Scorer, Stencil};
use mirate_numerics::{Column, vectorized};
use serde::{Deserialize, Serialize};

pub use recipe::McgsmRecipe;

use crate::ConditionalGsm;
use crate::StoredModel;
use kernel::Kernel;
use parts::Parts;

/// The size of an [`Mcgsm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct McgsmShape {
    /// Conditional GSMs in the mixture.
    pub components: usize,
    /// Scales in each.
    pub scales: usize,
    /// Linear filters whose energies open the gates.
    pub features: usize,
}

/// A mixture of conditional GSMs, each with its own predictor and its own measure of contrast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mcgsm {
    /// The Gaussian that whitens u and standardises y.
    base: ConditionalGsm,
    shape: McgsmShape,
    parameters: Vec<f32>,
}

impl StoredModel for Mcgsm {
    fn is_valid(&self, stencil: &Stencil) -> bool {
        let neighbours = stencil.neighbours().len();
        let McgsmShape {
            components,
            scales,
            features,
        } = self.shape;
        // The limit keeps the products of the counts from overflowing.
        let allowed = 1..=self.parameters.len().min(1 << 16);
        let counts = [components, scales, features];
        counts.iter().all(|count| allowed.contains(count))
            && self.base.is_valid(stencil)
            && self.parameters.len() == self.shape.lengths(neighbours).iter().sum()
    }
}

impl Conditional for Mcgsm {
    fn reading(&self) -> Reading {
        Reading::Dithered
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        let parts = self
            .shape
            .split(self.base.predictor.len(), &self.parameters);
        let log_variance = self.base.variance.ln() as f32;
        let mut mixture = Mixture::new(parts.alpha.len());
        for (k, column) in mixture.log_scales.iter_mut().enumerate() {
            let lambda = parts.lambda[k / self.shape.scales];
            *column = Column::filled(0.5 * (log_variance - parts.alpha[k] - lambda));
        }
        Box::new(McgsmScorer {
            kernel: Kernel::new(&self.base, self.shape),
            parts,
            mixture,
        })
    }
}

struct McgsmScorer<'a> {
    kernel: Kernel,
    parts: Parts<&'a [f32]>,
    /// Its scales never change.
    mixture: Mixture,
}

impl Scorer for McgsmScorer<'_> {
    fn predict(&mut self, block: &Block) -> &Mixture {
        vectorized!(simd => self.kernel.predict(simd, &self.parts, block, &mut self.mixture));
        &self.mixture
    }
}
