//! Gathering the patches of a slanted front, for drawing an image.
//!
//! Each row lags the one above by more than a patch reaches to the right, so the pixels of a front do
//! not read each other. A lane follows one row, a column at each step, and then takes a later row.

use std::ops::Range;

use mirate_core::{Block, Plane, Reading, Stencil};
use mirate_numerics::simd::WIDEST_VECTOR;

use super::Gatherer;
use super::surroundings::{FrontFit, REACH, Run, Summariser};
use super::window::{Cursor, Cursors};

/// A lane starts this many columns left of its row, so that it has forgotten the row before.
const LEAD: usize = 2 * REACH;

/// The order in which the pixels of a plane are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Wavefront {
    width: usize,
    height: usize,
    /// The columns by which each row lags the one above.
    lag: usize,
    /// Enough for a lane to have finished its row when its next is due.
    lanes: usize,
    reading: Reading,
}

/// Gathers the patches of some lanes, step by step from the first.
#[derive(Debug)]
pub struct FrontGatherer {
    wavefront: Wavefront,
    lanes: Range<usize>,
    step: usize,
    gatherer: Gatherer,
    summariser: Summariser,
    /// One for each vector of lanes, if surroundings are read.
    local_fits: Vec<FrontFit>,
    /// Has a row for each lane.
    block: Block,
}

/// A pixel of a front.
#[derive(Clone, Copy, Debug)]
pub struct FrontPixel {
    /// Its row in its gatherer's block.
    pub patch: usize,
    /// Its row in the plane.
    pub row: usize,
    /// Its column.
    pub column: usize,
}

impl Wavefront {
    /// That of a plane which is read through `stencil`.
    pub fn new(plane: &Plane, stencil: &Stencil, reading: Reading) -> Self {
        let lag = match reading {
            Reading::Surroundings => stencil.extent().right.max(REACH) + 1,
            _ => stencil.extent().right + 1,
        };
        let lanes = (plane.width + LEAD).div_ceil(lag);
        Self {
            width: plane.width,
            height: plane.height(),
            lag,
            reading,
            lanes: lanes.next_multiple_of(WIDEST_VECTOR),
        }
    }

    /// The steps until the last pixel is drawn.
    pub fn steps(self) -> usize {
        LEAD + self.width + self.lag * (self.height - 1)
    }

    /// Gatherers for all lanes, each with up to `vectors` times 16 of them.
    pub fn gatherers(self, stencil: &Stencil, vectors: usize) -> Vec<FrontGatherer> {
        let used = self.lanes.min(self.height.next_multiple_of(WIDEST_VECTOR));
        let each = vectors * WIDEST_VECTOR;
        let lanes = (0..used).step_by(each);
        lanes
            .map(|first| FrontGatherer::new(self, first..used.min(first + each), stencil))
            .collect()
    }

    fn cursor(self, lane: usize, step: usize) -> Cursor {
        let elapsed = step.saturating_sub(self.lag * lane);
        let period = self.lag * self.lanes;
        Cursor {
            row: lane + self.lanes * (elapsed / period),
            column: (elapsed % period) as isize - LEAD as isize,
        }
    }
}

impl FrontGatherer {
    fn new(wavefront: Wavefront, lanes: Range<usize>, stencil: &Stencil) -> Self {
        let vectors = match wavefront.reading {
            Reading::Surroundings => lanes.len() / WIDEST_VECTOR,
            _ => 0,
        };
        let planes = stencil.planes();
        Self {
            wavefront,
            lanes,
            step: 0,
            gatherer: Gatherer::new(stencil),
            summariser: Summariser::new(stencil),
            local_fits: (0..vectors).map(|_| FrontFit::new(&planes)).collect(),
            block: Block::new(stencil, wavefront.reading),
        }
    }

    /// The targets of the next step.
    pub fn pixels(&self) -> Vec<FrontPixel> {
        let Wavefront { width, height, .. } = self.wavefront;
        let pixel = |(patch, lane)| {
            let Cursor { row, column } = self.wavefront.cursor(lane, self.step);
            let column = usize::try_from(column).ok()?;
            (row < height && column < width).then_some(FrontPixel { patch, row, column })
        };
        self.lanes.clone().enumerate().filter_map(pixel).collect()
    }

    /// Takes that step. Its targets must be present, and the block's other rows mean nothing.
    pub fn advance(&mut self, plane: &Plane, pixels: &[FrontPixel]) -> &Block {
        self.advance_local_fits(plane);
        for &FrontPixel { patch, row, column } in pixels {
            let run = Run {
                plane,
                row,
                columns: column..column + 1,
                first: patch,
            };
            self.gatherer.copy(&run, &mut self.block);
            self.summariser.follow(&run, &mut self.block);
        }
        self.block.len = pixels.last().map_or(0, |pixel| pixel.patch + 1);
        self.step += 1;
        &self.block
    }

    fn advance_local_fits(&mut self, plane: &Plane) {
        let Some(surroundings) = &mut self.block.surroundings else {
            return;
        };
        for (vector, fit) in self.local_fits.iter_mut().enumerate() {
            let first = vector * WIDEST_VECTOR;
            let first_lane = self.lanes.start + first;
            let cursors: Cursors =
                std::array::from_fn(|lane| self.wavefront.cursor(first_lane + lane, self.step));
            fit.advance(plane, &cursors, self.step, first, surroundings);
        }
    }
}
