//! From a run of pixels in an image to rows of a block.

use std::ops::Range;

use mirate_core::{Block, BlockCells, Extent, MISSING, Offset, Plane, Reading, Stencil};

/// Copies patches into blocks.
///
/// A neighbour that is missing or outside the image takes the value of the closest neighbour that
/// is there, or the collection's mean if none is. Only earlier pixels are ever used.
#[derive(Debug)]
pub struct Gatherer {
    stencil: Stencil,
    extent: Extent,
    /// The working values around the run, row by row.
    window: Vec<f32>,
    /// For each neighbour, all neighbours by their distance from it. Built when first needed.
    substitutes: Vec<Vec<usize>>,
}

impl Gatherer {
    /// A gatherer for blocks of the given stencil.
    pub fn new(stencil: &Stencil) -> Self {
        Self {
            stencil: stencil.clone(),
            extent: stencil.extent(),
            window: Vec::new(),
            substitutes: Vec::new(),
        }
    }

    /// Appends the patches whose targets are `columns` of `row`. The block must have room, and
    /// the targets must be present.
    pub fn append(&mut self, plane: &Plane, row: usize, columns: Range<usize>, block: &mut Block) {
        let Extent { up, left, right } = self.extent;
        let first = block.len;
        let count = columns.len();
        let span = left + count + right;
        let is_clipped = self.read_window(plane, row, &columns, block.reading());
        for (column, &(down, across)) in block.pixels.iter_mut().zip(self.stencil.offsets()) {
            let start = (up as i32 + down) as usize * span + (left as i32 + across) as usize;
            match count {
                1 => column[first] = self.window[start],
                _ => {
                    column[first..first + count].copy_from_slice(&self.window[start..start + count])
                }
            }
        }
        block.len += count;
        if let Some(cells) = &mut block.cells {
            describe_cells(plane, row, columns.clone(), cells, first);
        }
        let has_holes = plane.has_holes && self.window.iter().any(|value| value.is_nan());
        if !is_clipped && !has_holes {
            return;
        }
        for (patch, column) in (first..).zip(columns) {
            let is_at_border = row < up || column < left || column + right >= plane.width;
            if has_holes || is_at_border {
                self.fill_in(block, patch);
            }
        }
    }

    /// Reads the values around a run, with NaN outside the plane. Returns whether any are outside.
    fn read_window(
        &mut self,
        plane: &Plane,
        row: usize,
        columns: &Range<usize>,
        reading: Reading,
    ) -> bool {
        let Extent { up, left, right } = self.extent;
        let span = left + columns.len() + right;
        let inside = columns.start.saturating_sub(left)..(columns.end + right).min(plane.width);
        let indent = inside.start + left - columns.start;
        let is_clipped = row < up || inside.len() < span;
        self.window.resize((up + 1) * span, 0.0);
        if is_clipped {
            self.window.fill(f32::NAN);
        }
        let lines_upwards = self.window.chunks_exact_mut(span).rev();
        for (line, row) in lines_upwards.zip((0..=row).rev()) {
            plane.read(
                reading,
                row,
                inside.start,
                &mut line[indent..][..inside.len()],
            );
        }
        is_clipped
    }

    fn fill_in(&mut self, block: &mut Block, patch: usize) {
        if self.substitutes.is_empty() {
            let neighbours = self.stencil.neighbours();
            self.substitutes = neighbours
                .iter()
                .map(|&from| by_distance(neighbours, from))
                .collect();
        }
        let values = &mut self.window;
        values.clear();
        values.extend(block.neighbours().iter().map(|column| column[patch]));
        for (column, substitutes) in block.pixels.iter_mut().zip(&self.substitutes) {
            if column[patch].is_nan() {
                let mut candidates = substitutes.iter().map(|&other| values[other]);
                column[patch] = candidates.find(|value| !value.is_nan()).unwrap_or(0.0);
            }
        }
    }
}

/// The numbers of all `neighbours`, with those closest to `from` first.
fn by_distance(neighbours: &[Offset], from: Offset) -> Vec<usize> {
    let squared_distance = |(row, column): Offset| (row - from.0).pow(2) + (column - from.1).pow(2);
    let mut order: Vec<usize> = (0..neighbours.len()).collect();
    order.sort_by_key(|&number| squared_distance(neighbours[number]));
    order
}

/// Writes the cells of a run of targets, and of the pixel before each, from the row `first` of a block.
fn describe_cells(
    plane: &Plane,
    row: usize,
    columns: Range<usize>,
    cells: &mut BlockCells,
    first: usize,
) {
    let highest = (plane.cells.len() - 1) as u16;
    let width = |level: u16| plane.cells[usize::from(level)].width();
    let end = |level: u16| f32::from(i8::from(level == highest) - i8::from(level == 0));

    let left = columns
        .start
        .checked_sub(1)
        .map(|column| plane.row(row)[column]);
    let above = row.checked_sub(1).map(|row| plane.row(row)[columns.start]);
    let mut before = [left, above].into_iter().flatten();
    let previous = before
        .find(|&level| level != MISSING)
        .unwrap_or(highest / 2);
    let mut previous_width = width(previous);
    let mut previous_end = end(previous);
    for (patch, &level) in (first..).zip(&plane.row(row)[columns]) {
        cells.previous_width[patch] = previous_width;
        cells.previous_end[patch] = previous_end;
        previous_width = width(level);
        previous_end = end(level);
        cells.width[patch] = previous_width;
        cells.end[patch] = previous_end;
    }
}
