//! One pass over the samples, which gives all that any optimiser needs.
//!
//! With r and t the posteriors over scales given u and given (u, y), and Q = q + e²/γ:
//!
//! ```text
//! α = Σ_k t_k/s_k,    β = Σ_k r_k/s_k
//! w_k = 2 G(r_k/2) ((z_k − 1)² + n − 2) + r_k max(0, z_k − 1),    z_k = q/s_k
//! v_k = (4 G(r_k/2) + r_k) (1/λ_k − 1)
//! ```

use mirate_core::Samples;
use mirate_numerics::{Matrix, ordered_sum, vectorized};

use super::ConditionalGsm;
use super::kernel::Kernel;
use super::sums::Sums;

/// How much a sweep works out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need<'a> {
    /// The log-likelihood alone.
    Value,
    /// Also what the gradient takes.
    Gradient,
    /// Also what conditional EM takes, with these variances in place of s in α and β.
    Bounds(&'a [f64]),
}

/// Means over the samples. Those that were not needed are zero.
#[derive(Clone, Debug)]
pub(super) struct Statistics {
    /// ln p(y | u).
    pub value: f64,
    /// For each scale.
    pub scales: Vec<ScaleMeans>,
    /// α e u, followed by α e².
    pub residual: Vec<f64>,
    /// (α − β) uuᵀ.
    pub excess: Matrix,
    /// α xxᵀ.
    pub weighted: Matrix,
}

/// The means of the quantities of these names, for one scale.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScaleMeans {
    pub t: f64,
    pub r: f64,
    /// tQ − rq.
    pub distance: f64,
    pub w: f64,
    pub v: f64,
}

/// Samples that can be swept. Tests put a plain double-precision version behind the optimisers.
pub(super) trait Sweep {
    fn sweep(&self, model: &ConditionalGsm, need: Need) -> Statistics;
}

impl Sweep for Samples {
    fn sweep(&self, model: &ConditionalGsm, need: Need) -> Statistics {
        let kernel = Kernel::new(model, need);
        let sums = ordered_sum(
            &self.blocks,
            || Sums::new(model, need),
            |sums, x| vectorized!(simd => kernel.add_block(simd, x, sums)),
            Sums::merge,
        );
        sums.means(model, self.count())
    }
}
