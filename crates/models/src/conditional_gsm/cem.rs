//! Conditional EM. Jensen's inequality bounds the joint term from below, and Jebara's reverse
//! inequality bounds the marginal term from above.
//!
//! With means over the samples, A = (WᵀW)⁻¹, and M the mean of α xxᵀ:
//!
//! ```text
//! λ⁺_k = λ_k + (t_k − r_k) / (1 + Σ v)
//! s⁺_k = ( t_k Q − r_k q + d (w_k + r_k) s_k ) / ( n t_k + d w_k )
//! A⁺   = ( (α − β) uuᵀ + A Σ_k (w_k + r_k) s_k/s⁺_k ) / (1 + Σ w)
//! b⁺   = M_uu⁻¹ M_uy,    γ⁺ = M_yy − b⁺ᵀ M_uy
//! ```

use mirate_numerics::Matrix;

use super::ConditionalGsm;
use super::sweep::{Need, Statistics, Sweep};
use crate::Scales;

/// The sweeps that [`ConditionalGsm::cem_step`] takes.
pub(super) const SWEEPS_PER_STEP: usize = 3;

impl ConditionalGsm {
    /// One iteration, which cannot lower the likelihood, and the likelihood before it.
    /// `None` if the samples do not span the space.
    pub(super) fn cem_step(&self, data: &dyn Sweep) -> Option<(Self, f64)> {
        let before = data.sweep(self, Need::Bounds(&self.scales.variances));
        let mut next = self.clone();
        next.scales.weights = self.next_weights(&before);
        let reweighted = data.sweep(&next, Need::Bounds(&self.scales.variances));
        let variances = next.next_variances(&reweighted);
        let rescaled = data.sweep(&next, Need::Bounds(&variances));
        let mut next = next.with_next_matrices(&rescaled, &variances)?;
        next.scales.variances = variances;
        Some((next, before.value))
    }

    /// All updates at once, from one sweep. It has the same fixed points as [`Self::cem_step`].
    pub(super) fn simultaneous_step(&self, statistics: &Statistics) -> Option<Self> {
        let scales = Scales {
            variances: self.next_variances(statistics),
            weights: self.next_weights(statistics),
        };
        Some(Self {
            scales,
            ..self.with_next_matrices(statistics, &self.scales.variances)?
        })
    }

    fn next_weights(&self, statistics: &Statistics) -> Vec<f64> {
        let damping = 1.0 + statistics.scales.iter().map(|means| means.v).sum::<f64>();
        let components = self.scales.weights.iter().zip(&statistics.scales);
        components
            .map(|(weight, means)| weight + (means.t - means.r) / damping)
            .collect()
    }

    fn next_variances(&self, statistics: &Statistics) -> Vec<f64> {
        let d = self.predictor.len() as f64;
        let mut variances = Vec::new();
        for (variance, means) in self.scales.variances.iter().zip(&statistics.scales) {
            let numerator = means.distance + d * (means.w + means.r) * variance;
            variances.push(numerator / ((d + 1.0) * means.t + d * means.w));
        }
        variances
    }

    /// Updates W, b and γ, from a sweep whose α and β used `variances`.
    fn with_next_matrices(&self, statistics: &Statistics, variances: &[f64]) -> Option<Self> {
        let d = self.predictor.len();
        let mut kept = 0.0;
        for (k, means) in statistics.scales.iter().enumerate() {
            kept += (means.w + means.r) * (self.scales.variances[k] / variances[k]);
        }
        let damping = 1.0 + statistics.scales.iter().map(|means| means.w).sum::<f64>();
        // W A⁺ Wᵀ is close to the identity, however close to singular W is.
        let undamped = statistics
            .excess
            .transformed_by(&self.whitener)
            .plus_diagonal(kept);
        let relative = Matrix::from_fn(d, d, |i, j| undamped[(i, j)] / damping);
        let regression = statistics.weighted.cholesky()?.lower_inverse();
        Some(Self {
            whitener: relative.cholesky()?.lower_inverse().times(&self.whitener),
            predictor: regression.last_regression(),
            variance: regression[(d, d)].powi(-2),
            scales: self.scales.clone(),
        })
    }
}
