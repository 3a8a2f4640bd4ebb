//! Rectangles of target pixels, and which of those pixels have a complete neighbourhood.

use std::ops::Range;

use mirate_core::{Extent, MISSING, Plane};

/// A rectangle of targets in one image. Their neighbours may lie outside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// The index of the image.
    pub image: usize,
    /// Its rows.
    pub rows: Range<usize>,
    /// Its columns.
    pub columns: Range<usize>,
    /// Regions that are not independent of each other have the same group.
    pub group: usize,
}

impl Region {
    /// The given rows of an image, in a group of their own.
    pub fn full_width(index: usize, image: &Plane, rows: Range<usize>) -> Self {
        Self {
            image: index,
            rows,
            columns: 0..image.width,
            group: index,
        }
    }

    /// Every image, whole.
    pub fn all(images: &[Plane]) -> Vec<Self> {
        images
            .iter()
            .enumerate()
            .map(|(index, image)| Self::full_width(index, image, 0..image.height()))
            .collect()
    }

    /// The number of pixels, missing ones included.
    pub fn area(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// Calls `visit` with the row and columns of each run that [`complete_runs`] finds.
    pub fn for_each_run(
        &self,
        image: &Plane,
        extent: Extent,
        mut visit: impl FnMut(usize, Range<usize>),
    ) {
        for row in self.rows.clone() {
            complete_runs(image, extent, row, &self.columns, |run| visit(row, run));
        }
    }

    /// The number of pixels that are present, with all that precede them within `extent`.
    pub fn complete_pixels(&self, image: &Plane, extent: Extent) -> usize {
        let mut count = 0;
        self.for_each_run(image, extent, |_, run| count += run.len());
        count
    }
}

/// Calls `visit` with each run of pixels among `columns` of `row` that are present, together
/// with every earlier pixel within `extent`.
pub fn complete_runs(
    image: &Plane,
    extent: Extent,
    row: usize,
    columns: &Range<usize>,
    mut visit: impl FnMut(Range<usize>),
) {
    let inside =
        columns.start.max(extent.left)..columns.end.min(image.width.saturating_sub(extent.right));
    if row < extent.up || inside.is_empty() {
        return;
    }
    if !image.has_holes {
        return visit(inside);
    }
    let window = inside.start - extent.left..inside.end + extent.right;
    // For each column, whether there is a hole above it (2), or in the row `right` pixels back (1).
    let mut holes = vec![0u8; window.len()];
    for above in row - extent.up..row {
        let levels = &image.row(above)[window.clone()];
        holes
            .iter_mut()
            .zip(levels)
            .for_each(|(hole, &level)| *hole |= 2 * u8::from(level == MISSING));
    }
    let own = &image.row(row)[window.clone()];
    holes[extent.right..]
        .iter_mut()
        .zip(own)
        .for_each(|(hole, &level)| *hole |= u8::from(level == MISSING));

    // Either kind spoils the targets from `right` before that column to `left` after the hole.
    let mut start = inside.start;
    let stretches = holes.chunks(32).zip(window.step_by(32));
    for (stretch, first) in
        stretches.filter(|(stretch, _)| stretch.iter().fold(0, |any, hole| any | hole) != 0)
    {
        for (&kind, column) in stretch.iter().zip(first..).filter(|(kind, _)| **kind != 0) {
            let target = column.saturating_sub(extent.right);
            if start < target {
                visit(start..target);
            }
            start = start.max(if kind >= 2 { column } else { target } + extent.left + 1);
        }
    }
    if start < inside.end {
        visit(start..inside.end);
    }
}
