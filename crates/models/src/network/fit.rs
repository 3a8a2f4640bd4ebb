//! Training the network on fresh patches at every step.

use mirate_core::{Block, Interrupted, PatchSource, Progress, Reading, Seed};

use super::inputs::Inputs;
use super::pass::Pass;
use super::{Network, NetworkRecipe, Prior};
use crate::minibatch::{Stochastic, ascend, mean_score};
use crate::{Fitted, Training};

/// Patches that the inputs are fitted to.
const INPUT_PATCHES: usize = 1 << 16;

/// The share of the learning rate with which a prior is tuned.
const TUNING_RATE: f32 = 0.3;

impl Network {
    /// Trains a network on `with_borders`. Its inputs are fitted to the complete patches of `training`.
    pub fn fit(
        training: Training,
        with_borders: &dyn PatchSource,
        recipe: NetworkRecipe,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let NetworkRecipe {
            shape,
            mut schedule,
            ..
        } = recipe;
        let seed = training.seed;
        let reading = if recipe.surroundings {
            Reading::Surroundings
        } else {
            Reading::Centres
        };
        let inputs = fit_inputs(training, reading);
        let prior =
            Prior::of(shape, training.stencil).filter(|_| recipe.prior && recipe.surroundings);
        let parameters = match prior {
            Some(prior) => {
                schedule.rate *= TUNING_RATE;
                prior.weights_for(&inputs)
            }
            None => shape.initial_weights(&inputs, seed.child("start")),
        };
        let start = Self {
            inputs,
            shape,
            parameters: Vec::new(),
            adaptation: recipe.adaptation,
            mean_square: Vec::new(),
        };
        let objective = Likelihood {
            start: &start,
            training: Training {
                patches: if recipe.surroundings {
                    with_borders
                } else {
                    training.patches
                },
                ..training
            },
            validation: training.validation_blocks(reading, schedule),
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

fn fit_inputs(training: Training, reading: Reading) -> Inputs {
    let source = training.patches;
    let count = INPUT_PATCHES.min(2 * source.available());
    let seed = training.seed.child("inputs");
    Inputs::fit(&source.draw_blocks(training.stencil, reading, count, seed))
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
            block: Block::new(self.training.stencil, self.start.inputs.reading()),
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
