//! One pass of EM over the samples.
//!
//! ```text
//! t_ik = p(k | x_i),    Σ ← (1/m) Σ_i (Σ_k t_ik/s_k) x_i x_iᵀ
//! ```

use mirate_numerics::simd::combine;
use mirate_numerics::{Column, Gram, Matrix, ROWS, ordered_sum, vectorized};

use super::Gsm;
use super::radial::RadialHistogram;

/// What one pass over the samples gives.
#[derive(Clone, Debug)]
pub struct EmPass {
    /// The mean of ln p(x).
    pub log_likelihood: f64,
    /// The next Σ.
    pub covariance: Matrix,
    pub(super) radial: RadialHistogram,
}

impl Gsm {
    /// The E-step, and the sums for the M-step, in one pass over blocks of samples.
    pub fn em_pass(&self, blocks: &[Vec<Column>]) -> EmPass {
        let precisions = self.scales.precisions();
        let sums = ordered_sum(
            blocks,
            || Sums::new(self.whitener.rows()),
            |sums, x| sums.add_block(self, &precisions, x),
            Sums::merge,
        );
        let count = blocks.len() * ROWS;
        EmPass {
            log_likelihood: sums.log_likelihood / count as f64,
            covariance: sums.gram.mean(count),
            radial: sums.radial,
        }
    }
}

struct Sums {
    log_likelihood: f64,
    gram: Gram,
    radial: RadialHistogram,
}

impl Sums {
    fn new(size: usize) -> Self {
        Self {
            log_likelihood: 0.0,
            gram: Gram::new(size),
            radial: RadialHistogram::new(),
        }
    }

    fn add_block(&mut self, model: &Gsm, precisions: &[f32], x: &[Column]) {
        let distances = model.packed.squared_norms(x);
        let mut posterior = Column::zeros(precisions.len());
        let weights = vectorized!(simd => {
            let log_density = model.logits.weigh(simd, &distances, &mut posterior);
            self.log_likelihood += log_density.total(ROWS);
            combine(simd, precisions, &posterior)
        });
        self.gram.add_block(&weights, x);
        self.radial.add(&distances);
    }

    fn merge(&mut self, other: &Self) {
        self.log_likelihood += other.log_likelihood;
        self.gram.merge(&other.gram);
        self.radial.merge(&other.radial);
    }
}
