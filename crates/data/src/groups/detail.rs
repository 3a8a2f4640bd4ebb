//! Overlapping images, found by their fine detail at any offset.
//!
//! A common anchor proposes an offset, and the signs of the whole overlap decide, so that a shared
//! logo links nothing.

use mirate_core::{Image, MISSING};
use rayon::prelude::*;

use super::anchors::{Anchor, anchors};
use super::signs::{LAG, SIDE, Signs, difference};
use crate::Collection;

/// Anchors expected in the smallest image, and in the whole collection at most.
const ANCHORS_PER_IMAGE: f64 = 256.0;
const MAX_ANCHORS: f64 = 1e6;
/// Keys also meet by chance. Anchors whose contexts differ in more signs than this propose nothing.
const MAX_CONTEXT_FLIPS: u32 = 7;
/// An offset of up to this part of an image's side counts as none.
const JITTER_PARTS: usize = 256;

/// Two images that show the same thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Overlap {
    pub images: [usize; 2],
    /// What takes a row and a column of the first to those of the second.
    offset: [isize; 2],
}

pub(super) fn overlaps(collection: &Collection, images: &[Image]) -> Vec<Overlap> {
    if collection.entries.len() < 2 {
        return Vec::new();
    }
    let sizes = images.iter().map(|image| image.levels.len());
    let (smallest, total) = (sizes.clone().min().unwrap_or(1) as f64, sizes.sum::<usize>() as f64);
    let share = (ANCHORS_PER_IMAGE / smallest).min(MAX_ANCHORS / total).min(0.25);
    let mut all: Vec<Anchor> =
        images.par_iter().enumerate().flat_map_iter(|(index, image)| anchors(index, image, share)).collect();
    all.par_sort_unstable();

    // Heavy noise spoils every key, so frames that follow each other are also tried in place.
    let mut proposed: Vec<Overlap> = (collection.entries.windows(2).zip(0..))
        .map(|(pair, index)| Overlap {
            images: [index, index + 1],
            offset: [pair[0].top as isize - pair[1].top as isize, 0],
        })
        .collect();
    // Offsets are from the first sighting, so that a slow drift adds up.
    for run in all.chunk_by(|a, b| a.key == b.key) {
        let first = &run[0];
        let agrees = |anchor: &&Anchor| (anchor.context ^ first.context).count_ones() <= MAX_CONTEXT_FLIPS;
        let matches =
            run.chunk_by(|a, b| a.image == b.image).skip(1).filter_map(|same| same.iter().find(agrees));
        proposed.extend(matches.map(|anchor| Overlap {
            images: [first.image as usize, anchor.image as usize],
            offset: [0, 1].map(|axis| anchor.place[axis] as isize - first.place[axis] as isize),
        }));
    }
    proposed.par_sort_unstable();
    proposed.dedup();
    proposed.into_par_iter().filter(|overlap| overlap.is_real(images)).collect()
}

impl Overlap {
    /// Whether the shared content lies at different places in the two images.
    pub fn is_shifted(&self, collection: &Collection) -> bool {
        let [a, b] = self.images.map(|index| &collection.entries[index]);
        let down = self.offset[0] + b.top as isize - a.top as isize;
        let exceeds = |offset: isize, sides: [usize; 2]| {
            offset.unsigned_abs().max(sides[0].abs_diff(sides[1])) > sides[0] / JITTER_PARTS
        };
        exceeds(down, [a.height, b.height]) || exceeds(self.offset[1], [a.width, b.width])
    }

    /// Compares the signs at places that are spread over the whole overlap.
    fn is_real(&self, images: &[Image]) -> bool {
        let [a, b] = self.images.map(|index| &images[index]);
        let places = |offset: isize, lengths: [usize; 2]| {
            let starts = [-offset, offset].map(|start| start.max(0) as usize);
            let [first, second] = [0, 1].map(|side| lengths[side].saturating_sub(starts[side] + LAG));
            let (length, count) = (first.min(second), first.min(second).min(SIDE));
            starts.map(|start| (0..count).map(|place| start + place * length / count).collect::<Vec<_>>())
        };
        let rows = places(self.offset[0], [a.height(), b.height()]);
        let columns = places(self.offset[1], [a.width, b.width]);
        let signs = |side: usize, image: &Image| {
            Signs::new(rows[side].iter().map(|&row| {
                let (above, below) = (image.row(row), image.row(row + LAG));
                columns[side].iter().map(|&x| {
                    let corners = [above[x], above[x + LAG], below[x], below[x + LAG]];
                    if corners.contains(&MISSING) { 0.0 } else { difference(corners) as f32 }
                })
            }))
        };
        let (a, b) = (signs(0, a), signs(1, b));
        a.correlation(&b) > a.beyond_chance(&b)
    }
}
