//! Σᵢ wᵢxᵢxᵢᵀ over blocks of samples.

use std::array;
use std::ops::Range;

use crate::simd::{Simd, SimdBase, SimdFloat, rows, splat};
use crate::triangular::{PANEL, has_32_registers, panel_ends};
use crate::{Column, Matrix, ROWS, ordered_sum, vectorized};

/// A weighted sum of outer products. Each block is summed in `f32`, and blocks in `f64`.
#[derive(Clone, Debug)]
pub struct Gram {
    /// Only the upper triangle is complete.
    upper: Matrix,
}

impl Gram {
    /// An empty sum for samples of `size` variables.
    pub fn new(size: usize) -> Self {
        Self {
            upper: Matrix::zeros(size, size),
        }
    }

    /// Adds a block. Columns of `x` past the size of the sum are ignored.
    pub fn add_block(&mut self, weights: &Column, x: &[Column]) {
        let x = &x[..self.upper.rows()];
        vectorized!(simd => match has_32_registers(simd) {
            true => self.add_tiles::<_, 4>(simd, weights, x),
            false => self.add_tiles::<_, 2>(simd, weights, x),
        });
    }

    /// Adds another sum.
    pub fn merge(&mut self, other: &Self) {
        crate::add_to(self.upper.values_mut(), other.upper.values());
    }

    /// The symmetric sum, divided by `count`.
    pub fn mean(&self, count: usize) -> Matrix {
        let size = self.upper.rows();
        Matrix::from_fn(size, size, |i, j| {
            self.upper[(i.min(j), i.max(j))] / count as f64
        })
    }

    #[inline(always)]
    fn add_tiles<S: Simd, const WIDTH: usize>(&mut self, simd: S, weights: &Column, x: &[Column]) {
        let mut weighted = [Column::ZERO; PANEL];
        for end in panel_ends(x.len()) {
            let start = end.saturating_sub(PANEL);
            for (product, column) in weighted.iter_mut().zip(&x[start..end]) {
                for row in rows(simd) {
                    product.store(simd, row, column.load(simd, row) * weights.load(simd, row));
                }
            }
            let (tiles, rest) = x[..end].as_chunks::<WIDTH>();
            for (index, tile) in tiles.iter().enumerate() {
                self.add_tile(simd, &weighted, start..end, tile, index * WIDTH);
            }
            for (index, column) in rest.iter().enumerate() {
                let first = end - rest.len() + index;
                let tile = array::from_ref(column);
                self.add_tile(simd, &weighted, start..end, tile, first);
            }
        }
    }

    /// Adds the products of the `weighted` columns, numbered `panel`, with `x`, numbered from `first`.
    #[inline(always)]
    fn add_tile<S: Simd, const WIDTH: usize>(
        &mut self,
        simd: S,
        weighted: &[Column; PANEL],
        panel: Range<usize>,
        x: &[Column; WIDTH],
        first: usize,
    ) {
        let mut tile = [[splat(simd, 0.0); WIDTH]; PANEL];
        for row in rows(simd) {
            for (j, column) in x.iter().enumerate() {
                let vector = column.load(simd, row);
                for (sums, other) in tile.iter_mut().zip(weighted) {
                    sums[j] = vector.mul_add(other.load(simd, row), sums[j]);
                }
            }
        }
        for (i, sums) in panel.zip(tile) {
            let totals = &mut self.upper.column_mut(i)[first..first + WIDTH];
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total += f64::from(sum.reduce_sum());
            }
        }
    }
}

/// The mean of xxᵀ over full blocks.
pub fn second_moments(blocks: &[Vec<Column>]) -> Matrix {
    let size = blocks[0].len();
    let add = |gram: &mut Gram, block: &Vec<Column>| gram.add_block(&Column::filled(1.0), block);
    let sum = ordered_sum(blocks, || Gram::new(size), add, Gram::merge);
    sum.mean(blocks.len() * ROWS)
}
