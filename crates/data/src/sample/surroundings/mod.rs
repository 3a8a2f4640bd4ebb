//! Filling in the [`Surroundings`] of a run of targets, from earlier pixels alone.

mod candidates;
mod column_sums;
mod least_squares;
mod local_fit;
mod roughness;
mod site;
mod variables;

use std::ops::Range;

use mirate_core::{Block, Plane, Stencil};

use candidates::Candidates;
pub(super) use local_fit::{FrontFit, RunFit};
use roughness::Roughness;
pub(super) use variables::REACH;

/// The period of a target's phase, which is that of JPEG's blocks.
const PERIOD: usize = 8;

/// Adjoining targets in one row of a plane, and where they go in a block.
#[derive(Clone)]
pub(super) struct Run<'a> {
    pub plane: &'a Plane,
    pub row: usize,
    pub columns: Range<usize>,
    /// The row of the block that takes the first.
    pub first: usize,
}

/// Adds the rest to what the local fit has written.
#[derive(Debug)]
pub(super) struct Summariser {
    roughness: Roughness,
    candidates: Candidates,
}

impl Run<'_> {
    /// The rows of the block that take it.
    fn patches(&self) -> Range<usize> {
        self.first..self.first + self.columns.len()
    }

    /// The rows of the block that take those of its targets which lie in some columns.
    fn patches_among(&self, columns: Range<usize>) -> Range<usize> {
        let patch = |column: usize| {
            self.first + column.clamp(self.columns.start, self.columns.end) - self.columns.start
        };
        patch(columns.start)..patch(columns.end)
    }

    /// The number of its first pixel in the plane.
    fn start(&self) -> usize {
        self.row * self.plane.width + self.columns.start
    }
}

impl Summariser {
    pub fn new(stencil: &Stencil) -> Self {
        Self {
            roughness: Roughness::default(),
            candidates: Candidates::new(stencil),
        }
    }

    /// It does nothing to a block that has no surroundings.
    pub fn describe(&mut self, run: &Run, block: &mut Block) {
        if let Some(surroundings) = &mut block.surroundings {
            self.roughness.measure(run, surroundings);
        }
        self.describe_all_but_roughness(run, block);
    }

    /// The same for one target, whose patch still has the surroundings of the pixel to its left.
    pub fn follow(&mut self, run: &Run, block: &mut Block) {
        match Roughness::is_as_at_left(run.row, run.columns.start) {
            true => self.describe_all_but_roughness(run, block),
            false => self.describe(run, block),
        }
    }

    fn describe_all_but_roughness(&mut self, run: &Run, block: &mut Block) {
        let Some(surroundings) = &mut block.surroundings else {
            return;
        };
        // Any neighbour stands in for a prediction that has no pixel to start from.
        let fallback = &block.pixels[block.pixels.len() - 2];
        for prediction in &mut surroundings.predictions {
            for (value, &fallback) in prediction[run.patches()]
                .iter_mut()
                .zip(&fallback[run.patches()])
            {
                *value = if value.is_finite() { *value } else { fallback };
            }
        }
        self.candidates.propose(run, surroundings);
        let [row_phases, column_phases] = &mut surroundings.phases;
        row_phases[run.patches()].fill(((run.plane.top + run.row) % PERIOD) as f32);
        for (phase, column) in column_phases[run.patches()]
            .iter_mut()
            .zip(run.columns.clone())
        {
            *phase = f32::from((column % PERIOD) as u8);
        }
    }
}
