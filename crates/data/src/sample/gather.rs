//! From a run of pixels in an image to rows of a block.

use std::ops::Range;

use mirate_core::{Block, BlockCells, MISSING, Offset, Plane, PlaneOffset, Stencil};

use super::surroundings::{Run, RunFit, Summariser};
use super::window::{Reach, Window};

/// Copies patches into blocks.
///
/// A neighbour that is missing or outside the image takes the value of the closest neighbour that
/// is there, from its own plane if any is, or else the collection's mean. Only earlier pixels are
/// ever used.
#[derive(Debug)]
pub struct Gatherer {
    stencil: Stencil,
    /// One for each plane that the stencil reads.
    windows: Vec<Window>,
    /// For each neighbour, all neighbours by their distance from it. Built when first needed.
    substitutes: Vec<Vec<u16>>,
    /// The neighbours of one patch, before any is filled in.
    unfilled: Vec<f32>,
    /// Built when a block first asks for surroundings.
    surroundings: Option<(RunFit, Summariser)>,
}

impl Gatherer {
    /// A gatherer for blocks of the given stencil.
    pub fn new(stencil: &Stencil) -> Self {
        let window = |plane| {
            let offsets = stencil.offsets().iter().copied();
            Window::new(
                plane,
                Reach::of(offsets.filter(|offset| offset.plane == plane)),
            )
        };
        let planes = stencil.planes().into_iter().chain([PlaneOffset::OWN]);
        Self {
            stencil: stencil.clone(),
            windows: planes.map(window).collect(),
            substitutes: Vec::new(),
            unfilled: Vec::new(),
            surroundings: None,
        }
    }

    /// Appends the patches whose targets are `columns` of `row`. The block must have room, and
    /// the targets must be present.
    pub fn append(&mut self, plane: &Plane, row: usize, columns: Range<usize>, block: &mut Block) {
        let run = Run {
            plane,
            row,
            columns,
            first: block.len,
        };
        block.len += run.columns.len();
        self.copy(&run, block);
        if let Some(surroundings) = &mut block.surroundings {
            let stencil = &self.stencil;
            let (local_fit, summariser) = self
                .surroundings
                .get_or_insert_with(|| (RunFit::new(&stencil.planes()), Summariser::new(stencil)));
            local_fit.predict(&run, surroundings);
            summariser.describe(&run, block);
        }
    }

    /// Writes all of a run's patches but their surroundings.
    pub(super) fn copy(&mut self, run: &Run, block: &mut Block) {
        let Run {
            plane,
            row,
            ref columns,
            first,
        } = *run;
        let mut whole = columns.clone();
        for window in &mut self.windows {
            let present = window.read(plane, row, columns, block.reading());
            whole = whole.start.max(present.start)..whole.end.min(present.end);
            let pixels = block.pixels.iter_mut().zip(self.stencil.offsets());
            for (column, offset) in pixels.filter(|(_, offset)| offset.plane == window.plane) {
                let values = window.from(offset.row, offset.column);
                match columns.len() {
                    1 => column[first] = values[0],
                    count => column[first..first + count].copy_from_slice(&values[..count]),
                }
            }
        }
        if let Some(cells) = &mut block.cells {
            describe_cells(plane, row, columns.clone(), cells, first);
        }
        if whole != *columns {
            for (patch, column) in (first..).zip(columns.clone()) {
                if !whole.contains(&column) {
                    self.fill_in(block, patch);
                }
            }
        }
    }

    fn fill_in(&mut self, block: &mut Block, patch: usize) {
        let values = &mut self.unfilled;
        values.clear();
        values.extend(block.neighbours().iter().map(|column| column[patch]));
        let neighbours = self.stencil.neighbours();
        self.substitutes.resize(neighbours.len(), Vec::new());
        for (number, _) in values
            .iter()
            .enumerate()
            .filter(|(_, value)| value.is_nan())
        {
            let substitutes = &mut self.substitutes[number];
            if substitutes.is_empty() {
                *substitutes = by_distance(neighbours, neighbours[number]);
            }
            let mut candidates = substitutes.iter().map(|&other| values[usize::from(other)]);
            block.pixels[number][patch] = candidates.find(|value| !value.is_nan()).unwrap_or(0.0);
        }
    }
}

/// The numbers of all `neighbours`: those in the plane of `from`, then in its channel, then the rest.
/// Of each, the closest come first.
fn by_distance(neighbours: &[Offset], from: Offset) -> Vec<u16> {
    let distance = |&number: &u16| {
        let other = neighbours[usize::from(number)];
        (
            other.plane.channels.abs_diff(from.plane.channels),
            other.plane.slices.abs_diff(from.plane.slices),
            (other.row - from.row).pow(2) + (other.column - from.column).pow(2),
        )
    };
    let mut order: Vec<u16> = (0..neighbours.len() as u16).collect();
    order.sort_by_cached_key(distance);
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
        cells.level[patch] = level.into();
        cells.width[patch] = previous_width;
        cells.end[patch] = previous_end;
    }
}
