//! The one rule for which pixels count.
//!
//! A pixel is complete within an extent if it is present, and so is every earlier pixel in that box
//! around it, and every pixel near it in the planes before.

use std::ops::Range;

use mirate_core::{Extent, MISSING, Plane};

/// Columns that are passed over at once if none has a hole.
const STRETCH: usize = 32;

/// Calls `visit` with each run of complete pixels among `columns` of `row`.
pub(super) fn complete_runs(
    plane: &Plane,
    extent: Extent,
    row: usize,
    columns: &Range<usize>,
    mut visit: impl FnMut(Range<usize>),
) {
    let Some(earlier) = rows_around(plane, extent.around(), row) else {
        return;
    };
    let around = if earlier.is_empty() {
        0
    } else {
        extent.around()
    };
    let first = columns.start.max(extent.left.max(around));
    let end = columns
        .end
        .min(plane.width.saturating_sub(extent.right.max(around)));
    if row < extent.up || first >= end {
        return;
    }
    if !plane.has_holes && earlier.is_empty() {
        return visit(first..end);
    }
    // A hole spoils the targets that have it within their box.
    let mut spoilt: Vec<Range<usize>> = Vec::new();
    let mut spoil = |plane: &Plane, rows: Range<usize>, left: usize, right: usize| {
        if plane.has_holes {
            let gaps = columns_with_holes(plane, rows, first - left..end + right);
            spoilt.extend(
                gaps.iter()
                    .map(|gap| gap.start.saturating_sub(right)..gap.end + left),
            );
        }
    };
    spoil(plane, row - extent.up..row, extent.left, extent.right);
    spoil(plane, row..row + 1, extent.left, 0);
    for (plane, rows) in earlier {
        spoil(plane, rows, around, around);
    }
    spoilt.sort_by_key(|gap| gap.start);
    let mut start = first;
    for gap in spoilt {
        if start < gap.start {
            visit(start..gap.start);
        }
        start = start.max(gap.end);
    }
    if start < end {
        visit(start..end);
    }
}

/// Each earlier plane, and its rows within `around` of the target's. `None` if some do not exist.
fn rows_around(own: &Plane, around: usize, row: usize) -> Option<Vec<(&Plane, Range<usize>)>> {
    let mut found = Vec::new();
    for earlier in own.earlier.iter().filter(|_| around > 0) {
        let plane = earlier.plane.as_ref()?;
        let start = (own.top + row).checked_sub(plane.top + around)?;
        let rows = start..start + 2 * around + 1;
        found.push((rows.end <= plane.height()).then_some((plane, rows))?);
    }
    Some(found)
}

/// The runs of `columns` that have a hole in one of `rows`.
fn columns_with_holes(
    plane: &Plane,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Vec<Range<usize>> {
    let mut marks = vec![false; columns.len()];
    for row in rows {
        for (mark, &level) in marks.iter_mut().zip(&plane.row(row)[columns.clone()]) {
            *mark |= level == MISSING;
        }
    }
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (stretch, first_column) in marks.chunks(STRETCH).zip(columns.step_by(STRETCH)) {
        if !stretch.iter().fold(false, |any, mark| any | mark) {
            continue;
        }
        for (_, column) in stretch
            .iter()
            .zip(first_column..)
            .filter(|(mark, _)| **mark)
        {
            match runs.last_mut() {
                Some(run) if run.end == column => run.end += 1,
                _ => runs.push(column..column + 1),
            }
        }
    }
    runs
}
