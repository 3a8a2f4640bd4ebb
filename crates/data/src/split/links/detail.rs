//! Overlapping images, found by their fine detail at any offset.
//!
//! A common anchor proposes an offset, and the signs of the whole overlap decide, so that a shared
//! logo links nothing.

use mirate_core::{MISSING, Plane};
use rayon::prelude::*;

use super::Link;
use super::anchors::{Anchor, anchors};
use super::signs::{LAG, SIDE, Signs, difference};
use crate::Image;

/// Anchors expected in the smallest image, and in the whole collection at most.
const ANCHORS_PER_IMAGE: f64 = 256.0;
const MAX_ANCHORS: f64 = 1e6;
/// Keys also meet by chance. Anchors whose contexts differ in more signs than this propose nothing.
const MAX_CONTEXT_FLIPS: u32 = 7;
/// An offset of up to this part of an image's side counts as none.
const JITTER_PARTS: usize = 256;

/// What takes a row and a column of one plane to those of another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    down: isize,
    across: isize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Proposal {
    images: [usize; 2],
    shift: Shift,
}

/// An image, and which of its rows and columns are not constant. A mask can leave few.
struct View<'a> {
    image: &'a Image,
    busy_rows: Vec<bool>,
    busy_columns: Vec<bool>,
}

pub(super) fn overlaps(images: &[Image]) -> Vec<Link> {
    if images.len() < 2 {
        return Vec::new();
    }
    let views: Vec<View> = images.par_iter().map(View::new).collect();
    let proposals = proposals(&views).into_par_iter();
    proposals
        .filter_map(|proposal| confirm(proposal, &views))
        .collect()
}

fn proposals(views: &[View]) -> Vec<Proposal> {
    // Heavy noise spoils every key, so images that follow each other are also tried in place.
    let successive = |number: usize| Proposal {
        images: [number - 1, number],
        shift: views[number - 1].in_place(&views[number]),
    };
    let mut proposals: Vec<Proposal> = (1..views.len()).map(successive).collect();
    for sightings in sorted_anchors(views).chunk_by(|a, b| a.key == b.key) {
        // Shifts are from the first sighting, so that a slow drift adds up.
        let first = &sightings[0];
        let agrees =
            |anchor: &&Anchor| (anchor.context ^ first.context).count_ones() <= MAX_CONTEXT_FLIPS;
        let other_images = sightings.chunk_by(|a, b| a.image == b.image).skip(1);
        for anchor in other_images.filter_map(|anchors| anchors.iter().find(agrees)) {
            proposals.push(Proposal {
                images: [first.image as usize, anchor.image as usize],
                shift: Shift {
                    down: anchor.row as isize - first.row as isize,
                    across: anchor.column as isize - first.column as isize,
                },
            });
        }
    }
    proposals.par_sort_unstable();
    proposals.dedup();
    proposals
}

fn sorted_anchors(views: &[View]) -> Vec<Anchor> {
    let areas = views.iter().map(View::busy_area).filter(|&area| area > 0);
    let smallest = areas.clone().min().unwrap_or(1) as f64;
    let total = areas.sum::<usize>() as f64;
    let share = (ANCHORS_PER_IMAGE / smallest)
        .min(MAX_ANCHORS / total)
        .min(0.25);
    let numbered = views.par_iter().enumerate();
    let mut all: Vec<Anchor> = numbered
        .flat_map_iter(|(number, view)| anchors(number, &view.image.plane, share))
        .collect();
    all.par_sort_unstable();
    all
}

fn confirm(Proposal { images, shift }: Proposal, views: &[View]) -> Option<Link> {
    let [a, b] = images.map(|number| &views[number]);
    let correlation = a.matches(b, shift)?;
    // A still scene can also match itself further along an edge.
    let is_better_in_place = || {
        a.matches(b, a.in_place(b))
            .is_some_and(|in_place| in_place > correlation)
    };
    Some(Link {
        images,
        is_shifted: a.is_shifted(b, shift) && !is_better_in_place(),
    })
}

impl<'a> View<'a> {
    fn new(image: &'a Image) -> Self {
        let plane = &image.plane;
        let rows = plane.levels.chunks(plane.width);
        let mut busy_columns = vec![false; plane.width];
        for row in rows.clone() {
            for ((busy, level), top) in busy_columns.iter_mut().zip(row).zip(plane.row(0)) {
                *busy |= level != top;
            }
            if !busy_columns.contains(&false) {
                break;
            }
        }
        let is_busy = |row: &[u16]| row.iter().any(|&level| level != row[0]);
        Self {
            image,
            busy_rows: rows.map(is_busy).collect(),
            busy_columns,
        }
    }

    fn busy_area(&self) -> usize {
        let count = |lines: &[bool]| lines.iter().filter(|&&busy| busy).count();
        count(&self.busy_rows) * count(&self.busy_columns)
    }

    /// The shift that leaves each pixel of the whole images where it is.
    fn in_place(&self, other: &Self) -> Shift {
        Shift {
            down: self.image.plane.top as isize - other.image.plane.top as isize,
            across: 0,
        }
    }

    fn is_shifted(&self, other: &Self, shift: Shift) -> bool {
        let exceeds = |shift: isize, side: fn(&Image) -> usize| {
            let resizing = side(self.image).abs_diff(side(other.image));
            shift.unsigned_abs().max(resizing) > side(self.image) / JITTER_PARTS
        };
        exceeds(shift.down - self.in_place(other).down, Image::whole_height)
            || exceeds(shift.across, |image| image.plane.width)
    }

    /// The correlation of the signs all over an overlap, if it is beyond chance.
    fn matches(&self, other: &Self, shift: Shift) -> Option<f32> {
        let rows = common_lines(&self.busy_rows, &other.busy_rows, shift.down);
        let columns = common_lines(&self.busy_columns, &other.busy_columns, shift.across);
        let signs = |which: usize, plane: &Plane| {
            let at = |row: usize, column: usize| {
                difference_at(plane, rows[row][which], columns[column][which])
            };
            Signs::new(rows.len(), columns.len(), at)
        };
        let own = signs(0, &self.image.plane);
        let others = signs(1, &other.image.plane);
        let correlation = own.correlation(&others);
        (correlation > own.beyond_chance(&others)).then_some(correlation)
    }
}

fn difference_at(plane: &Plane, row: usize, column: usize) -> f32 {
    let above = plane.row(row);
    let below = plane.row(row + LAG);
    let corners = [
        above[column],
        above[column + LAG],
        below[column],
        below[column + LAG],
    ];
    if corners.contains(&MISSING) {
        0.0
    } else {
        difference(corners) as f32
    }
}

/// Up to [`SIDE`] evenly spread lines that are busy in both images, by their number in each.
fn common_lines(first: &[bool], second: &[bool], shift: isize) -> Vec<[usize; 2]> {
    let lines: Vec<[usize; 2]> = (0..first.len().saturating_sub(LAG))
        .filter_map(|line| Some([line, line.checked_add_signed(shift)?]))
        .filter(|&[a, b]| b + LAG < second.len() && first[a] && second[b])
        .collect();
    let count = lines.len().min(SIDE);
    (0..count)
        .map(|number| lines[number * lines.len() / count])
        .collect()
}
