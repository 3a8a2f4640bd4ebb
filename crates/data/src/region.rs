//! Rectangles of target pixels, and which of those pixels have a complete neighbourhood.

use std::ops::Range;

use mirate_core::{Extent, Image, MISSING};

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
    pub fn full_width(index: usize, image: &Image, rows: Range<usize>) -> Self {
        Self { image: index, rows, columns: 0..image.width, group: index }
    }

    /// Every image, whole.
    pub fn all(images: &[Image]) -> Vec<Self> {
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
    pub fn for_each_run(&self, image: &Image, extent: Extent, mut visit: impl FnMut(usize, Range<usize>)) {
        for row in self.rows.clone() {
            complete_runs(image, extent, row, &self.columns, |run| visit(row, run));
        }
    }

    /// The number of pixels that are present, with all that precede them within `extent`.
    pub fn complete_pixels(&self, image: &Image, extent: Extent) -> usize {
        let mut count = 0;
        self.for_each_run(image, extent, |_, run| count += run.len());
        count
    }
}

/// Calls `visit` with each run of pixels among `columns` of `row` that are present, together
/// with every earlier pixel within `extent`.
pub fn complete_runs(
    image: &Image,
    extent: Extent,
    row: usize,
    columns: &Range<usize>,
    mut visit: impl FnMut(Range<usize>),
) {
    let inside = columns.start.max(extent.left)..columns.end.min(image.width.saturating_sub(extent.right));
    if row < extent.up || inside.is_empty() {
        return;
    }
    if !image.has_holes {
        return visit(inside);
    }
    let window = inside.start - extent.left..inside.end + extent.right;
    let mut hole_above = vec![false; window.len()];
    for above in row - extent.up..row {
        let levels = &image.row(above)[window.clone()];
        hole_above.iter_mut().zip(levels).for_each(|(hole, &level)| *hole |= level == MISSING);
    }
    // A hole spoils the targets from `right` before it, or from itself in their own row, to `left` after it.
    let mut start = inside.start;
    let own = &image.row(row)[window.clone()];
    for ahead in window.clone() {
        let target = ahead.saturating_sub(extent.right);
        let in_own_row = ahead >= window.start + extent.right && own[target - window.start] == MISSING;
        let hole = if hole_above[ahead - window.start] { Some(ahead) } else { in_own_row.then_some(target) };
        if let Some(hole) = hole {
            if start < target {
                visit(start..target);
            }
            start = start.max(hole + extent.left + 1);
        }
    }
    if start < inside.end {
        visit(start..inside.end);
    }
}
