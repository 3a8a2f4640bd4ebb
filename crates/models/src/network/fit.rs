//! Training the network on fresh patches at every step.

use mirate_core::{Block, Interrupted, PatchSource, Progress, Reading, Seed};
use mirate_numerics::optimize::Shampoo;

use super::inputs::Inputs;
use super::pass::Pass;
use super::{Network, NetworkRecipe, Prior};
use crate::minibatch::{Stochastic, ascend, mean_score};
use crate::{Fitted, Training};

/// Patches that the inputs are fitted to.
const INPUT_PATCHES: usize = 1 << 16;

/// The share of the learning rate with which a prior is tuned on this many patches. Fewer get less, as
/// they could not make good what a high rate undoes.
const TUNING_RATE: f32 = 0.7;
const LONG_TUNING_PATCHES: f32 = 3e6;

/// From random weights, and from a prior, whose short fits would overshoot.
const MOMENTUM: f32 = 0.9;
const TUNING_MOMENTUM: f32 = 0.7;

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
                let length = (schedule.patches as f32 / LONG_TUNING_PATCHES).min(1.0);
                schedule.rate *= TUNING_RATE * length.sqrt();
                prior.weights_for(&inputs)
            }
            None => shape.initial_weights(&inputs, seed.child("start")),
        };
        let start = Self {
            inputs,
            shape,
            parameters: Vec::new(),
            adaptation: recipe.adaptation,
            curvature: Vec::new(),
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
        let momentum = prior.map_or(MOMENTUM, |_| TUNING_MOMENTUM);
        let flat = shape.flat_curvature(&start.inputs).into_iter();
        let mut optimiser =
            Shampoo::new(flat.map(|factors| (factors, 1.0)), momentum).in_parallel();
        let fit = ascend(
            &objective,
            &mut optimiser,
            parameters,
            schedule,
            seed.child("batches"),
            progress,
        )?;
        Ok(fit.map(|parameters| Self {
            parameters,
            curvature: optimiser.into_factors(),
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
