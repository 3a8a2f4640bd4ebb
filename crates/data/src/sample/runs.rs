//! The one rule for which pixels count.
//!
//! A pixel is complete within an extent if it is present, and so is every earlier pixel in that box
//! around it.

use std::ops::Range;

use mirate_core::{Extent, MISSING, Plane};

/// Why a column spoils the targets near it: it has a hole in one of the rows above them,
const HOLE_ABOVE: u8 = 2;
/// or their own row has one, `extent.right` columns earlier.
const HOLE_IN_ROW: u8 = 1;

/// Columns that are passed over at once if none is spoilt.
const STRETCH: usize = 32;

/// Calls `visit` with each run of complete pixels among `columns` of `row`.
pub(super) fn complete_runs(
    plane: &Plane,
    extent: Extent,
    row: usize,
    columns: &Range<usize>,
    mut visit: impl FnMut(Range<usize>),
) {
    let first = columns.start.max(extent.left);
    let end = columns.end.min(plane.width.saturating_sub(extent.right));
    if row < extent.up || first >= end {
        return;
    }
    if !plane.has_holes {
        return visit(first..end);
    }
    let window = first - extent.left..end + extent.right;
    let marks = mark_holes(plane, extent, row, &window);
    let mut start = first;
    for (stretch, first_column) in marks.chunks(STRETCH).zip(window.step_by(STRETCH)) {
        if stretch.iter().fold(0, |any, mark| any | mark) == 0 {
            continue;
        }
        for (&mark, column) in stretch
            .iter()
            .zip(first_column..)
            .filter(|(mark, _)| **mark != 0)
        {
            let first_spoilt = column.saturating_sub(extent.right);
            if start < first_spoilt {
                visit(start..first_spoilt);
            }
            let hole = if mark & HOLE_ABOVE != 0 {
                column
            } else {
                first_spoilt
            };
            start = start.max(hole + extent.left + 1);
        }
    }
    if start < end {
        visit(start..end);
    }
}

/// A mark for each column of `window`. Either kind spoils the targets from `extent.right` columns
/// before the mark to `extent.left` after the hole.
fn mark_holes(plane: &Plane, extent: Extent, row: usize, window: &Range<usize>) -> Vec<u8> {
    let mark_row = |marks: &mut [u8], row: usize, kind: u8| {
        for (mark, &level) in marks.iter_mut().zip(&plane.row(row)[window.clone()]) {
            *mark |= kind * u8::from(level == MISSING);
        }
    };
    let mut marks = vec![0; window.len()];
    for above in row - extent.up..row {
        mark_row(&mut marks, above, HOLE_ABOVE);
    }
    mark_row(&mut marks[extent.right..], row, HOLE_IN_ROW);
    marks
}
