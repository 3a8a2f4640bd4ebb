//! Two folds, so that every pixel is scored by a model that was fitted without it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use mirate_core::{Extent, Image, Seed};
use serde::{Deserialize, Serialize};

use crate::{Collection, Region, groups};

/// With fewer independent images than this, an interval over them would say nothing.
const MIN_GROUPS: usize = 4;

/// Blocks along each side of an image, when there are too few images.
const BLOCKS: usize = 4;

/// One part in this many of a fold is set aside for validation.
const VALIDATION_PARTS: usize = 12;

/// A collection in two halves.
#[derive(Clone, Debug)]
pub struct Folds {
    /// The halves. A model fitted on one scores the other.
    pub folds: [Fold; 2],
    /// What was dealt out between them.
    pub split: Split,
    /// Images that are copies or overlapping crops of an earlier one.
    pub linked: usize,
    /// Whether so many were linked that the folds had to share content.
    pub overlapping: bool,
}

/// The units of a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Split {
    /// Whole images, or groups of them.
    Images,
    /// Large blocks of each image.
    Blocks,
}

/// Regions that are fitted together.
#[derive(Clone, Debug)]
pub struct Fold {
    /// All of the fold.
    pub regions: Vec<Region>,
    /// The part that models are fitted on.
    pub training: Vec<Region>,
    /// The rest, which stops fits and chooses between models.
    pub validation: Vec<Region>,
}

impl Folds {
    /// Splits the images of a collection, balancing the pixels that are complete within `extent`.
    pub fn new(collection: &Collection, images: &[Image], extent: Extent, seed: Seed) -> Self {
        let mut regions = grouped_regions(collection, images);
        let linked = regions.iter().filter(|region| region.group != region.image).count();
        let weigh = |regions: &[Region]| group_weights(regions, images, extent);
        let weights = weigh(&regions);
        let largest = weights.values().max().copied().unwrap_or(0);
        let too_few = weights.len() < MIN_GROUPS || 4 * largest > 3 * weights.values().sum::<usize>();
        let overlapping = too_few && linked > 0;
        if overlapping {
            regions.iter_mut().for_each(|region| region.group = region.image);
        }
        let split =
            if too_few && (linked == 0 || images.len() < MIN_GROUPS) { Split::Blocks } else { Split::Images };
        if split == Split::Blocks {
            regions = regions
                .iter()
                .flat_map(blocks)
                .zip(0..)
                .map(|(block, group)| Region { group, ..block })
                .collect();
        }

        let mut order: Vec<(usize, usize)> = weigh(&regions).into_iter().collect();
        order.sort_by_key(|&(group, weight)| (Reverse(weight), seed.index(group as u64).bits()));
        let (mut loads, mut side_of) = ([0, 0], BTreeMap::new());
        for (group, weight) in order {
            let side = usize::from(loads[1] < loads[0]);
            loads[side] += weight;
            side_of.insert(group, side);
        }
        let (first, second) = regions.into_iter().partition(|region| side_of.get(&region.group) != Some(&1));
        let folds =
            [first, second].map(|regions| Fold::new(regions, images, extent, seed.child("validation")));
        Self { folds, split, linked, overlapping }
    }

    /// One fold of everything, for a model that will score other images.
    pub fn merged(&self, images: &[Image], extent: Extent, seed: Seed) -> Fold {
        Fold::new([&self.folds[0].regions[..], &self.folds[1].regions].concat(), images, extent, seed)
    }
}

impl Fold {
    /// Validates on whole groups where there are many or where copies would leak, and otherwise
    /// on a band of each region, so that the fit still sees every image.
    fn new(regions: Vec<Region>, images: &[Image], extent: Extent, seed: Seed) -> Self {
        let mut groups: Vec<usize> = group_weights(&regions, images, extent).into_keys().collect();
        let has_copies = groups.len() > 1 && regions.iter().any(|region| region.group < region.image);
        let (mut training, mut validation) = (Vec::new(), Vec::new());
        if has_copies || groups.len() >= 4 * VALIDATION_PARTS {
            groups.sort_by_key(|&group| seed.index(group as u64).bits());
            groups.truncate(groups.len().div_ceil(VALIDATION_PARTS));
            groups.sort_unstable();
            (validation, training) =
                regions.iter().cloned().partition(|region| groups.binary_search(&region.group).is_ok());
        } else {
            for (region, index) in regions.iter().zip(0..) {
                let mut rows: Vec<usize> = Vec::new();
                region.for_each_run(&images[region.image], extent, |row, _| rows.push(row));
                rows.dedup();
                if rows.is_empty() {
                    continue;
                }
                let count = rows.len().div_ceil(VALIDATION_PARTS);
                let first = seed.index(index).below(rows.len() - count + 1);
                let band = rows[first]..rows[first + count - 1] + 1;
                let part = |rows| Region { rows, ..region.clone() };
                training.extend([part(region.rows.start..band.start), part(band.end..region.rows.end)]);
                validation.push(part(band));
            }
        }
        Self { regions, training, validation }
    }
}

fn grouped_regions(collection: &Collection, images: &[Image]) -> Vec<Region> {
    let groups = if images.len() > 1 { groups::find(collection, images) } else { vec![0] };
    groups
        .into_iter()
        .enumerate()
        .map(|(index, group)| Region { group, ..collection.region(index) })
        .collect()
}

/// The complete pixels of each group that has any.
fn group_weights(regions: &[Region], images: &[Image], extent: Extent) -> BTreeMap<usize, usize> {
    let mut weights = BTreeMap::new();
    for region in regions {
        *weights.entry(region.group).or_default() += region.complete_pixels(&images[region.image], extent);
    }
    weights.retain(|_, weight| *weight > 0);
    weights
}

fn blocks(region: &Region) -> impl Iterator<Item = Region> {
    let part = |range: &Range<usize>, index: usize| {
        range.start + index * range.len() / BLOCKS..range.start + (index + 1) * range.len() / BLOCKS
    };
    (0..BLOCKS * BLOCKS).map(move |index| Region {
        rows: part(&region.rows, index / BLOCKS),
        columns: part(&region.columns, index % BLOCKS),
        ..*region
    })
}
