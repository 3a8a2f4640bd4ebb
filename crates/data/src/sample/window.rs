//! The working values around a run of targets or a front of them, in one plane.

use std::ops::Range;

use mirate_core::{Offset, Plane, PlaneOffset, Reading};
use mirate_numerics::simd::WIDEST_VECTOR;

/// A box around a target, in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    pub up: usize,
    pub down: usize,
    pub left: usize,
    pub right: usize,
}

/// The place of a target in a front. It may lie outside the plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    pub row: usize,
    pub column: isize,
}

/// Those of one vector.
pub(super) type Cursors = [Cursor; WIDEST_VECTOR];

/// Values row by row, with NaN where a pixel is missing or outside the plane.
#[derive(Debug)]
pub(super) struct Window {
    pub plane: PlaneOffset,
    reach: Reach,
    values: Vec<f32>,
    /// The columns in a row.
    span: usize,
    /// The values in a column: one around a run, and one for each lane around a front.
    lanes: usize,
}

impl Reach {
    /// The box around the target and some offsets.
    pub fn of(offsets: impl Iterator<Item = Offset>) -> Self {
        let mut reach = Self::default();
        for Offset { row, column, .. } in offsets {
            reach.up = reach.up.max((-row).max(0) as usize);
            reach.down = reach.down.max(row.max(0) as usize);
            reach.left = reach.left.max((-column).max(0) as usize);
            reach.right = reach.right.max(column.max(0) as usize);
        }
        reach
    }
}

impl Window {
    pub fn new(plane: PlaneOffset, reach: Reach) -> Self {
        Self {
            plane,
            reach,
            values: Vec::new(),
            span: 0,
            lanes: 1,
        }
    }

    /// Reads around `columns` of `row` in the target's plane. Returns the columns whose whole box is
    /// known to be present.
    pub fn read(
        &mut self,
        own: &Plane,
        row: usize,
        columns: &Range<usize>,
        reading: Reading,
    ) -> Range<usize> {
        let Reach {
            up, left, right, ..
        } = self.reach;
        self.resize(columns.len(), 1);
        let Some(plane) = own.at(self.plane) else {
            self.values.fill(f32::NAN);
            return 0..0;
        };
        let inside = columns.start.saturating_sub(left)..(columns.end + right).min(plane.width);
        let indent = inside.start + left - columns.start;
        let height = plane.height();
        let mut has_gaps = false;
        for (number, line) in self.values.chunks_exact_mut(self.span).enumerate() {
            let row_of_plane = (own.top + row + number).checked_sub(plane.top + up);
            let Some(row) = row_of_plane.filter(|&row| row < height) else {
                line.fill(f32::NAN);
                has_gaps = true;
                continue;
            };
            line[..indent].fill(f32::NAN);
            line[indent + inside.len()..].fill(f32::NAN);
            let present = &mut line[indent..][..inside.len()];
            plane.read(reading, row, inside.start, present);
            has_gaps |= plane.has_holes && present.iter().any(|value| value.is_nan());
        }
        match has_gaps {
            true => 0..0,
            false => left..plane.width.saturating_sub(right),
        }
    }

    /// Follows targets that have each moved one column to the right, and left a pixel behind them.
    pub fn slide(&mut self, own: &Plane, cursors: &Cursors) {
        self.resize(1, cursors.len());
        self.values.copy_within(self.lanes.., 0);
        let Some(plane) = own.at(self.plane) else {
            return;
        };
        let rows = -(self.reach.up as i32)..=self.reach.down as i32;
        let right = self.reach.right as i32;
        let last_column = rows.map(|row| (row, right));
        for (down, across) in last_column.chain([(0, -1)]) {
            let first = self.position(down, across);
            for (value, cursor) in self.values[first..].iter_mut().zip(cursors) {
                let row = (own.top + cursor.row).wrapping_add_signed(down as isize);
                let column = (cursor.column + across as isize) as usize;
                *value = plane.centre(row.wrapping_sub(plane.top), column);
            }
        }
    }

    fn resize(&mut self, target_columns: usize, lanes: usize) {
        let rows = self.reach.up + 1 + self.reach.down;
        self.span = self.reach.left + target_columns + self.reach.right;
        self.lanes = lanes;
        self.values.resize(rows * self.span * lanes, f32::NAN);
    }

    /// Where an offset of the first target lies among the values.
    #[inline(always)]
    pub fn position(&self, row: i32, column: i32) -> usize {
        let line = (self.reach.up as i32 + row) as usize;
        (line * self.span + (self.reach.left as i32 + column) as usize) * self.lanes
    }

    /// The values from there on.
    #[inline(always)]
    pub fn from(&self, row: i32, column: i32) -> &[f32] {
        &self.values[self.position(row, column)..]
    }
}
