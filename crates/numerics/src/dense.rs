//! Dense `f32` products, by faer: the forward and backward steps of a linear layer.
//!
//! Weights are column-major, with a row for each input and a column for each output.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::column::STRIDE;
use crate::{Column, ROWS};

/// Whether a product overwrites its destination or adds to it.
#[derive(Clone, Copy, Debug)]
pub enum Write {
    /// Overwrite.
    Replace,
    /// Add.
    Add,
}

/// `output` = `input` · `weights`.
pub fn forward(output: &mut [Column], write: Write, input: &[Column], weights: &[f32]) {
    forward_rows(ROWS, output, write, input, weights);
}

/// [`forward`] for the first `rows` alone.
pub fn forward_rows(
    rows: usize,
    output: &mut [Column],
    write: Write,
    input: &[Column],
    weights: &[f32],
) {
    let weights = MatRef::from_column_major_slice(weights, input.len(), output.len());
    let output = view_mut(output).subrows_mut(0, rows);
    product(output, write, view(input).subrows(0, rows), weights);
}

/// `input` = `output` · `weights`ᵀ, which carries a gradient back through [`forward`].
pub fn backward(input: &mut [Column], write: Write, output: &[Column], weights: &[f32]) {
    let weights = MatRef::from_column_major_slice(weights, input.len(), output.len());
    product(view_mut(input), write, view(output), weights.transpose());
}

/// Adds `input`ᵀ · `output` to `weights`: the gradient of the weights, given that of the output.
pub fn add_outer(weights: &mut [f32], input: &[Column], output: &[Column]) {
    let weights = MatMut::from_column_major_slice_mut(weights, input.len(), output.len());
    product(weights, Write::Add, view(input).transpose(), view(output));
}

pub(crate) fn product(result: MatMut<f32>, write: Write, left: MatRef<f32>, right: MatRef<f32>) {
    let accumulate = match write {
        Write::Replace => Accum::Replace,
        Write::Add => Accum::Add,
    };
    matmul(result, accumulate, left, right, 1.0, Par::Seq);
}

fn view(columns: &[Column]) -> MatRef<'_, f32> {
    let values = bytemuck::cast_slice(columns);
    MatRef::from_column_major_slice_with_stride(values, ROWS, columns.len(), STRIDE)
}

fn view_mut(columns: &mut [Column]) -> MatMut<'_, f32> {
    let count = columns.len();
    let values = bytemuck::cast_slice_mut(columns);
    MatMut::from_column_major_slice_with_stride_mut(values, ROWS, count, STRIDE)
}
