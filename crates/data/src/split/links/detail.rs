//! Overlapping images, found by their fine detail at any offset.
//!
//! A common anchor proposes an offset, and the signs of the whole overlap decide, so that a shared
//! logo links nothing.

use mirate_core::{MISSING, Plane};
use rayon::prelude::*;

use super::anchors::{Anchor, anchors};
use super::signs::{LAG, SIDE, Signs, difference};
use crate::{Collection, Entry};

/// Anchors expected in the smallest image, and in the whole collection at most.
const ANCHORS_PER_IMAGE: f64 = 256.0;
const MAX_ANCHORS: f64 = 1e6;
/// Keys also meet by chance. Anchors whose contexts differ in more signs than this propose nothing.
const MAX_CONTEXT_FLIPS: u32 = 7;
/// An offset of up to this part of an image's side counts as none.
const JITTER_PARTS: usize = 256;

/// Two images that show the same thing.
pub(super) struct Overlap {
    pub images: [usize; 2],
    /// Whether it lies at different places in them.
    pub is_shifted: bool,
}

/// What takes a row and a column of one image in memory to those of another.
type Offset = [isize; 2];

/// An image, and which of its rows and columns are not constant. A mask can leave few.
struct View<'a> {
    entry: &'a Entry,
    image: &'a Plane,
    busy: [Vec<bool>; 2],
}

pub(super) fn overlaps(collection: &Collection, images: &[Plane]) -> Vec<Overlap> {
    if images.len() < 2 {
        return Vec::new();
    }
    let views: Vec<View> = collection
        .entries
        .par_iter()
        .zip(images)
        .map(View::new)
        .collect();
    let confirm = |(images, offset): ([usize; 2], Offset)| {
        let [a, b] = images.map(|index| &views[index]);
        let correlation = a.matches(b, offset)?;
        // A still scene can also match itself further along an edge.
        let is_shifted = a.is_shifted(b, offset)
            && a.matches(b, a.in_place(b))
                .is_none_or(|in_place| in_place <= correlation);
        Some(Overlap { images, is_shifted })
    };
    proposals(&views)
        .into_par_iter()
        .filter_map(confirm)
        .collect()
}

fn proposals(views: &[View]) -> Vec<([usize; 2], Offset)> {
    let areas = views.iter().map(View::busy_area).filter(|&area| area > 0);
    let (smallest, total) = (
        areas.clone().min().unwrap_or(1) as f64,
        areas.sum::<usize>() as f64,
    );
    let share = (ANCHORS_PER_IMAGE / smallest)
        .min(MAX_ANCHORS / total)
        .min(0.25);
    let mut all: Vec<Anchor> = views
        .par_iter()
        .enumerate()
        .flat_map_iter(|(index, view)| anchors(index, view.image, share))
        .collect();
    all.par_sort_unstable();

    // Heavy noise spoils every key, so frames that follow each other are also tried in place.
    let successive = |index: usize| ([index - 1, index], views[index - 1].in_place(&views[index]));
    let mut proposed: Vec<_> = (1..views.len()).map(successive).collect();
    // Offsets are from the first sighting, so that a slow drift adds up.
    for run in all.chunk_by(|a, b| a.key == b.key) {
        let first = &run[0];
        let agrees =
            |anchor: &&Anchor| (anchor.context ^ first.context).count_ones() <= MAX_CONTEXT_FLIPS;
        for anchor in run
            .chunk_by(|a, b| a.image == b.image)
            .skip(1)
            .filter_map(|same| same.iter().find(agrees))
        {
            let offset =
                [0, 1].map(|axis| anchor.place[axis] as isize - first.place[axis] as isize);
            proposed.push(([first.image as usize, anchor.image as usize], offset));
        }
    }
    proposed.par_sort_unstable();
    proposed.dedup();
    proposed
}

impl<'a> View<'a> {
    fn new((entry, image): (&'a Entry, &'a Plane)) -> Self {
        let rows = image.levels.chunks(image.width);
        let mut columns = vec![false; image.width];
        for row in rows.clone() {
            columns
                .iter_mut()
                .zip(row)
                .zip(image.row(0))
                .for_each(|((busy, level), top)| *busy |= level != top);
            if !columns.contains(&false) {
                break;
            }
        }
        Self {
            entry,
            image,
            busy: [
                rows.map(|row| row.iter().any(|&level| level != row[0]))
                    .collect(),
                columns,
            ],
        }
    }

    fn busy_area(&self) -> usize {
        self.busy
            .iter()
            .map(|lines| lines.iter().filter(|&&busy| busy).count())
            .product()
    }

    /// The offset that leaves each pixel of the whole images where it is.
    fn in_place(&self, other: &Self) -> Offset {
        [self.entry.top as isize - other.entry.top as isize, 0]
    }

    fn is_shifted(&self, other: &Self, [down, across]: Offset) -> bool {
        let exceeds = |offset: isize, own: usize, other: usize| {
            offset.unsigned_abs().max(own.abs_diff(other)) > own / JITTER_PARTS
        };
        exceeds(
            down - self.in_place(other)[0],
            self.entry.height,
            other.entry.height,
        ) || exceeds(across, self.entry.width, other.entry.width)
    }

    /// The correlation of the signs all over an overlap, if it is beyond chance.
    fn matches(&self, other: &Self, offset: Offset) -> Option<f32> {
        let [rows, columns] =
            [0, 1].map(|axis| common_lines(&self.busy[axis], &other.busy[axis], offset[axis]));
        let signs = |side: usize, image: &Plane| {
            Signs::new(rows.iter().map(|row| {
                let (above, below) = (image.row(row[side]), image.row(row[side] + LAG));
                columns.iter().map(move |column| {
                    let x = column[side];
                    let corners = [above[x], above[x + LAG], below[x], below[x + LAG]];
                    if corners.contains(&MISSING) {
                        0.0
                    } else {
                        difference(corners) as f32
                    }
                })
            }))
        };
        let (own, other) = (signs(0, self.image), signs(1, other.image));
        Some(own.correlation(&other)).filter(|&correlation| correlation > own.beyond_chance(&other))
    }
}

/// Up to [`SIDE`] evenly spread lines that are busy in both images, by their index in each.
fn common_lines(first: &[bool], second: &[bool], offset: isize) -> Vec<[usize; 2]> {
    let lines = (0..first.len().saturating_sub(LAG))
        .filter_map(|line| Some([line, line.checked_add_signed(offset)?]));
    let lines: Vec<_> = lines
        .filter(|&[a, b]| b + LAG < second.len() && first[a] && second[b])
        .collect();
    let count = lines.len().min(SIDE);
    (0..count)
        .map(|index| lines[index * lines.len() / count])
        .collect()
}
