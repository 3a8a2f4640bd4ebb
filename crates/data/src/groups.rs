//! Finding copies and overlapping crops, which must not land in different folds.
//!
//! A rolling hash visits every square window of every image. Windows whose hash is small are
//! anchors, so two images pick the same anchors in what they share, at any offset. Images with a
//! common anchor that is too varied to recur by chance are linked.

use mirate_core::{Image, MISSING, Seed};
use mirate_numerics::vectorized;
use rayon::prelude::*;

use crate::{Collection, Levels};

/// Anchors expected in the smallest image, and in the whole collection at most.
const ANCHORS_PER_IMAGE: f64 = 256.0;
const MAX_ANCHORS: f64 = 4e6;

/// A window needs this many pixels that its neighbours do not predict.
const MIN_SURPRISES: usize = 20;

const ACROSS: u32 = 0x9e37_79b1;
const DOWN: u32 = 0x85eb_ca6b;

/// For each image, the least index among the images linked to it.
pub(crate) fn find(collection: &Collection, images: &[Image]) -> Vec<usize> {
    let sizes = images.iter().map(|image| image.levels.len());
    let (smallest, total) = (sizes.clone().min().unwrap_or(1) as f64, sizes.sum::<usize>() as f64);
    let threshold =
        ((ANCHORS_PER_IMAGE / smallest).min(MAX_ANCHORS / total).min(0.25) * f64::from(u32::MAX)) as u32;
    // With few levels a pixel says little, so it takes a larger window to rule out chance.
    let side = if collection.shared.values.len() < 8 { 16 } else { 8 };
    let shared_keys = keys(&collection.shared);
    let anchors_of = |(index, image): (usize, &Image)| {
        let entry = &collection.entries[index];
        let own_keys = entry.has_own_table.then(|| keys(&entry.table));
        let mut found = anchors(image, own_keys.as_ref().unwrap_or(&shared_keys), side, threshold);
        // Exact copies are linked even if they are too plain to have anchors, unless they are flat.
        if image.levels.iter().filter(|&&level| level != image.levels[0]).nth(MIN_SURPRISES).is_some() {
            found.push(entry.fingerprint);
        }
        found.into_iter().map(move |hash| (hash, index))
    };
    let mut all: Vec<(u64, usize)> = images.par_iter().enumerate().flat_map_iter(anchors_of).collect();
    all.par_sort_unstable();

    let mut parents: Vec<usize> = (0..images.len()).collect();
    for pair in all.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let (a, b) = (root(&mut parents, pair[0].1), root(&mut parents, pair[1].1));
        parents[a.max(b)] = a.min(b);
    }
    (0..images.len()).map(|index| root(&mut parents, index)).collect()
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

/// A hash of each level's stored value, which is the same in any table.
fn keys(levels: &Levels) -> Vec<u32> {
    levels.values.iter().map(|value| Seed::new(value.to_bits()).bits() as u32).collect()
}

fn anchors(image: &Image, keys: &[u32], side: usize, threshold: u32) -> Vec<u64> {
    let Some(count) = (image.width + 1).checked_sub(side) else { return Vec::new() };
    let (mut found, mut windows) = (Vec::new(), vec![0u32; count]);
    let (mut recent, mut across, mut doubled) =
        (vec![0u32; side * count], vec![0u32; image.width], vec![0u32; image.width]);
    for row in 0..image.height() {
        for (hash, &level) in across.iter_mut().zip(image.row(row)) {
            *hash = keys.get(usize::from(level)).copied().unwrap_or(0);
        }
        vectorized!(_simd => {
            for step in (0..side.ilog2()).map(|power| 1 << power) {
                let factor = ACROSS.wrapping_pow(step as u32);
                for ((sum, first), second) in doubled.iter_mut().zip(&across).zip(&across[step..]) {
                    *sum = first.wrapping_mul(factor).wrapping_add(*second);
                }
                std::mem::swap(&mut across, &mut doubled);
            }
            let leaving = DOWN.wrapping_pow(side as u32);
            for ((window, old), &new) in windows.iter_mut().zip(&mut recent[row % side * count..]).zip(&across) {
                *window = window.wrapping_mul(DOWN).wrapping_add(new).wrapping_sub(old.wrapping_mul(leaving));
                *old = new;
            }
        });
        let Some(top) = (row + 1).checked_sub(side) else { continue };
        for (part, hashes) in windows.chunks(32).enumerate() {
            if hashes.iter().fold(false, |any, &hash| any | (hash < threshold)) {
                let columns = (32 * part..).zip(hashes).filter(|&(_, &hash)| hash < threshold);
                found.extend(columns.filter_map(|(left, _)| varied_hash(image, keys, top, left, side)));
            }
        }
    }
    found
}

/// A 64-bit hash of a window, unless it has a hole or could recur by chance.
fn varied_hash(image: &Image, keys: &[u32], top: usize, left: usize, side: usize) -> Option<u64> {
    let rows = (top..top + side).map(|row| &image.row(row)[left..left + side]);
    let mut surprises = 0;
    for (above, row) in rows.clone().zip(rows.clone().skip(1)) {
        for x in 1..side {
            let planar = row[x - 1].wrapping_add(above[x]).wrapping_sub(above[x - 1]);
            surprises += usize::from((row[x] != row[x - 1]) & (row[x] != above[x]) & (row[x] != planar));
        }
    }
    if surprises < MIN_SURPRISES || (image.has_holes && rows.clone().any(|row| row.contains(&MISSING))) {
        return None;
    }
    let mix = |hash: u64, &level: &u16| {
        (hash.rotate_left(23) ^ u64::from(keys[usize::from(level)])).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    Some(rows.flatten().fold(0, mix))
}
