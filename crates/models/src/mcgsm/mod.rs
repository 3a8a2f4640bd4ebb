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
mod kernel;
mod recipe;
#[cfg(test)]
mod tests;

use mirate_core::{Block, Conditional, Mixture, Reading, Scorer};
use mirate_numerics::simd::{add_scaled, combine};
use mirate_numerics::{Column, vectorized};
use serde::{Deserialize, Serialize};

pub use recipe::McgsmRecipe;

use crate::ConditionalGsm;
use crate::StoredModel;
use kernel::{Kernel, Parts};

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
    fn is_valid(&self, neighbours: usize) -> bool {
        let McgsmShape {
            components,
            scales,
            features,
        } = self.shape;
        [components, scales, features]
            .iter()
            .all(|count| (1..=self.parameters.len().min(1 << 16)).contains(count))
            && self.base.is_valid(neighbours)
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
        let mut mixture = Mixture::new(parts.alpha.len());
        for (k, (column, alpha)) in mixture.log_scales.iter_mut().zip(parts.alpha).enumerate() {
            *column = Column::filled(
                0.5 * (self.base.variance.ln() as f32
                    - alpha
                    - parts.lambda[k / self.shape.scales]),
            );
        }
        Box::new(PixelModel {
            kernel: Kernel::new(&self.base, self.shape),
            parts,
            mixture,
        })
    }
}

struct PixelModel<'a> {
    kernel: Kernel,
    parts: Parts<&'a [f32]>,
    mixture: Mixture,
}

impl Scorer for PixelModel<'_> {
    fn predict(&mut self, block: &Block) -> &Mixture {
        let Self {
            kernel,
            parts,
            mixture,
        } = self;
        vectorized!(simd => {
            kernel.gates(simd, parts, block.neighbours(), &mut mixture.logits);
            let linear = combine(simd, &kernel.predictor, block.neighbours());
            for (means, offset) in mixture.means.chunks_mut(kernel.shape.scales).zip(kernel.means()) {
                let mut mean = linear;
                add_scaled(simd, &mut mean, kernel.deviation, offset);
                means.fill(mean);
            }
        });
        mixture
    }
}
