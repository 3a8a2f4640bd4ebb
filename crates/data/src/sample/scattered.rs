//! Gathering dithered patches that each lie somewhere else, as the paper's do.
//!
//! A [`Gatherer`](super::Gatherer) works along runs of targets, which here are one pixel long. This
//! works across patches, and has the next ones fetched from memory meanwhile.

use mirate_core::{Block, Cell, Dither, Lag, Plane};
use mirate_numerics::{ROWS, vectorized};
use prefetch_index::prefetch_index;

/// Patches that are gathered side by side.
const GROUP: usize = 16;

/// A pixel whose neighbours are all present.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub plane: &'a Plane,
    pub row: usize,
    pub column: usize,
}

/// One row of one patch.
#[derive(Clone, Copy, Default)]
struct Line<'a> {
    /// The levels, from the row's first column in the stencil on.
    levels: &'a [u16],
    cells: &'a [Cell],
}

/// Fills a block, whose stencil has no earlier planes, with [`ROWS`] patches.
pub(super) fn gather(targets: &[Target], block: &mut Block) {
    let lags = block.stencil.lags();
    let groups = targets.as_chunks::<GROUP>().0;
    vectorized!(_simd => for (number, group) in groups.iter().enumerate() {
        let mut columns = block.pixels.iter_mut().map(|column| &mut column.as_chunks_mut().0[number]);
        for of_row in lags.chunk_by(|a, b| a.0 == b.0 && a.1 < b.1) {
            prefetch(&groups[(number + 1) % groups.len()], of_row);
            gather_row(group, of_row, &mut columns);
        }
    });
    block.len = ROWS;
}

/// `lags` lie in one row, from left to right.
#[inline(always)]
fn gather_row<'a>(
    group: &[Target; GROUP],
    lags: &[Lag],
    columns: &mut impl Iterator<Item = &'a mut [f32; GROUP]>,
) {
    let (down, first) = lags[0];
    let mut lines = [Line::default(); GROUP];
    let mut dithers = [Dither::default(); GROUP];
    for (lane, target) in group.iter().enumerate() {
        let plane = target.plane;
        lines[lane] = Line {
            levels: &plane.levels[target.index_of((down, first))..],
            cells: &plane.cells,
        };
        let row = target.row.wrapping_add_signed(down as isize);
        dithers[lane] = Dither::at(plane.dither, row, target.column);
    }
    for (&(_, across), values) in lags.iter().zip(columns) {
        let step = (across - first) as usize;
        let mut cells = [Cell::default(); GROUP];
        for (cell, line) in cells.iter_mut().zip(&lines) {
            *cell = line.cells[usize::from(line.levels[step])];
        }
        for lane in 0..GROUP {
            values[lane] = cells[lane].at(dithers[lane].fraction(across));
        }
    }
}

#[inline(always)]
fn prefetch(group: &[Target], lags: &[Lag]) {
    for target in group {
        for lag in [lags[0], lags[lags.len() - 1]] {
            prefetch_index(&*target.plane.levels, target.index_of(lag));
        }
    }
}

impl Target<'_> {
    /// The number of a neighbour in raster order.
    #[inline(always)]
    fn index_of(self, (down, across): Lag) -> usize {
        let row = self.row.wrapping_add_signed(down as isize);
        row * self.plane.width + self.column.wrapping_add_signed(across as isize)
    }
}
