//! z = Wx for a lower-triangular W and a block of samples x.
//!
//! At these sizes a general library spends up to half of its time on the zeros of W, and ‖z‖² can
//! be had without ever storing z.

use crate::simd::{Simd, SimdBase, SimdFloat, splat};
use crate::{Column, Matrix, ROWS, vectorized};

/// Rows of W that are applied together.
pub(crate) const PANEL: usize = 4;

/// A lower-triangular matrix, packed to multiply blocks of samples.
#[derive(Clone, Debug)]
pub struct Triangular {
    /// For each panel, the columns of its rows up to the diagonal.
    panels: Vec<Vec<[f32; PANEL]>>,
}

impl Triangular {
    /// Packs the lower triangle of `matrix`.
    pub fn new(matrix: &Matrix) -> Self {
        let panels = panel_ends(matrix.rows()).map(|end| pack_panel(matrix, end));
        Self {
            panels: panels.collect(),
        }
    }

    /// Replaces each sample x by Wx.
    pub fn apply(&self, x: &mut [Column]) {
        vectorized!(simd => match has_32_registers(simd) {
            true => self.apply_tiles::<_, 4>(simd, x),
            false => self.apply_tiles::<_, 2>(simd, x),
        });
    }

    /// ‖Wx‖² of each sample.
    pub fn squared_norms(&self, x: &[Column]) -> Column {
        vectorized!(simd => match has_32_registers(simd) {
            true => self.norm_tiles::<_, 4>(simd, x),
            false => self.norm_tiles::<_, 2>(simd, x),
        })
    }

    #[inline(always)]
    fn apply_tiles<S: Simd, const VECTORS: usize>(&self, simd: S, x: &mut [Column]) {
        let lanes = S::f32s::LEN;
        for first in tile_starts::<S, VECTORS>() {
            // Last panel first: no panel reads a column that a later one writes.
            for panel in self.panels.iter().rev() {
                let tile = multiply::<S, VECTORS>(simd, panel, x, first);
                let columns = x[..panel.len()].iter_mut().rev();
                for (column, vectors) in columns.zip(tile.iter().rev()) {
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
        for first in tile_starts::<S, VECTORS>() {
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

/// The end of each panel of `size` rows. The short panel comes first, where rows are cheapest.
pub(crate) fn panel_ends(size: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..size.div_ceil(PANEL))
        .rev()
        .map(move |later| size - later * PANEL)
}

/// The rows of `matrix` just before row `end`, by column. A short panel starts with rows of zeros.
fn pack_panel(matrix: &Matrix, end: usize) -> Vec<[f32; PANEL]> {
    let mut panel = vec![[0.0; PANEL]; end];
    for row in end.saturating_sub(PANEL)..end {
        for column in 0..=row {
            panel[column][row + PANEL - end] = matrix[(row, column)] as f32;
        }
    }
    panel
}

/// The first row of each group of `VECTORS` vectors in a column.
#[inline(always)]
fn tile_starts<S: Simd, const VECTORS: usize>() -> impl Iterator<Item = usize> {
    (0..ROWS / (VECTORS * S::f32s::LEN)).map(|tile| tile * VECTORS * S::f32s::LEN)
}

/// Whether there are 32 vector registers to fill, as with AVX-512.
#[inline(always)]
pub(crate) fn has_32_registers<S: Simd>(_: S) -> bool {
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
