//! Fitting a GSM by EM.
//!
//! Σ settles in a few steps, but λ and s take hundreds. They depend on the data through Q alone,
//! so each pass also makes a histogram of Q, and they are iterated on that at almost no cost.

use mirate_core::{Interrupted, Progress};
use mirate_numerics::{Column, Matrix, ROWS, second_moments};

use super::{EmPass, Gsm};
use crate::fitted::Meter;
use crate::{Fitted, Scales, Step, Whitened};

/// A fit ends when a pass gains less than this many nats for each variable.
const TOLERANCE: f64 = 2e-5;
const MAX_PASSES: usize = 100;

/// The first passes run on one part in this many, if that is at least `MIN_WARM_UP_BLOCKS`.
const WARM_UP_PARTS: usize = 8;
const MIN_WARM_UP_BLOCKS: usize = 16;

/// Keeps Σ invertible when the samples do not span the space.
const RIDGE: f64 = 1e-10;

impl Gsm {
    /// The mixture of `components` scales with the greatest likelihood. One scale gives the Gaussian.
    pub fn fit(
        data: &Whitened,
        components: usize,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let blocks = &data.samples.blocks;
        let mut meter = Meter::new(progress);
        let mut fit = match components {
            1 => Fitted {
                model: Self::with_covariance(&second_moments(blocks), Scales::single()),
                trace: Vec::new(),
            },
            _ => Self::fit_mixture(blocks, components, &mut meter)?,
        };
        meter.reach(1.0)?;
        for step in &mut fit.trace {
            step.training += data.whitener.log_diagonal();
        }
        Ok(fit.map(|model| model.unwhitened(&data.whitener)))
    }

    fn fit_mixture(
        blocks: &[Vec<Column>],
        components: usize,
        meter: &mut Meter,
    ) -> Result<Fitted<Self>, Interrupted> {
        let warm_up = &blocks[..blocks.len() / WARM_UP_PARTS];
        if warm_up.len() < MIN_WARM_UP_BLOCKS {
            let start = Self::initial(blocks, components);
            return start.ascend(blocks, blocks.len() * ROWS, meter);
        }
        let start = Self::initial(warm_up, components);
        let rough = start.ascend(warm_up, warm_up.len() * ROWS, meter)?;
        let patches = rough.trace.last().map_or(0, |step| step.patches);
        rough.model.ascend(blocks, patches, meter)
    }

    /// Σ = I, with the scales that suit it. This takes one pass.
    fn initial(blocks: &[Vec<Column>], components: usize) -> Self {
        let size = blocks[0].len();
        let standard = Self::new(Matrix::identity(size), Scales::single());
        let radial = standard.em_pass(blocks).radial;
        let scales = radial.refit(radial.equal_groups(components, size), size);
        Self::new(standard.whitener, scales)
    }

    /// Takes accelerated steps. One that lowers the likelihood is replaced by the plain step in Σ,
    /// which cannot. `patches` counts those that were evaluated before.
    fn ascend(
        self,
        blocks: &[Vec<Column>],
        mut patches: usize,
        meter: &mut Meter,
    ) -> Result<Fitted<Self>, Interrupted> {
        let tolerance = TOLERANCE * self.whitener.rows() as f64;
        let mut plain_step = self.clone();
        let mut model = self;
        let mut is_accelerated = false;
        let mut record = f64::NEG_INFINITY;
        let mut trace = Vec::new();
        for passes in 0..MAX_PASSES {
            let pass = model.em_pass(blocks);
            patches += blocks.len() * ROWS;
            meter.reach(0.1 * passes as f64)?;
            let gain = pass.log_likelihood - record;
            if gain >= 0.0 {
                record = pass.log_likelihood;
                plain_step = Self::with_covariance(&pass.covariance, model.scales.clone());
                trace.push(Step {
                    patches,
                    training: record,
                    validation: None,
                });
            }
            // A plain step falls only by rounding.
            let plain_step_fell = gain < 0.0 && !is_accelerated;
            if gain.abs() < tolerance || plain_step_fell {
                break;
            }
            is_accelerated = gain >= 0.0;
            model = match is_accelerated {
                true => model.accelerated_step(&pass),
                false => plain_step.clone(),
            };
        }
        Ok(Fitted {
            model: plain_step,
            trace,
        })
    }

    /// Σ takes only the shape of its update, so that Q keeps the size that the scales are fitted to.
    fn accelerated_step(&self, pass: &EmPass) -> Self {
        let size = self.whitener.rows();
        let relative = pass.covariance.transformed_by(&self.whitener);
        let growth = relative.trace() / size as f64;
        let scales = pass.radial.refit(self.scales.clone(), size);
        Self::with_covariance(&pass.covariance.scaled(growth.recip()), scales)
    }

    pub(super) fn with_covariance(covariance: &Matrix, scales: Scales) -> Self {
        Self::new(covariance.ridged_cholesky(RIDGE).lower_inverse(), scales)
    }

    /// The model of x, from this one of `whitener` · x. It has Σ λ_k s_k = 1.
    fn unwhitened(self, whitener: &Matrix) -> Self {
        let mut scales = self.scales;
        let mean = scales.mean_variance();
        for variance in &mut scales.variances {
            *variance /= mean;
        }
        let whitener = self.whitener.times(whitener).scaled(mean.sqrt().recip());
        Self::new(whitener, scales)
    }
}
