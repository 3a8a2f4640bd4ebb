//! The Gaussian scale mixture.
//!
//! ```text
//! p(x) = Σ_k λ_k N(x; 0, s_k Σ),    Σ⁻¹ = WᵀW with W lower-triangular
//! ```

mod em;
mod em_pass;
mod radial;
mod recipe;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use mirate_core::Joint;
use mirate_numerics::{Column, Matrix, Triangular, vectorized};

pub use em_pass::EmPass;
pub use recipe::{GaussianRecipe, GsmRecipe, PAPER_SCALES};

use crate::scales::Logits;
use crate::{ConditionalGsm, Scales};

/// A mixture of zero-mean Gaussians whose covariances are multiples of one matrix.
#[derive(Clone, Debug)]
pub struct Gsm {
    pub(crate) whitener: Matrix,
    pub(crate) scales: Scales,
    packed: Triangular,
    /// Includes the normalising constant, so that the log-sum-exp is ln p.
    logits: Logits,
}

impl Gsm {
    /// The mixture with Σ⁻¹ = WᵀW, for a lower-triangular `whitener` W.
    pub fn new(whitener: Matrix, scales: Scales) -> Self {
        let size = whitener.rows();
        let constant = whitener.log_diagonal() - 0.5 * size as f64 * TAU.ln();
        let logits = scales.logits(size, constant);
        Self {
            packed: Triangular::new(&whitener),
            whitener,
            scales,
            logits,
        }
    }

    /// Σ. After a fit it is the covariance of the whole mixture.
    pub fn covariance(&self) -> Matrix {
        let factor = self.whitener.lower_inverse();
        factor.times(&factor.transposed())
    }

    /// The distribution of all variables but the last.
    pub fn marginal(&self) -> Self {
        let last = self.whitener.rows() - 1;
        Self::new(self.whitener.leading(last), self.scales.clone())
    }

    /// The distribution of the last variable given the others.
    pub fn conditional(&self) -> ConditionalGsm {
        let last = self.whitener.rows() - 1;
        ConditionalGsm {
            whitener: self.whitener.leading(last),
            predictor: self.whitener.last_regression(),
            variance: self.whitener[(last, last)].powi(-2),
            scales: self.scales.clone(),
        }
    }
}

impl Joint for Gsm {
    fn log_density(&self, x: &[Column]) -> Column {
        let distances = self.packed.squared_norms(x);
        let mut posterior = Column::zeros(self.scales.count());
        vectorized!(simd => self.logits.weigh(simd, &distances, &mut posterior))
    }
}
