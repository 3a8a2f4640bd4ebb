//! Fitting an MCGSM on fresh patches at every step.

use mirate_core::{Block, Interrupted, Progress, Reading, Samples, Seed, Silent};
use mirate_numerics::{Column, vectorized};
use rand::RngExt;

use super::kernel::Kernel;
use super::{Mcgsm, McgsmShape};
use crate::minibatch::{Stochastic, ascend, mean_score};
use crate::{ConditionalGsm, Fitted, Gsm, Schedule, Training, Whitened};

/// Patches for the Gaussian that whitens the rest.
const WHITENING_PATCHES: usize = 1 << 16;

/// The starting log precisions, from textures to flat sky.
const ALPHA_RANGE: (f32, f32) = (-1.0, 4.0);

impl Mcgsm {
    /// Fits a model of the given shape.
    pub fn fit(
        training: Training,
        shape: McgsmShape,
        schedule: Schedule,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let samples = Samples::draw(
            training.patches,
            training.stencil,
            WHITENING_PATCHES,
            training.seed.child("whitening"),
        );
        let base = Gsm::fit(&Whitened::new(samples), 1, &Silent)?
            .model
            .conditional();
        let start = Self::initial(base, shape, training.seed.child("start"));
        let objective = Likelihood {
            start: &start,
            training,
            validation: training.validation_blocks(Reading::Dithered, schedule),
        };
        let fit = ascend(
            &objective,
            start.parameters.clone(),
            schedule,
            training.seed.child("batches"),
            progress,
        )?;
        Ok(fit.map(|(parameters, _)| Self {
            parameters,
            ..start.clone()
        }))
    }

    /// The summed log score of full blocks and its gradient: the work of a step, for benchmarks.
    pub fn gradient(&self, blocks: &[Block]) -> (f64, Vec<f32>) {
        let (mut workspace, mut gradient) = (self.workspace(), vec![0.0; self.parameters.len()]);
        let scores = blocks
            .iter()
            .map(|block| add_gradient(&mut workspace, &self.parameters, block, &mut gradient));
        (scores.sum(), gradient)
    }

    /// Components that are all near the conditional GSM, with enough noise to part ways.
    pub(super) fn initial(base: ConditionalGsm, shape: McgsmShape, seed: Seed) -> Self {
        let (d, mut rng) = (base.predictor.len(), seed.rng());
        let mut parameters: Vec<f32> = (0..shape.lengths(d).iter().sum())
            .map(|_| rng.random_range(-0.05..0.05))
            .collect();
        let parts = shape.split_mut(d, &mut parameters);
        // Features take the neighbours in turn, nearest (last) first.
        (0..shape.features)
            .for_each(|feature| parts.filters[feature * d + d - 1 - feature % d] += 1.0);
        let size = (0.5 * d as f32 / shape.features as f32).sqrt();
        parts
            .beta
            .iter_mut()
            .for_each(|beta| *beta = size * (1.0 + 8.0 * *beta));
        for (k, alpha) in parts.alpha.iter_mut().enumerate() {
            let position = ((k % shape.scales) as f32 + rng.random::<f32>()) / shape.scales as f32;
            *alpha = ALPHA_RANGE.0 + position * (ALPHA_RANGE.1 - ALPHA_RANGE.0);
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

    fn workspace(&self) -> Workspace {
        (
            Kernel::new(&self.base, self.shape),
            Column::zeros(2 * self.shape.components * self.shape.scales),
        )
    }
}

type Workspace = (Kernel, Vec<Column>);

fn add_gradient(
    (kernel, weights): &mut Workspace,
    parameters: &[f32],
    block: &Block,
    gradient: &mut [f32],
) -> f64 {
    let (shape, d) = (kernel.shape, block.neighbours().len());
    vectorized!(simd => kernel.add_gradient(simd, &shape.split(d, parameters), block, weights, shape.split_mut(d, gradient)))
}

struct Likelihood<'a> {
    start: &'a Mcgsm,
    training: Training<'a>,
    validation: Vec<Block>,
}

impl Stochastic for Likelihood<'_> {
    type Workspace = (Block, Workspace);

    fn workspace(&self) -> Self::Workspace {
        (
            Block::new(self.training.stencil, Reading::Dithered),
            self.start.workspace(),
        )
    }

    fn add_block(
        &self,
        parameters: &[f32],
        seed: Seed,
        (block, workspace): &mut Self::Workspace,
        gradient: &mut [f32],
    ) -> f64 {
        self.training.patches.draw(seed, block);
        add_gradient(workspace, parameters, block, gradient)
    }

    fn validate(&self, parameters: &[f32]) -> f64 {
        let model = self.start.with_parameters(parameters);
        mean_score(&self.validation, &model)
    }
}
