//! Overlapping images, found by their fine detail at any offset.
//!
//! The signs in each window of 8 × 4 pixels make a key. Windows whose key has a small hash are
//! anchors, so two images pick the same anchors in what they share. A common anchor proposes an
//! offset, and the signs of the whole overlap decide: a shared logo links nothing.

use mirate_core::{Image, MISSING};
use mirate_numerics::vectorized;
use rayon::prelude::*;

use super::signs::{LAG, SIDE, Signs};
use crate::Collection;

/// Anchors expected in the smallest image, and in the whole collection at most.
const ANCHORS_PER_IMAGE: f64 = 256.0;
const MAX_ANCHORS: f64 = 1e6;
/// A periodic image may have anchors everywhere. It keeps this many times its share.
const MAX_EXCESS: f64 = 8.0;
/// Keys with fewer bits set, or clear, are too plain to mark a place.
const MIN_BITS: u32 = 4;
/// An offset of up to this part of an image's side counts as none.
const JITTER_PARTS: usize = 256;

/// Two images that show the same thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Overlap {
    pub images: [usize; 2],
    /// What takes a row and a column of the first to those of the second.
    offset: [isize; 2],
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Anchor {
    key: u32,
    image: u32,
    place: [u32; 2],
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
        proposed.extend(run.chunk_by(|a, b| a.image == b.image).skip(1).map(|same| Overlap {
            images: [first.image as usize, same[0].image as usize],
            offset: [0, 1].map(|axis| same[0].place[axis] as isize - first.place[axis] as isize),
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

/// About `share` of the windows of an image.
fn anchors(index: usize, image: &Image, share: f64) -> Vec<Anchor> {
    let Some(count) = image.width.checked_sub(LAG + 7) else { return Vec::new() };
    let threshold = (share * f64::from(u32::MAX)) as u32;
    let is_anchor = |key: u32| !key.wrapping_mul(0x9e37_79b1) < threshold;
    let limit = (MAX_EXCESS * share * image.levels.len() as f64).ceil() as usize;
    let (mut found, mut signs, mut keys) = (Vec::new(), vec![0u8; count + 7], vec![0u32; count]);
    vectorized!(_simd => for row in 0..image.height().saturating_sub(LAG) {
        let (above, below) = (image.row(row), image.row(row + LAG));
        let corners = above.iter().zip(&above[LAG..]).zip(below.iter().zip(&below[LAG..]));
        for (sign, ((&a, &b), (&c, &d))) in signs.iter_mut().zip(corners) {
            *sign = u8::from(difference([a, b, c, d]) > 0);
        }
        // The product gathers the low bits of eight bytes in its top byte.
        for (key, bytes) in keys.iter_mut().zip(signs.array_windows()) {
            *key = *key << 8 | (u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
        }
        for (part, keys) in keys.chunks(32).enumerate().filter(|_| row >= 3) {
            let mut hits = keys.iter().zip(0..).fold(0u32, |hits, (&key, bit)| hits | u32::from(is_anchor(key)) << bit);
            while hits != 0 && found.len() < limit {
                let (at, key) = (hits.trailing_zeros(), keys[hits.trailing_zeros() as usize]);
                if key.count_ones().min(key.count_zeros()) >= MIN_BITS {
                    found.push(Anchor { key, image: index as u32, place: [row as u32, 32 * part as u32 + at] });
                }
                hits &= hits - 1;
            }
        }
    });
    found
}

#[inline(always)]
fn difference([a, b, c, d]: [u16; 4]) -> i32 {
    i32::from(a) - i32::from(b) - i32::from(c) + i32::from(d)
}
