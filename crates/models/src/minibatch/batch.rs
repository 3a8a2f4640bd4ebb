//! The gradient of one step's blocks, in parallel.

use mirate_core::Seed;
use mirate_numerics::{ROWS, add_to};
use rayon::prelude::*;

use super::Stochastic;

/// Parameters whose gradients one task sums.
const CHUNK: usize = 1 << 14;

/// Each block has its own gradient, and these are summed in order, so threads change no result.
pub(super) struct Batch<'a, O: Stochastic> {
    objective: &'a O,
    slots: Vec<Slot<O>>,
    /// Of the summed log score, at the latest evaluation.
    pub gradient: Vec<f32>,
}

/// The buffers of one block.
struct Slot<O: Stochastic> {
    workspace: O::Workspace,
    gradient: Vec<f32>,
}

impl<'a, O: Stochastic> Batch<'a, O> {
    pub fn new(objective: &'a O, blocks: usize, parameters: usize) -> Self {
        let slots = (0..blocks).map(|_| Slot {
            workspace: objective.workspace(),
            gradient: vec![0.0; parameters],
        });
        Self {
            objective,
            slots: slots.collect(),
            gradient: vec![0.0; parameters],
        }
    }

    pub fn patches(&self) -> usize {
        self.slots.len() * ROWS
    }

    /// Sets the gradient to that of a step's random blocks, and returns their mean log score.
    pub fn evaluate(&mut self, parameters: &[f32], seed: Seed, step: usize) -> f64 {
        let objective = self.objective;
        let first_block = step * self.slots.len();
        let slots = self.slots.par_iter_mut().enumerate();
        let scores = slots.map(|(index, slot)| {
            let seed = seed.index((first_block + index) as u64);
            slot.gradient.fill(0.0);
            objective.add_block(parameters, seed, &mut slot.workspace, &mut slot.gradient)
        });
        let scores: Vec<f64> = scores.collect();
        self.sum_gradients();
        let patches = self.patches();
        let constant = objective.add_constant(parameters, patches, &mut self.gradient);
        (scores.iter().sum::<f64>() + constant) / patches as f64
    }

    fn sum_gradients(&mut self) {
        let chunks = self.gradient.par_chunks_mut(CHUNK).enumerate();
        chunks.for_each(|(index, sum)| {
            sum.fill(0.0);
            for slot in &self.slots {
                add_to(sum, &slot.gradient[index * CHUNK..]);
            }
        });
    }
}
