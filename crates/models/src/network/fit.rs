//! Training the network on fresh patches at every step.

use mirate_core::{Block, Interrupted, Progress, Reading, Seed};
use mirate_numerics::ROWS;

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
        let count = INPUT_PATCHES.min(2 * training.patches.available());
        let inputs = Inputs::fit(&training.patches.draw_blocks(
            training.stencil,
            Reading::Centres,
            count,
            training.seed.child("inputs"),
        ));
        let parameters = shape.initial_weights(inputs.count(), training.seed.child("start"));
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
            training.seed.child("batches"),
            progress,
        )?;
        // The mean of one block is noisier than that of a batch.
        let blocks = schedule.batch.div_ceil(ROWS) as f32;
        Ok(fit.map(|(parameters, adam)| Self {
            parameters,
            mean_square: adam
                .mean_square()
                .iter()
                .map(|square| square * blocks)
                .collect(),
            ..start.clone()
        }))
    }
}

struct Likelihood<'a> {
    start: &'a Network,
    training: Training<'a>,
    validation: Vec<Block>,
}

impl<'a> Stochastic for Likelihood<'a> {
    const WEIGHT_DECAY: f32 = 0.05;

    type Workspace = (Block, Pass<'a>);

    fn workspace(&self) -> Self::Workspace {
        (
            Block::new(self.training.stencil, Reading::Centres),
            Pass::new(&self.start.inputs, self.start.shape),
        )
    }

    fn add_block(
        &self,
        parameters: &[f32],
        seed: Seed,
        (block, pass): &mut Self::Workspace,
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
