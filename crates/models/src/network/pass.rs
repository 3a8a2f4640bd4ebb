//! One block through the whole network: inputs, layers and the mixture, and the way back.

use mirate_core::{Block, Mixture};
use mirate_numerics::simd::{SimdBase, SimdFloat, rows};
use mirate_numerics::{Column, Triangular, vectorized};

use super::NetworkShape;
use super::inputs::{Anchor, Inputs};
use super::layers::Layers;

/// The components' τ when all outputs are zero, spread so that they part ways.
const FIRST_LOG_SCALES: (f32, f32) = (-2.0, -0.5);

/// Beyond this |τ|, a stray prediction would cost thousands of bits.
const MAX_LOG_SCALE: f32 = 8.0;

pub(super) struct Pass<'a> {
    inputs: &'a Inputs,
    whitener: Triangular,
    layers: Layers,
    anchor: Anchor,
    mixture: Mixture,
    slopes: Mixture,
}

impl<'a> Pass<'a> {
    pub fn new(inputs: &'a Inputs, shape: NetworkShape) -> Self {
        Self {
            inputs,
            whitener: Triangular::new(&inputs.whitener),
            layers: Layers::new(inputs.count(), shape),
            anchor: Anchor {
                mean: Column::ZERO,
                contrast: Column::ZERO,
                log_contrast: Column::ZERO,
            },
            mixture: Mixture::new(shape.components),
            slopes: Mixture::new(shape.components),
        }
    }

    pub fn predict(&mut self, weights: &[f32], block: &Block) -> &Mixture {
        self.anchor = self
            .inputs
            .fill(&self.whitener, block, &mut self.layers.inputs);
        self.run_layers(weights, block.len);
        &self.mixture
    }

    /// Predicts the same block of `len` patches again, with other weights.
    pub fn run_layers(&mut self, weights: &[f32], len: usize) {
        self.layers.forward(weights, len);
        let anchor = &self.anchor;
        let Mixture {
            logits,
            means,
            log_scales,
        } = &mut self.mixture;
        let (count, (low, high)) = (logits.len(), FIRST_LOG_SCALES);
        vectorized!(simd => for (k, [logit, shift, stretch]) in self.layers.outputs.as_chunks().0.iter().enumerate() {
            let first = low + (high - low) * (k as f32 + 0.5) / count as f32;
            logits[k] = *logit;
            for row in rows(simd) {
                means[k].store(simd, row, shift.load(simd, row).mul_add(anchor.contrast.load(simd, row), anchor.mean.load(simd, row)));
                let tau = (stretch.load(simd, row) + first).max(-MAX_LOG_SCALE).min(MAX_LOG_SCALE);
                log_scales[k].store(simd, row, tau + anchor.log_contrast.load(simd, row));
            }
        });
    }

    /// Adds the gradient of the summed log score of the block just predicted, and returns that sum.
    pub fn add_gradient(&mut self, weights: &[f32], block: &Block, gradient: &mut [f32]) -> f64 {
        let cells = block.cells.as_ref().expect("a network reads cell centres");
        let score = self
            .mixture
            .score_cells(block.target(), cells, &mut self.slopes);
        for (k, outputs) in self.layers.outputs.as_chunks_mut().0.iter_mut().enumerate() {
            let by_shift =
                Column::from_fn(|row| self.slopes.means[k][row] * self.anchor.contrast[row]);
            *outputs = [self.slopes.logits[k], by_shift, self.slopes.log_scales[k]];
            outputs
                .iter_mut()
                .for_each(|slopes| slopes[block.len..].fill(0.0));
        }
        self.layers.backward(weights, gradient);
        score.total(block.len)
    }
}
