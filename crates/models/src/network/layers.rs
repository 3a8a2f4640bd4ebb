//! The perceptron: residual blocks of two layers, forwards and backwards on one block of patches.
//!
//! There are no biases. One input is constant, and the residual stream carries it on.

use mirate_core::Seed;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, rows, sigmoid};
use mirate_numerics::{Column, vectorized};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::NetworkShape;

/// The lanes of AVX-512.
const WIDEST_VECTOR: usize = 16;

impl NetworkShape {
    /// The number of weights: those of the first matrix, of each residual block, and of the last.
    pub(super) fn weight_count(self, inputs: usize) -> usize {
        self.width * (inputs + 2 * self.depth * self.width + 3 * self.components)
    }

    /// Random weights, with which each block adds little and the outputs are near zero.
    pub(super) fn initial_weights(self, inputs: usize, seed: Seed) -> Vec<f32> {
        let (mut rng, mut weights, width) = (seed.rng(), Vec::new(), self.width);
        let blocks =
            std::iter::repeat_n([(width, width, 1.0), (width, width, 0.3)], self.depth).flatten();
        for (rows, columns, gain) in [(inputs, width, 1.0)].into_iter().chain(blocks).chain([(
            width,
            3 * self.components,
            0.02,
        )]) {
            weights.extend(
                (0..rows * columns)
                    .map(|_| gain / (rows as f32).sqrt() * rng.sample::<f32, _>(StandardNormal)),
            );
        }
        weights
    }
}

/// What the backward pass needs of the forward pass.
pub(super) struct Layers {
    pub inputs: Vec<Column>,
    residuals: Vec<Residual>,
    /// The stream after the last block. On the way back it holds the stream's slope.
    stream: Vec<Column>,
    /// The outputs. The caller replaces them by their slopes before going back.
    pub outputs: Vec<Column>,
}

#[derive(Clone)]
struct Residual {
    /// The stream as it came in.
    before: Vec<Column>,
    activations: Vec<Column>,
    derivatives: Vec<Column>,
}

impl Layers {
    pub fn new(inputs: usize, shape: NetworkShape) -> Self {
        let units = || Column::zeros(shape.width);
        Self {
            inputs: Column::zeros(inputs),
            residuals: vec![
                Residual {
                    before: units(),
                    activations: units(),
                    derivatives: units()
                };
                shape.depth
            ],
            stream: units(),
            outputs: Column::zeros(3 * shape.components),
        }
    }

    /// Computes the outputs of the first `len` rows. The others keep finite values.
    pub fn forward(&mut self, weights: &[f32], len: usize) {
        let len = len.next_multiple_of(WIDEST_VECTOR);
        let (square, [first, middle, last]) = (self.stream.len().pow(2), self.parts(weights.len()));
        dense::forward_rows(
            len,
            &mut self.stream,
            Write::Replace,
            &self.inputs,
            &weights[first],
        );
        for (residual, weights) in self
            .residuals
            .iter_mut()
            .zip(weights[middle].chunks(2 * square))
        {
            residual.before.copy_from_slice(&self.stream);
            dense::forward_rows(
                len,
                &mut residual.activations,
                Write::Replace,
                &self.stream,
                &weights[..square],
            );
            vectorized!(simd => for (z, derivative) in residual.activations.iter_mut().zip(&mut residual.derivatives) {
                silu(simd, len, z, derivative);
            });
            dense::forward_rows(
                len,
                &mut self.stream,
                Write::Add,
                &residual.activations,
                &weights[square..],
            );
        }
        dense::forward_rows(
            len,
            &mut self.outputs,
            Write::Replace,
            &self.stream,
            &weights[last],
        );
    }

    /// Adds the gradient by the weights, given the slopes in `outputs`.
    pub fn backward(&mut self, weights: &[f32], gradient: &mut [f32]) {
        let (square, [first, middle, last]) = (self.stream.len().pow(2), self.parts(weights.len()));
        dense::add_outer(&mut gradient[last.clone()], &self.stream, &self.outputs);
        dense::backward(
            &mut self.stream,
            Write::Replace,
            &self.outputs,
            &weights[last],
        );
        let matrices = weights[middle.clone()]
            .chunks(2 * square)
            .zip(gradient[middle].chunks_mut(2 * square));
        for (
            Residual {
                before,
                activations,
                derivatives,
            },
            (weights, gradient),
        ) in self.residuals.iter_mut().zip(matrices).rev()
        {
            dense::add_outer(&mut gradient[square..], activations, &self.stream);
            // The activations are not needed again, so they give way to their slopes.
            let slopes = activations;
            dense::backward(slopes, Write::Replace, &self.stream, &weights[square..]);
            vectorized!(simd => for (slope, derivative) in slopes.iter_mut().zip(derivatives.iter()) {
                for row in rows(simd) {
                    slope.store(simd, row, slope.load(simd, row) * derivative.load(simd, row));
                }
            });
            dense::add_outer(&mut gradient[..square], before, slopes);
            dense::backward(&mut self.stream, Write::Add, slopes, &weights[..square]);
        }
        dense::add_outer(&mut gradient[first], &self.inputs, &self.stream);
    }

    /// Where the first matrix, the residual blocks and the last matrix lie among `count` weights.
    fn parts(&self, count: usize) -> [std::ops::Range<usize>; 3] {
        let (start, end) = (
            self.inputs.len() * self.stream.len(),
            count - self.stream.len() * self.outputs.len(),
        );
        [0..start, start..end, end..count]
    }
}

/// Replaces z by z σ(z), and writes its derivative.
#[inline(always)]
fn silu<S: Simd>(simd: S, len: usize, z: &mut Column, derivative: &mut Column) {
    for row in rows(simd).take(len / S::f32s::LEN) {
        let gate = sigmoid(simd, z.load(simd, row));
        let silu = z.load(simd, row) * gate;
        z.store(simd, row, silu);
        derivative.store(simd, row, (-silu).mul_add(gate, silu + gate));
    }
}
