//! From a run of pixels in an image to rows of a block.

use std::ops::Range;

use mirate_core::{Block, BlockCells, Extent, MISSING, Plane, Stencil};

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
    pub fn append(&mut self, image: &Plane, row: usize, columns: Range<usize>, block: &mut Block) {
        let Extent { up, left, right } = self.extent;
        let (first, count, span) = (block.len, columns.len(), columns.len() + left + right);
        let inside = columns.start.saturating_sub(left)..(columns.end + right).min(image.width);
        let (indent, clipped) = (
            inside.start + left - columns.start,
            row < up || inside.len() < span,
        );
        self.window.resize((up + 1) * span, 0.0);
        if clipped {
            self.window.fill(f32::NAN);
        }
        for (values, source) in self
            .window
            .chunks_exact_mut(span)
            .rev()
            .zip((0..=row).rev())
        {
            image.read(
                block.reading(),
                source,
                inside.start,
                &mut values[indent..][..inside.len()],
            );
        }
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
            describe_cells(image, row, columns.clone(), cells, first);
        }
        if clipped || (image.has_holes && self.window.iter().any(|value| value.is_nan())) {
            for (patch, column) in (first..).zip(columns) {
                if image.has_holes || row < up || column < left || column + right >= image.width {
                    self.fill_in(block, patch);
                }
            }
        }
    }

    fn fill_in(&mut self, block: &mut Block, patch: usize) {
        let neighbours = self.stencil.neighbours();
        if self.substitutes.is_empty() {
            let by_distance = |&(row, column): &(i32, i32)| {
                let mut order: Vec<usize> = (0..neighbours.len()).collect();
                order.sort_by_key(|&k| {
                    (neighbours[k].0 - row).pow(2) + (neighbours[k].1 - column).pow(2)
                });
                order
            };
            self.substitutes = neighbours.iter().map(by_distance).collect();
        }
        self.window.clear();
        self.window
            .extend(block.neighbours().iter().map(|column| column[patch]));
        for ((column, order), value) in block
            .pixels
            .iter_mut()
            .zip(&self.substitutes)
            .zip(&self.window)
        {
            if value.is_nan() {
                column[patch] = order
                    .iter()
                    .map(|&k| self.window[k])
                    .find(|value| !value.is_nan())
                    .unwrap_or(0.0);
            }
        }
    }
}

fn describe_cells(
    image: &Plane,
    row: usize,
    columns: Range<usize>,
    cells: &mut BlockCells,
    first: usize,
) {
    let highest = image.cells.len() - 1;
    let describe = |level: u16| {
        let level = usize::from(level);
        (
            image.cells[level].width(),
            f32::from(i8::from(level == highest) - i8::from(level == 0)),
        )
    };
    let before = [
        (Some(row), columns.start.checked_sub(1)),
        (row.checked_sub(1), Some(columns.start)),
    ];
    let mut before = before
        .into_iter()
        .filter_map(|(row, column)| Some(image.row(row?)[column?]));
    let mut previous = describe(
        before
            .find(|&level| level != MISSING)
            .unwrap_or(highest as u16 / 2),
    );
    for (patch, &level) in (first..).zip(&image.row(row)[columns]) {
        (cells.previous_width[patch], cells.previous_end[patch]) = previous;
        previous = describe(level);
        (cells.width[patch], cells.end[patch]) = previous;
    }
}
