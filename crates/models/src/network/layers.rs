//! The perceptron: residual SiLU layers, forwards and backwards on one block.
//!
//! There are no biases. One input is constant, and the residual stream carries it on.

use mirate_core::Seed;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::simd::{Simd, SimdFloat, rows, sigmoid};
use mirate_numerics::{Column, vectorized};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::NetworkShape;

impl NetworkShape {
    /// The rows and columns of each weight matrix, in the order they are stored.
    pub(super) fn matrices(self, inputs: usize) -> impl Iterator<Item = (usize, usize)> {
        let hidden = std::iter::repeat_n((self.width, self.width), self.depth - 1);
        [(inputs, self.width)].into_iter().chain(hidden).chain([(self.width, 3 * self.components)])
    }

    /// Random weights that keep the size of the signal through any depth, and outputs near zero.
    pub(super) fn initial_weights(self, inputs: usize, seed: Seed) -> Vec<f32> {
        let (mut rng, mut weights) = (seed.rng(), Vec::new());
        for (layer, (rows, columns)) in self.matrices(inputs).enumerate() {
            let gain = match layer {
                0 => 1.0,
                _ if layer == self.depth => 0.02,
                _ => (2.0 / self.depth as f32).sqrt().min(0.7),
            };
            weights.extend((0..rows * columns).map(|_| gain / (rows as f32).sqrt() * rng.sample::<f32, _>(StandardNormal)));
        }
        weights
    }
}

/// What the backward pass needs of the forward pass.
pub(super) struct Layers {
    /// The inputs, then the state after each hidden layer.
    states: Vec<Vec<Column>>,
    /// The derivative of each hidden layer's activation.
    gains: Vec<Vec<Column>>,
    /// The outputs. The caller replaces them by their slopes before going back.
    pub outputs: Vec<Column>,
}

impl Layers {
    pub fn new(inputs: usize, shape: NetworkShape) -> Self {
        Self {
            states: shape.matrices(inputs).map(|(rows, _)| Column::zeros(rows)).collect(),
            gains: (0..shape.depth).map(|_| Column::zeros(shape.width)).collect(),
            outputs: Column::zeros(3 * shape.components),
        }
    }

    pub fn inputs(&mut self) -> &mut [Column] {
        &mut self.states[0]
    }

    pub fn forward(&mut self, mut weights: &[f32]) {
        for (layer, gains) in self.gains.iter_mut().enumerate() {
            let (before, after) = self.states.split_at_mut(layer + 1);
            let (input, output) = (&before[layer], &mut after[0]);
            let (matrix, rest) = weights.split_at(input.len() * output.len());
            dense::forward(gains, Write::Replace, input, matrix);
            vectorized!(simd => for (unit, (gain, output)) in gains.iter_mut().zip(output).enumerate() {
                activate(simd, gain, if layer == 0 { &Column::ZERO } else { &input[unit] }, output);
            });
            weights = rest;
        }
        dense::forward(&mut self.outputs, Write::Replace, &self.states[self.gains.len()], weights);
    }

    /// Adds the gradient by the weights, given the slopes in `outputs`.
    pub fn backward(&mut self, weights: &[f32], gradient: &mut [f32]) {
        let (states, last) = self.states.split_at_mut(self.gains.len());
        // The last state is not needed again, so it carries the slope of the residual stream.
        let stream = &mut last[0];
        let mut start = weights.len() - stream.len() * self.outputs.len();
        dense::add_outer(&mut gradient[start..], stream, &self.outputs);
        dense::backward(stream, Write::Replace, &self.outputs, &weights[start..]);
        for (layer, (input, slopes)) in states.iter().zip(&mut self.gains).enumerate().rev() {
            vectorized!(simd => for (slope, stream) in slopes.iter_mut().zip(stream.iter()) {
                for row in rows(simd) {
                    slope.store(simd, row, slope.load(simd, row) * stream.load(simd, row));
                }
            });
            let matrix = start - input.len() * slopes.len()..start;
            start = matrix.start;
            dense::add_outer(&mut gradient[matrix.clone()], input, slopes);
            if layer > 0 {
                dense::backward(stream, Write::Add, slopes, &weights[matrix]);
            }
        }
    }
}

/// output = skip + silu(z), and z gives way to silu′(z).
#[inline(always)]
fn activate<S: Simd>(simd: S, z: &mut Column, skip: &Column, output: &mut Column) {
    for row in rows(simd) {
        let gate = sigmoid(simd, z.load(simd, row));
        let silu = z.load(simd, row) * gate;
        output.store(simd, row, silu + skip.load(simd, row));
        z.store(simd, row, (-silu).mul_add(gate, silu + gate));
    }
}
