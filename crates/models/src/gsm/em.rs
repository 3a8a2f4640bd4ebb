//! Fitting a GSM by EM.
//!
//! Σ settles in a few steps, but λ and s take hundreds. They depend on the data through Q alone,
//! so each pass also makes a histogram of Q, and they are iterated on that at almost no cost.
//!
//! A fit to an eighth of the samples gives the start. It is off by sampling noise alone, which one
//! step removes (Le Cam's one-step estimator), so most fits take one pass over all samples.

use mirate_core::{Interrupted, Progress};
use mirate_numerics::{Column, Matrix, ROWS, second_moments};

use super::{EmPass, Gsm, GsmRecipe};
use crate::fitted::Meter;
use crate::{Fitted, Scales, Step, Whitened};

/// A fit ends with a step that promises less than this many nats for each variable.
const TOLERANCE: f64 = 2e-5;
const MAX_PASSES: usize = 100;

/// A first step from a warm-up is the last if it promises under this many times what noise explains.
const NOISE_MARGIN: f64 = 1.5;

/// The warm-up is on one part in this many, if that is at least `MIN_WARM_UP_BLOCKS`.
const WARM_UP_PARTS: usize = 8;
const MIN_WARM_UP_BLOCKS: usize = 16;

/// Keeps Σ invertible when the samples do not span the space.
const RIDGE: f64 = 1e-10;

struct AcceleratedStep {
    model: Gsm,
    /// The nats that the new scales and the new shape of Σ would each gain alone, by EM's bound.
    promise: f64,
}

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
            return start.ascend(blocks, blocks.len() * ROWS, 0.0, meter);
        }
        let rough = Self::fit_mixture(warm_up, components, meter)?;
        let patches = rough.trace.last().map_or(0, |step| step.patches);
        // A fit of p parameters to m samples falls short by p/2m.
        let parameters = GsmRecipe { scales: components }.joint_parameters(blocks[0].len());
        let noise = parameters as f64 / (2 * warm_up.len() * ROWS) as f64;
        rough.model.ascend(blocks, patches, noise, meter)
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
    /// which cannot. `patches` counts those that were evaluated before, and `noise` is the nats by
    /// which sampling noise puts the start below the maximum.
    fn ascend(
        self,
        blocks: &[Vec<Column>],
        mut patches: usize,
        noise: f64,
        meter: &mut Meter,
    ) -> Result<Fitted<Self>, Interrupted> {
        let tolerance = TOLERANCE * self.whitener.rows() as f64;
        let mut least_gain = tolerance.max(NOISE_MARGIN * noise);
        let mut model = self;
        let mut plain_step = None;
        let mut record = f64::NEG_INFINITY;
        let mut trace = Vec::new();
        for passes in 0..MAX_PASSES {
            let pass = model.em_pass(blocks);
            patches += blocks.len() * ROWS;
            meter.reach(0.1 * passes as f64)?;
            let has_risen = pass.log_likelihood >= record;
            if !has_risen {
                match plain_step.take() {
                    Some(plain_step) => model = plain_step,
                    // A plain step falls only by rounding.
                    None => break,
                }
                continue;
            }
            let gain = pass.log_likelihood - record;
            record = pass.log_likelihood;
            trace.push(Step {
                patches,
                training: record,
                validation: None,
            });
            let plain = Self::with_covariance(&pass.covariance, model.scales.clone());
            // Where samples are degenerate, steps go on promising what the ridge takes back.
            if gain < tolerance {
                model = plain;
                break;
            }
            plain_step = Some(plain);
            let step = model.accelerated_step(&pass);
            model = step.model;
            if step.promise < least_gain {
                break;
            }
            least_gain = tolerance;
        }
        Ok(Fitted { model, trace })
    }

    /// Σ takes only the shape of its update, so that Q keeps the size that the scales are fitted to.
    fn accelerated_step(&self, pass: &EmPass) -> AcceleratedStep {
        let size = self.whitener.rows();
        let relative = pass.covariance.transformed_by(&self.whitener);
        let growth = relative.trace() / size as f64;
        let scales = pass.radial.refit(self.scales.clone(), size);
        let of_scales = pass.radial.log_likelihood(&scales, size)
            - pass.radial.log_likelihood(&self.scales, size);
        let model = Self::with_covariance(&pass.covariance.scaled(growth.recip()), scales);
        let of_shape = model.whitener.log_diagonal() - self.whitener.log_diagonal();
        AcceleratedStep {
            model,
            promise: of_scales.abs() + of_shape.abs(),
        }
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
