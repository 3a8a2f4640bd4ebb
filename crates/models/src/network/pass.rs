//! One block through the whole network: inputs, layers and the mixture, and the way back.

use std::ops::Range;

use mirate_core::{Block, Mixture};
use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, rows};
use mirate_numerics::{Column, Triangular, vectorized};

use super::NetworkShape;
use super::inputs::{Anchor, Inputs};
use super::layers::Layers;

/// The components' τ when all outputs are zero, spread so that they part ways.
const FIRST_LOG_SCALES: Range<f32> = -2.0..-0.5;

/// Beyond this |τ|, a stray prediction would cost thousands of bits.
const MAX_LOG_SCALE: f32 = 8.0;

pub(super) struct Pass<'a> {
    inputs: &'a Inputs,
    whitener: Triangular,
    layers: Layers,
    anchor: Anchor,
    mixture: Mixture,
    /// The gradient of the score by each field of `mixture`.
    by_mixture: Mixture,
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
            by_mixture: Mixture::new(shape.components),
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
        vectorized!(simd => self.fill_mixture(simd));
    }

    /// Turns each component's three outputs into its logit, mean and log scale.
    #[inline(always)]
    fn fill_mixture<S: Simd>(&mut self, simd: S) {
        let anchor = &self.anchor;
        let components: &[[Column; 3]] = self.layers.outputs.as_chunks().0;
        let Range { start, end } = FIRST_LOG_SCALES;
        for (k, [logit, mu, tau]) in components.iter().enumerate() {
            let first_tau = start + (end - start) * (k as f32 + 0.5) / components.len() as f32;
            self.mixture.logits[k] = *logit;
            for row in rows(simd) {
                let contrast = anchor.contrast.load(simd, row);
                let mean = mu
                    .load(simd, row)
                    .mul_add(contrast, anchor.mean.load(simd, row));
                self.mixture.means[k].store(simd, row, mean);
                let tau = tau.load(simd, row) + first_tau;
                let tau = tau.max(-MAX_LOG_SCALE).min(MAX_LOG_SCALE);
                let log_scale = tau + anchor.log_contrast.load(simd, row);
                self.mixture.log_scales[k].store(simd, row, log_scale);
            }
        }
    }

    /// Adds the gradient of the summed log score of the block just predicted, and returns that sum.
    pub fn add_gradient(&mut self, weights: &[f32], block: &Block, gradient: &mut [f32]) -> f64 {
        let cells = block.cells.as_ref().expect("a network reads cell centres");
        let by_mixture = &mut self.by_mixture;
        let score = self.mixture.score_cells(block.target(), cells, by_mixture);
        for (k, outputs) in self.layers.outputs.as_chunks_mut().0.iter_mut().enumerate() {
            let by_mu = Column::from_fn(|row| by_mixture.means[k][row] * self.anchor.contrast[row]);
            *outputs = [by_mixture.logits[k], by_mu, by_mixture.log_scales[k]];
        }
        for output in &mut self.layers.outputs {
            output[block.len..].fill(0.0);
        }
        self.layers.backward(weights, gradient);
        score.total(block.len)
    }
}
