//! Training the network on fresh patches at every step.

use mirate_core::{Block, Interrupted, Progress, Reading, Seed};

use super::inputs::Inputs;
use super::pass::Pass;
use super::{Network, NetworkShape};
use crate::minibatch::{Stochastic, ascend, mean_score};
use crate::{Fitted, Schedule, Training};

/// Patches that the inputs are fitted to.
const INPUT_PATCHES: usize = 1 << 16;

impl Network {
    /// Trains a network of the given shape. It adapts only once given a rate for that.
    pub fn fit(
        training: Training,
        shape: NetworkShape,
        schedule: Schedule,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let seed = training.seed;
        let inputs = fit_inputs(training);
        let parameters = shape.initial_weights(inputs.count(), seed.child("start"));
        let start = Self {
            inputs,
            shape,
            parameters: Vec::new(),
            adaptation: 0.0,
            mean_square: Vec::new(),
        };
        let objective = Likelihood {
            start: &start,
            training,
            validation: training.validation_blocks(Reading::Centres, schedule),
        };
        let fit = ascend(
            &objective,
            parameters,
            schedule,
            seed.child("batches"),
            progress,
        )?;
        // Adapting steps on one block, whose mean gradient is noisier than a batch's.
        let mut mean_square = fit.model.adam.mean_square();
        for square in &mut mean_square {
            *square *= schedule.blocks() as f32;
        }
        Ok(fit.map(|end| Self {
            parameters: end.parameters,
            mean_square,
            ..start
        }))
    }
}

fn fit_inputs(training: Training) -> Inputs {
    let source = training.patches;
    let count = INPUT_PATCHES.min(2 * source.available());
    let seed = training.seed.child("inputs");
    Inputs::fit(&source.draw_blocks(training.stencil, Reading::Centres, count, seed))
}

struct Likelihood<'a> {
    start: &'a Network,
    training: Training<'a>,
    validation: Vec<Block>,
}

struct Workspace<'a> {
    block: Block,
    pass: Pass<'a>,
}

impl<'a> Stochastic for Likelihood<'a> {
    const WEIGHT_DECAY: f32 = 0.05;

    type Workspace = Workspace<'a>;

    fn workspace(&self) -> Self::Workspace {
        Workspace {
            block: Block::new(self.training.stencil, Reading::Centres),
            pass: Pass::new(&self.start.inputs, self.start.shape),
        }
    }

    fn add_block(
        &self,
        parameters: &[f32],
        seed: Seed,
        Workspace { block, pass }: &mut Self::Workspace,
        gradient: &mut [f32],
    ) -> f64 {
        self.training.patches.draw(seed, block);
        pass.predict(parameters, block);
        pass.add_gradient(parameters, block, gradient)
    }

    fn validate(&self, parameters: &[f32]) -> f64 {
        let model = Network {
            parameters: parameters.to_vec(),
            ..self.start.clone()
        };
        mean_score(&self.validation, &model)
    }
}
