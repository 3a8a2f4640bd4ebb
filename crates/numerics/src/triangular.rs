//! z = Wx for a lower-triangular W and a block of samples x.
//!
//! At these sizes a general library spends up to half of its time on the zeros of W, and ‖z‖² can
//! be had without ever storing z.

use std::array;

use crate::simd::{Simd, SimdBase, SimdFloat, splat};
use crate::{Column, Matrix, ROWS, vectorized};

/// Rows of W that are applied together.
pub(crate) const PANEL: usize = 4;

/// The end of each panel of `size` rows. The short panel comes first, where rows are cheapest.
pub(crate) fn panel_ends(size: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..size.div_ceil(PANEL))
        .rev()
        .map(move |later| size - later * PANEL)
}

/// A lower-triangular matrix, packed to multiply blocks of samples.
#[derive(Clone, Debug)]
pub struct Triangular {
    /// For each panel, the columns of its rows up to the diagonal.
    panels: Vec<Vec<[f32; PANEL]>>,
}

impl Triangular {
    /// Packs the lower triangle of `matrix`.
    pub fn new(matrix: &Matrix) -> Self {
        let entry = |row: Option<usize>, column| match row {
            Some(row) if column <= row => matrix[(row, column)] as f32,
            _ => 0.0,
        };
        let panel = |end: usize| {
            (0..end)
                .map(|column| array::from_fn(|i| entry((end + i).checked_sub(PANEL), column)))
                .collect()
        };
        Self {
            panels: panel_ends(matrix.rows()).map(panel).collect(),
        }
    }

    /// Replaces each sample x by Wx.
    pub fn apply(&self, x: &mut [Column]) {
        vectorized!(simd => match wide(simd) {
            true => self.apply_tiles::<_, 4>(simd, x),
            false => self.apply_tiles::<_, 2>(simd, x),
        });
    }

    /// ‖Wx‖² of each sample.
    pub fn squared_norms(&self, x: &[Column]) -> Column {
        vectorized!(simd => match wide(simd) {
            true => self.norm_tiles::<_, 4>(simd, x),
            false => self.norm_tiles::<_, 2>(simd, x),
        })
    }

    #[inline(always)]
    fn apply_tiles<S: Simd, const VECTORS: usize>(&self, simd: S, x: &mut [Column]) {
        let lanes = S::f32s::LEN;
        for first in (0..ROWS / (VECTORS * lanes)).map(|tile| tile * VECTORS * lanes) {
            // Last panel first: no panel reads a column that a later one writes.
            for panel in self.panels.iter().rev() {
                let tile = multiply::<S, VECTORS>(simd, panel, x, first);
                for (column, vectors) in x[..panel.len()].iter_mut().rev().zip(tile.iter().rev()) {
                    for (i, &vector) in vectors.iter().enumerate() {
                        column.store(simd, first + i * lanes, vector);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn norm_tiles<S: Simd, const VECTORS: usize>(&self, simd: S, x: &[Column]) -> Column {
        let lanes = S::f32s::LEN;
        let mut norms = Column::ZERO;
        for first in (0..ROWS / (VECTORS * lanes)).map(|tile| tile * VECTORS * lanes) {
            for panel in &self.panels {
                let [a, b, c, d] = multiply::<S, VECTORS>(simd, panel, x, first);
                for i in 0..VECTORS {
                    let squares = a[i].mul_add(a[i], b[i] * b[i]) + c[i].mul_add(c[i], d[i] * d[i]);
                    norms.add(simd, first + i * lanes, squares);
                }
            }
        }
        norms
    }
}

/// Whether there are 32 vector registers to fill, as with AVX-512.
#[inline(always)]
pub(crate) fn wide<S: Simd>(_: S) -> bool {
    S::f32s::LEN == 16
}

/// One panel times the `VECTORS` vectors of samples that start at row `first`.
#[inline(always)]
fn multiply<S: Simd, const VECTORS: usize>(
    simd: S,
    panel: &[[f32; PANEL]],
    x: &[Column],
    first: usize,
) -> [[S::f32s; VECTORS]; PANEL] {
    let mut tile = [[splat(simd, 0.0); VECTORS]; PANEL];
    for (weights, column) in panel.iter().zip(x) {
        for i in 0..VECTORS {
            let vector = column.load(simd, first + i * S::f32s::LEN);
            for (sums, &weight) in tile.iter_mut().zip(weights) {
                sums[i] = vector.mul_add(weight, sums[i]);
            }
        }
    }
    tile
}
