//! A small residual network that predicts a mixture of logistics, and adapts as it scores.
//!
//! With m a linear prediction of the pixel and s the contrast of its neighbours:
//!
//! ```text
//! h ← x W₀,    h ← h + silu(h A_l) B_l,    (logits, μ, τ) = h W_out
//! means = m + s μ,    scales = s exp(τ)
//! ```
//!
//! After scoring each block of an image, the scorer takes one Adam step on it, and predicts with a
//! running mean of the weights, which is steadier than the last. A pixel's weights thus depend on
//! earlier pixels alone, so the scores still make a valid code.

mod fit;
mod inputs;
mod layers;
mod pass;
mod recipe;
#[cfg(test)]
mod tests;
mod texture;

use mirate_core::{Block, Conditional, Mixture, Reading, Scorer};
use mirate_numerics::optimize::Adam;
use serde::{Deserialize, Serialize};

pub use recipe::NetworkRecipe;

use crate::StoredModel;
use crate::minibatch::clipped_step;
use inputs::Inputs;
use pass::Pass;

/// A short memory follows the image more closely.
const ADAPTATION_MOMENTUM: f32 = 0.5;

/// The share of the latest weights in their running mean.
const FRESHNESS: f32 = 1.0 / 8.0;

/// The size of a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetworkShape {
    /// Units in each hidden layer.
    pub width: usize,
    /// Residual blocks, of two layers each.
    pub depth: usize,
    /// Logistic distributions in the prediction.
    pub components: usize,
}

/// A multilayer perceptron from a neighbourhood to the probability of each grey level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    inputs: Inputs,
    shape: NetworkShape,
    parameters: Vec<f32>,
    /// The learning rate while scoring; 0 turns adaptation off.
    adaptation: f32,
    /// The typical squared slope of each parameter on one block, where adaptation starts from.
    mean_square: Vec<f32>,
}

impl Network {
    /// The same network with another learning rate while scoring; 0 turns adaptation off.
    pub fn with_adaptation(self, adaptation: f32) -> Self {
        Self { adaptation, ..self }
    }
}

impl StoredModel for Network {
    fn is_valid(&self, neighbours: usize) -> bool {
        let NetworkShape {
            width,
            depth,
            components,
        } = self.shape;
        [width, depth, components]
            .iter()
            .all(|count| (1..=1 << 16).contains(count))
            && self.inputs.is_valid(neighbours)
            && self.parameters.len() == self.shape.weight_count(self.inputs.count())
            && self.mean_square.len() == self.parameters.len()
            && self.mean_square.iter().all(|&square| square >= 0.0)
    }
}

impl Conditional for Network {
    fn reading(&self) -> Reading {
        Reading::Centres
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Adapting {
            fitted: self,
            pass: Pass::new(&self.inputs, self.shape),
            learner: None,
        })
    }
}

struct Adapting<'a> {
    fitted: &'a Network,
    pass: Pass<'a>,
    /// Made at the first step, which a small image never reaches.
    learner: Option<Learner>,
}

struct Learner {
    parameters: Vec<f32>,
    mean: Vec<f32>,
    gradient: Vec<f32>,
    adam: Adam,
}

impl Scorer for Adapting<'_> {
    fn predict(&mut self, block: &Block) -> &Mixture {
        self.pass.predict(
            self.learner
                .as_ref()
                .map_or(&self.fitted.parameters, |learner| &learner.mean),
            block,
        )
    }

    fn learn(&mut self, block: &Block) {
        let Network {
            parameters,
            adaptation,
            mean_square,
            ..
        } = self.fitted;
        if *adaptation > 0.0 {
            let Learner {
                parameters,
                mean,
                gradient,
                adam,
            } = self.learner.get_or_insert_with(|| Learner {
                parameters: parameters.clone(),
                mean: parameters.clone(),
                gradient: parameters.clone(),
                adam: Adam::resume(mean_square.clone(), ADAPTATION_MOMENTUM),
            });
            gradient.fill(0.0);
            self.pass.run_layers(parameters, block.len);
            self.pass.add_gradient(parameters, block, gradient);
            clipped_step(adam, parameters, gradient, block.len, *adaptation);
            mean.iter_mut()
                .zip(parameters)
                .for_each(|(mean, latest)| *mean += FRESHNESS * (*latest - *mean));
        }
    }
}
