//! Fitting an MCGSM on fresh patches at every step.

use std::ops::Range;

use mirate_core::{Block, Interrupted, Progress, Reading, Samples, Seed, Silent};
use mirate_numerics::optimize::Adam;
use rand::RngExt;

use super::gradient::Backward;
use super::{Mcgsm, McgsmShape};
use crate::minibatch::{Stochastic, ascend, mean_score};
use crate::{ConditionalGsm, Fitted, Gsm, Schedule, Training, Whitened};

/// Patches for the Gaussian that whitens the rest.
const WHITENING_PATCHES: usize = 1 << 16;

/// The starting log precisions, from textures to flat sky.
const FIRST_ALPHAS: Range<f32> = -1.0..4.0;

impl Mcgsm {
    /// Fits a model of the given shape.
    pub fn fit(
        training: Training,
        shape: McgsmShape,
        schedule: Schedule,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let seed = training.seed;
        let samples = Samples::draw(
            training.patches,
            training.stencil,
            WHITENING_PATCHES,
            seed.child("whitening"),
        );
        let gaussian = Gsm::fit(&Whitened::new(samples), 1, &Silent)?.model;
        let start = Self::initial(gaussian.conditional(), shape, seed.child("start"));
        let objective = Likelihood {
            start: &start,
            training,
            validation: training.validation_blocks(Reading::Dithered, schedule),
        };
        let parameters = start.parameters.clone();
        let fit = ascend(
            &objective,
            &mut Adam::new(parameters.len()),
            parameters,
            schedule,
            seed.child("batches"),
            progress,
        )?;
        Ok(fit.map(|best| start.with_parameters(&best)))
    }

    /// The summed log score of full blocks and its gradient: the work of a step, for benchmarks.
    pub fn gradient(&self, blocks: &[Block]) -> (f64, Vec<f32>) {
        let mut backward = Backward::new(self);
        let mut gradient = vec![0.0; self.parameters.len()];
        let mut score = 0.0;
        for block in blocks {
            score += backward.add_gradient(&self.parameters, block, &mut gradient);
        }
        (score, gradient)
    }

    /// Components that are all near the conditional GSM, with enough noise to part ways.
    pub(super) fn initial(base: ConditionalGsm, shape: McgsmShape, seed: Seed) -> Self {
        let d = base.predictor.len();
        let mut rng = seed.rng();
        let count = shape.lengths(d).iter().sum();
        let mut parameters: Vec<f32> = (0..count).map(|_| rng.random_range(-0.05..0.05)).collect();
        let parts = shape.split_mut(d, &mut parameters);
        // The features take the neighbours in turn, from the last.
        for (feature, filter) in parts.filters.chunks_mut(d).take(shape.features).enumerate() {
            filter[d - 1 - feature % d] += 1.0;
        }
        let typical_beta = (0.5 * d as f32 / shape.features as f32).sqrt();
        for beta in parts.beta {
            *beta = typical_beta * (1.0 + 8.0 * *beta);
        }
        for (k, alpha) in parts.alpha.iter_mut().enumerate() {
            let position = ((k % shape.scales) as f32 + rng.random::<f32>()) / shape.scales as f32;
            *alpha = FIRST_ALPHAS.start + position * (FIRST_ALPHAS.end - FIRST_ALPHAS.start);
        }
        Self {
            base,
            shape,
            parameters,
        }
    }

    pub(super) fn with_parameters(&self, parameters: &[f32]) -> Self {
        Self {
            base: self.base.clone(),
            shape: self.shape,
            parameters: parameters.to_vec(),
        }
    }
}

struct Likelihood<'a> {
    start: &'a Mcgsm,
    training: Training<'a>,
    validation: Vec<Block>,
}

struct Workspace {
    block: Block,
    backward: Backward,
}

impl Stochastic for Likelihood<'_> {
    type Workspace = Workspace;

    fn workspace(&self) -> Workspace {
        Workspace {
            block: Block::new(self.training.stencil, Reading::Dithered),
            backward: Backward::new(self.start),
        }
    }

    fn add_block(
        &self,
        parameters: &[f32],
        seed: Seed,
        Workspace { block, backward }: &mut Workspace,
        gradient: &mut [f32],
    ) -> f64 {
        self.training.patches.draw(seed, block);
        backward.add_gradient(parameters, block, gradient)
    }

    fn validate(&self, parameters: &[f32]) -> f64 {
        let model = self.start.with_parameters(parameters);
        mean_score(&self.validation, &model)
    }
}
