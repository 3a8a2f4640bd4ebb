//! The working values around a run of targets, in one plane.

use std::ops::Range;

use mirate_core::{Offset, Plane, PlaneOffset, Reading};

/// A box around a target, in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    pub up: usize,
    pub down: usize,
    pub left: usize,
    pub right: usize,
}

/// Values row by row, with NaN where a pixel is missing or outside the plane.
#[derive(Debug)]
pub(super) struct Window {
    pub plane: PlaneOffset,
    reach: Reach,
    values: Vec<f32>,
    /// The values in a row.
    span: usize,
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
            up,
            down,
            left,
            right,
        } = self.reach;
        self.span = left + columns.len() + right;
        self.values.resize((up + 1 + down) * self.span, 0.0);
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

    /// The values in a row.
    pub fn span(&self) -> usize {
        self.span
    }

    /// The values from an offset of the run's first target on.
    #[inline(always)]
    pub fn from(&self, row: i32, column: i32) -> &[f32] {
        let line = (self.reach.up as i32 + row) as usize;
        &self.values[line * self.span + (self.reach.left as i32 + column) as usize..]
    }
}
