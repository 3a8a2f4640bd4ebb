//! The perceptron: residual layers of two matrices each, forwards and backwards on one block of patches.
//!
//! There are no biases. One input is constant, and the residual stream carries it on.

use std::ops::Range;

use mirate_core::Seed;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::optimize::{Damping, Factor};
use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, WIDEST_VECTOR, rows, sigmoid};
use mirate_numerics::{Column, vectorized};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::NetworkShape;
use super::inputs::Inputs;

/// The damping of the curvature. Inputs are far more correlated than units, and so take more of a natural gradient.
const OF_INPUTS: Damping = Damping {
    ridge: 3e-3,
    power: 0.75,
};
const OF_UNITS: Damping = Damping {
    ridge: 1e-2,
    power: 0.5,
};

/// What the backward pass needs of the forward pass.
pub(super) struct Layers {
    pub inputs: Vec<Column>,
    residuals: Vec<Residual>,
    /// The stream after the last residual layer. On the way back it holds the gradient by the stream.
    stream: Vec<Column>,
    /// The outputs. The caller replaces them by the gradient by them before going back.
    pub outputs: Vec<Column>,
}

impl Layers {
    pub fn new(inputs: &Inputs, shape: NetworkShape) -> Self {
        let residual = Residual {
            incoming: Column::zeros(shape.width),
            activations: Column::zeros(shape.width),
            derivatives: Column::zeros(shape.width),
        };
        Self {
            inputs: Column::zeros(inputs.counts().total()),
            residuals: vec![residual; shape.depth],
            stream: Column::zeros(shape.width),
            outputs: Column::zeros(shape.output_count(inputs)),
        }
    }

    /// Computes the outputs of the first `len` rows. The others keep finite values.
    pub fn forward(&mut self, weights: &[f32], len: usize) {
        let len = len.next_multiple_of(WIDEST_VECTOR);
        let layout = self.layout(weights.len());
        let stream = &mut self.stream;
        dense::forward_rows(
            len,
            stream,
            Write::Replace,
            &self.inputs,
            &weights[layout.first],
        );
        let middle = weights[layout.middle].chunks(layout.per_residual);
        for (residual, weights) in self.residuals.iter_mut().zip(middle) {
            residual.forward(weights, len, stream);
        }
        dense::forward_rows(
            len,
            &mut self.outputs,
            Write::Replace,
            stream,
            &weights[layout.last],
        );
    }

    /// Adds the gradient by the weights, given that by the outputs in `outputs`.
    pub fn backward(&mut self, weights: &[f32], gradient: &mut [f32]) {
        let layout = self.layout(weights.len());
        let stream = &mut self.stream;
        dense::add_outer(&mut gradient[layout.last.clone()], stream, &self.outputs);
        dense::backward(stream, Write::Replace, &self.outputs, &weights[layout.last]);
        let middle = weights[layout.middle.clone()].chunks(layout.per_residual);
        let by_middle = gradient[layout.middle].chunks_mut(layout.per_residual);
        let residuals = self.residuals.iter_mut().zip(middle).zip(by_middle);
        for ((residual, weights), gradient) in residuals.rev() {
            residual.backward(weights, gradient, stream);
        }
        dense::add_outer(&mut gradient[layout.first], &self.inputs, stream);
    }

    fn layout(&self, weight_count: usize) -> Layout {
        let width = self.stream.len();
        let middle_start = self.inputs.len() * width;
        let middle_end = weight_count - width * self.outputs.len();
        Layout {
            first: 0..middle_start,
            middle: middle_start..middle_end,
            last: middle_end..weight_count,
            per_residual: 2 * width * width,
        }
    }
}

/// Where W₀, the pairs of A and B, and W_out lie among the weights.
struct Layout {
    first: Range<usize>,
    middle: Range<usize>,
    last: Range<usize>,
    per_residual: usize,
}

/// One step h ← h + silu(h A) B. Its weights are A, then B.
#[derive(Clone)]
struct Residual {
    /// h as it came in.
    incoming: Vec<Column>,
    activations: Vec<Column>,
    derivatives: Vec<Column>,
}

impl Residual {
    fn forward(&mut self, weights: &[f32], len: usize, stream: &mut [Column]) {
        let (a, b) = weights.split_at(weights.len() / 2);
        self.incoming.copy_from_slice(stream);
        dense::forward_rows(len, &mut self.activations, Write::Replace, stream, a);
        let units = self.activations.iter_mut().zip(&mut self.derivatives);
        vectorized!(simd => for (z, derivative) in units {
            silu(simd, len, z, derivative);
        });
        dense::forward_rows(len, stream, Write::Add, &self.activations, b);
    }

    fn backward(&mut self, weights: &[f32], gradient: &mut [f32], by_stream: &mut [Column]) {
        let (a, b) = weights.split_at(weights.len() / 2);
        let (by_a, by_b) = gradient.split_at_mut(a.len());
        dense::add_outer(by_b, &self.activations, by_stream);
        // The activations are not needed again, so the gradient by the units takes their place.
        let by_units = &mut self.activations;
        dense::backward(by_units, Write::Replace, by_stream, b);
        vectorized!(simd => for (by_unit, derivative) in by_units.iter_mut().zip(&self.derivatives) {
            by_unit.multiply(simd, derivative);
        });
        dense::add_outer(by_a, &self.incoming, by_units);
        dense::backward(by_stream, Write::Add, by_units, a);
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

impl NetworkShape {
    /// The rows and columns of W₀, of each A and B, and of W_out.
    pub(super) fn matrices(self, inputs: &Inputs) -> Vec<[usize; 2]> {
        let mut matrices = vec![[inputs.counts().total(), self.width]];
        matrices.extend(vec![[self.width, self.width]; 2 * self.depth]);
        matrices.push([self.width, self.output_count(inputs)]);
        matrices
    }

    pub(super) fn weight_count(self, inputs: &Inputs) -> usize {
        let matrices = self.matrices(inputs);
        matrices.iter().map(|[rows, columns]| rows * columns).sum()
    }

    /// The factors of each matrix, before any gradient is known.
    pub(super) fn flat_curvature(self, inputs: &Inputs) -> Vec<[Factor; 2]> {
        let matrices = self.matrices(inputs).into_iter();
        let mut curvature: Vec<_> = matrices
            .map(|sizes| sizes.map(|size| Factor::new(size, OF_UNITS)))
            .collect();
        curvature[0][0] = Factor::new(inputs.counts().total(), OF_INPUTS);
        curvature
    }

    /// Three for each component, and then one for each candidate.
    pub(super) fn output_count(self, inputs: &Inputs) -> usize {
        3 * self.components + inputs.candidates
    }

    /// Random weights, with which each residual layer adds little and the outputs are near zero.
    pub(super) fn initial_weights(self, inputs: &Inputs, seed: Seed) -> Vec<f32> {
        let mut rng = seed.rng();
        let mut weights = Vec::new();
        let mut add_matrix = |rows: usize, columns: usize, gain: f32| {
            let deviation = gain / (rows as f32).sqrt();
            let normal = (0..rows * columns).map(|_| rng.sample::<f32, _>(StandardNormal));
            weights.extend(normal.map(|normal| deviation * normal));
        };
        add_matrix(inputs.counts().total(), self.width, 1.0);
        for _ in 0..self.depth {
            add_matrix(self.width, self.width, 1.0);
            add_matrix(self.width, self.width, 0.3);
        }
        add_matrix(self.width, self.output_count(inputs), 0.02);
        weights
    }
}
