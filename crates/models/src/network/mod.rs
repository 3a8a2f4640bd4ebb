//! A small residual network that predicts a mixture of logistics and copied levels, and adapts as it scores.
//!
//! With m a linear prediction of the pixel and s the size of its likely error:
//!
//! ```text
//! h ← x W₀,    h ← h + silu(h A_l) B_l,    (logits, μ, τ, copies) = h W_out
//! means = m + s μ,    scales = s exp(τ)
//! ```

mod adapting;
mod anchor;
mod fit;
mod inputs;
mod layers;
mod pass;
mod prior;
mod recipe;
mod stored;
mod summary;
#[cfg(test)]
mod tests;
mod texture;

use mirate_core::{Conditional, Reading, Scorer, Stencil};
use mirate_numerics::optimize::Factor;
use serde::{Deserialize, Serialize};

pub use prior::Prior;
pub use recipe::NetworkRecipe;

use crate::StoredModel;
use adapting::AdaptingScorer;
use inputs::Inputs;
use stored::StoredNetwork;

/// The size of a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetworkShape {
    /// Units in each hidden layer.
    pub width: usize,
    /// Residual layers, of two matrices each.
    pub depth: usize,
    /// Logistic distributions in the prediction.
    pub components: usize,
}

/// A multilayer perceptron from a neighbourhood to the probability of each grey level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredNetwork")]
pub struct Network {
    inputs: Inputs,
    shape: NetworkShape,
    parameters: Vec<f32>,
    /// The learning rate while scoring; 0 turns adaptation off.
    adaptation: f32,
    /// The factors of each matrix at the end of training, where adaptation starts from.
    curvature: Vec<[Factor; 2]>,
}

impl Network {
    /// The same network with another learning rate while scoring; 0 turns adaptation off.
    pub fn with_adaptation(self, adaptation: f32) -> Self {
        Self { adaptation, ..self }
    }

    fn has_all_weights(&self) -> bool {
        let NetworkShape {
            width,
            depth,
            components,
        } = self.shape;
        // The limit keeps the products of the counts from overflowing.
        let counts = [width, depth, components, self.inputs.candidates.max(1)];
        counts.iter().all(|count| (1..=1 << 16).contains(count))
            && self.parameters.len() == self.shape.weight_count(&self.inputs)
    }
}

impl StoredModel for Network {
    fn is_valid(&self, stencil: &Stencil) -> bool {
        let sizes = self
            .curvature
            .iter()
            .map(|factors| factors.each_ref().map(Factor::size));
        self.inputs.is_valid(stencil)
            && self.has_all_weights()
            && sizes.eq(self.shape.matrices(&self.inputs))
    }
}

impl Conditional for Network {
    fn reading(&self) -> Reading {
        self.inputs.reading()
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(AdaptingScorer::new(self))
    }
}
