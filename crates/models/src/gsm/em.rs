//! Fitting a GSM by EM.
//!
//! ```text
//! t_ik = p(k | x_i),    Σ ← (1/m) Σ_i (Σ_k t_ik/s_k) x_i x_iᵀ
//! ```
//!
//! Σ settles in a few steps, but λ and s take hundreds. They depend on the data through Q alone,
//! so each pass also makes a histogram of Q, and they are iterated on that at almost no cost.

use mirate_core::{Interrupted, Progress};
use mirate_numerics::simd::combine;
use mirate_numerics::{Column, Gram, Matrix, ROWS, ordered_sum, second_moments, vectorized};

use super::Gsm;
use super::radial::RadialHistogram;
use crate::fitted::Meter;
use crate::{Fitted, Scales, Step, Whitened};

/// A fit ends when a pass gains less than this many nats for each variable.
const TOLERANCE: f64 = 2e-5;
const MAX_PASSES: usize = 100;

/// The first passes run on this part of the samples, if that is at least `MIN_WARM_BLOCKS`.
const WARM_PARTS: usize = 8;
const MIN_WARM_BLOCKS: usize = 16;

/// Keeps Σ invertible when the samples do not span the space.
const RIDGE: f64 = 1e-10;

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
    /// The mixture of `components` scales with the greatest likelihood. One scale gives the Gaussian.
    pub fn fit(
        data: &Whitened,
        components: usize,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let (blocks, size) = (&data.samples.blocks[..], data.samples.size());
        let mut meter = Meter::new(progress);
        let mut fit = if components == 1 {
            let model = Self::with_covariance(&second_moments(blocks), Scales::single());
            Fitted {
                model,
                trace: Vec::new(),
            }
        } else {
            let warm = Some(&blocks[..blocks.len() / WARM_PARTS])
                .filter(|part| part.len() >= MIN_WARM_BLOCKS);
            let radial = Self::new(Matrix::identity(size), Scales::single())
                .em_pass(warm.unwrap_or(blocks))
                .radial;
            let mut model = Self::new(
                Matrix::identity(size),
                radial.refit(radial.equal_groups(components, size), size),
            );
            let mut spent = warm.unwrap_or(blocks).len() * ROWS;
            if let Some(warm) = warm {
                let fit = model.climb(warm, spent, &mut meter)?;
                (model, spent) = (
                    fit.model,
                    fit.trace.last().map_or(spent, |step| step.patches),
                );
            }
            model.climb(blocks, spent, &mut meter)?
        };
        meter.reach(1.0)?;
        fit.trace
            .iter_mut()
            .for_each(|step| step.training += data.whitener.log_diagonal());
        Ok(fit.map(|model| Self::new(model.whitener.times(&data.whitener), model.scales).gauged()))
    }

    /// The E-step, and the sums for the M-step, in one pass over blocks of samples.
    pub fn em_pass(&self, blocks: &[Vec<Column>]) -> EmPass {
        type Sums = (f64, Gram, RadialHistogram);
        let precisions = self.scales.precisions();
        let zero = || (0.0, Gram::new(self.whitener.rows()), RadialHistogram::new());
        let add = |(total, gram, radial): &mut Sums, x: &Vec<Column>| {
            let mut posterior = Column::zeros(precisions.len());
            let (distances, weights) = vectorized!(simd => {
                let (distances, log_density) = self.weigh(simd, x, &mut posterior);
                *total += log_density.total(ROWS);
                (distances, combine(simd, &precisions, &posterior))
            });
            gram.add_block(&weights, x);
            radial.add(&distances);
        };
        let merge = |sums: &mut Sums, part: &Sums| {
            sums.0 += part.0;
            sums.1.merge(&part.1);
            sums.2.merge(&part.2);
        };
        let ((total, gram, radial), count) =
            (ordered_sum(blocks, zero, add, merge), blocks.len() * ROWS);
        EmPass {
            log_likelihood: total / count as f64,
            covariance: gram.mean(count),
            radial,
        }
    }

    /// Takes accelerated steps. One that lowers the likelihood is replaced by the plain step in Σ,
    /// which cannot.
    fn climb(
        mut self,
        blocks: &[Vec<Column>],
        mut patches: usize,
        meter: &mut Meter,
    ) -> Result<Fitted<Self>, Interrupted> {
        let size = self.whitener.rows();
        let (mut plain, mut trace) = (self.clone(), Vec::<Step>::new());
        let mut accelerated = false;
        for passes in 0..MAX_PASSES {
            let pass = self.em_pass(blocks);
            patches += blocks.len() * ROWS;
            meter.reach(0.1 * passes as f64)?;
            let gain =
                pass.log_likelihood - trace.last().map_or(f64::NEG_INFINITY, |step| step.training);
            if gain >= 0.0 {
                trace.push(Step {
                    patches,
                    training: pass.log_likelihood,
                    validation: None,
                });
                plain = Self::with_covariance(&pass.covariance, self.scales.clone());
            }
            if gain.abs() < TOLERANCE * size as f64 || (gain < 0.0 && !accelerated) {
                break;
            }
            accelerated = gain >= 0.0;
            self = if accelerated {
                self.accelerated(&pass)
            } else {
                plain.clone()
            };
        }
        Ok(Fitted {
            model: plain,
            trace,
        })
    }

    /// Σ takes only the shape of its update, so that Q keeps the size that the scales are fitted to.
    fn accelerated(&self, pass: &EmPass) -> Self {
        let size = self.whitener.rows();
        let growth = self
            .whitener
            .times(&pass.covariance)
            .times(&self.whitener.transposed())
            .trace()
            / size as f64;
        Self::with_covariance(
            &pass.covariance.scaled(growth.recip()),
            pass.radial.refit(self.scales.clone(), size),
        )
    }

    pub(super) fn with_covariance(covariance: &Matrix, scales: Scales) -> Self {
        Self::new(covariance.ridged_cholesky(RIDGE).lower_inverse(), scales)
    }

    /// The same density with Σ λ_k s_k = 1.
    fn gauged(mut self) -> Self {
        let mean = self.scales.mean_variance();
        self.scales
            .variances
            .iter_mut()
            .for_each(|variance| *variance /= mean);
        Self::new(self.whitener.scaled(mean.sqrt().recip()), self.scales)
    }
}
