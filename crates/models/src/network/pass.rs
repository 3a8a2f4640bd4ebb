//! One block through the whole network: inputs, layers and the mixture, and the way back.

use std::ops::Range;

use mirate_core::{Block, Mixture, NO_LEVEL};
use mirate_numerics::simd::{Select, Simd, SimdBase, SimdFloat, rows, splat};
use mirate_numerics::{Column, vectorized};

use super::NetworkShape;
use super::anchor::Anchor;
use super::inputs::Inputs;
use super::layers::Layers;
use super::summary::GREY_CANDIDATES;

/// The components' τ when all outputs are zero, spread so that they part ways.
const FIRST_LOG_SCALES: Range<f32> = -2.0..-0.5;

/// Beyond this |τ|, a stray prediction would cost thousands of bits.
const MAX_LOG_SCALE: f32 = 8.0;

/// A copy's logit when its output is zero, and when there is nothing to copy.
const FIRST_COPY_LOGIT: f32 = -5.0;
const NEVER: f32 = -1e4;

pub(super) struct Pass<'a> {
    inputs: &'a Inputs,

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

            layers: Layers::new(inputs, shape),
            anchor: Anchor::ZERO,
            mixture: Mixture::with_copies(shape.components, inputs.candidates),
            by_mixture: Mixture::with_copies(shape.components, inputs.candidates),
        }
    }

    pub fn predict(&mut self, weights: &[f32], block: &Block) -> &Mixture {
        let x = &mut self.layers.inputs;
        vectorized!(simd => self.inputs.fill(simd, block, &mut self.anchor, x));
        self.layers.forward(weights, block.len);
        vectorized!(simd => {
            self.fill_mixture(simd);
            self.fill_copies(simd, block.candidates());
        });
        &self.mixture
    }

    #[inline(always)]
    fn fill_copies<S: Simd>(&mut self, simd: S, candidates: &[Column]) {
        let outputs = &self.layers.outputs[3 * self.mixture.logits.len()..];
        let head_starts = [0.0; GREY_CANDIDATES]
            .iter()
            .chain(&self.inputs.head_starts);
        let offers = outputs.iter().zip(head_starts).zip(candidates);
        for (logit, ((output, head_start), level)) in self.mixture.copies.iter_mut().zip(offers) {
            for row in rows(simd) {
                let is_absent = level.load(simd, row).simd_eq(NO_LEVEL);
                let offered = output.load(simd, row) + (FIRST_COPY_LOGIT + head_start);
                logit.store(simd, row, is_absent.select(splat(simd, NEVER), offered));
            }
        }
    }

    /// Turns each component's three outputs into its logit, mean and log scale.
    #[inline(always)]
    fn fill_mixture<S: Simd>(&mut self, simd: S) {
        let anchor = &self.anchor;
        let components: &[[Column; 3]] = self.layers.outputs[..3 * self.mixture.logits.len()]
            .as_chunks()
            .0;
        let Range { start, end } = FIRST_LOG_SCALES;
        for (k, [logit, mu, tau]) in components.iter().enumerate() {
            let first_tau = start + (end - start) * (k as f32 + 0.5) / components.len() as f32;
            self.mixture.logits[k] = *logit;
            for row in rows(simd) {
                let scale = anchor.scale.load(simd, row);
                let mean = mu
                    .load(simd, row)
                    .mul_add(scale, anchor.mean.load(simd, row));
                self.mixture.means[k].store(simd, row, mean);
                let tau = tau.load(simd, row) + first_tau;
                let tau = tau.max(-MAX_LOG_SCALE).min(MAX_LOG_SCALE);
                let log_scale = tau + anchor.log_scale.load(simd, row);
                self.mixture.log_scales[k].store(simd, row, log_scale);
            }
        }
    }

    /// Adds the gradient of the summed log score of the block just predicted, and returns that sum.
    pub fn add_gradient(&mut self, weights: &[f32], block: &Block, gradient: &mut [f32]) -> f64 {
        let by_mixture = &mut self.by_mixture;
        let score = self.mixture.score_cells(block, by_mixture);
        let (of_components, of_copies) = self
            .layers
            .outputs
            .split_at_mut(3 * by_mixture.logits.len());
        of_copies.copy_from_slice(&by_mixture.copies);
        for (k, outputs) in of_components.as_chunks_mut().0.iter_mut().enumerate() {
            let by_mu = Column::from_fn(|row| by_mixture.means[k][row] * self.anchor.scale[row]);
            *outputs = [by_mixture.logits[k], by_mu, by_mixture.log_scales[k]];
        }
        for output in &mut self.layers.outputs {
            output[block.len..].fill(0.0);
        }
        self.layers.backward(weights, gradient);
        score.total(block.len)
    }
}
