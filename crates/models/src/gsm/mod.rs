//! The Gaussian scale mixture.
//!
//! ```text
//! p(x) = Σ_k λ_k N(x; 0, s_k Σ),    Σ⁻¹ = WᵀW with W lower-triangular
//! ```

mod em;
mod radial;
mod recipe;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use mirate_core::Joint;
use mirate_numerics::simd::Simd;
use mirate_numerics::{Column, Matrix, Triangular, vectorized};

pub use em::EmPass;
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
        let logits = Logits(
            scales
                .lines(size)
                .map(|(start, slope)| ((start + constant) as f32, slope as f32))
                .collect(),
        );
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
        Self::new(
            self.whitener.leading(self.whitener.rows() - 1),
            self.scales.clone(),
        )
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

    /// Q = ‖Wx‖² and ln p(x), leaving the posterior over scales in `posterior`.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, x: &[Column], posterior: &mut [Column]) -> (Column, Column) {
        let distances = self.packed.squared_norms(x);
        (distances, self.logits.weigh(simd, &distances, posterior))
    }
}

impl Joint for Gsm {
    fn log_density(&self, x: &[Column]) -> Column {
        vectorized!(simd => self.weigh(simd, x, &mut Column::zeros(self.scales.count())).1)
    }
}
