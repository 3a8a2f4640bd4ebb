//! Two folds, so that every pixel is scored by a model that was fitted without it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::repeat;

use mirate_core::{Extent, Plane, Seed};
use serde::{Deserialize, Serialize};

use crate::split::links::Groups;
use crate::{Collection, Region, split::tiles};

/// With fewer independent images than this, an interval over them would say nothing.
const MIN_GROUPS: usize = 4;

/// One part in this many of a fold is set aside for validation.
const VALIDATION_PARTS: usize = 12;

/// A collection in two halves.
#[derive(Clone, Debug)]
pub struct Folds {
    /// The halves. A model fitted on one scores the other.
    pub folds: [Fold; 2],
    /// What was dealt out between them.
    pub split: Split,
    /// Images that share content with an earlier one: copies, overlapping crops, frames of a film.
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
    /// Large blocks of each image. Linked images have their blocks in common.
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
    pub fn new(collection: &Collection, images: &[Plane], extent: Extent, seed: Seed) -> Self {
        let Groups { of_image, shifted } = Groups::find(collection, images);
        let whole = |(index, &group): (usize, &usize)| Region {
            group,
            ..collection.region(index)
        };
        let mut regions: Vec<Region> = of_image.iter().enumerate().map(whole).collect();
        let linked = regions
            .iter()
            .filter(|region| region.group != region.image)
            .count();
        let mut weights = group_weights(&regions, images, extent);
        let largest = weights.values().max().copied().unwrap_or(0);
        let too_few =
            weights.len() < MIN_GROUPS || 4 * largest > 3 * weights.values().sum::<usize>();
        let split = if too_few {
            Split::Blocks
        } else {
            Split::Images
        };
        if split == Split::Blocks {
            regions = tiles::cut(collection, images, &regions);
            weights = group_weights(&regions, images, extent);
        }

        let mut order: Vec<(usize, usize)> = weights.into_iter().collect();
        order.sort_by_key(|&(group, weight)| (Reverse(weight), seed.index(group as u64).bits()));
        let (mut loads, mut side_of) = ([0, 0], BTreeMap::new());
        for (group, weight) in order {
            let side = usize::from(loads[1] < loads[0]);
            loads[side] += weight;
            side_of.insert(group, side);
        }
        let (first, second) = regions
            .into_iter()
            .partition(|region| side_of.get(&region.group) != Some(&1));
        let folds = [first, second]
            .map(|regions| Fold::new(regions, split, images, extent, seed.child("validation")));
        Self {
            folds,
            split,
            linked,
            overlapping: too_few && shifted,
        }
    }

    /// One fold of everything, for a model that will score other images.
    pub fn merged(&self, images: &[Plane], extent: Extent, seed: Seed) -> Fold {
        Fold::new(
            [&self.folds[0].regions[..], &self.folds[1].regions].concat(),
            self.split,
            images,
            extent,
            seed,
        )
    }
}

impl Fold {
    /// Validates on whole groups where there are many or where copies would leak, and otherwise
    /// on a band of each region, so that the fit still sees every image. The blocks of one group
    /// all give the same band.
    fn new(
        regions: Vec<Region>,
        split: Split,
        images: &[Plane],
        extent: Extent,
        seed: Seed,
    ) -> Self {
        let mut groups: Vec<usize> = group_weights(&regions, images, extent)
            .into_keys()
            .collect();
        let has_copies = split == Split::Images
            && groups.len() > 1
            && regions.iter().any(|region| region.group < region.image);
        let (mut training, mut validation) = (Vec::new(), Vec::new());
        if has_copies || groups.len() >= 4 * VALIDATION_PARTS {
            groups.sort_by_key(|&group| seed.index(group as u64).bits());
            groups.truncate(groups.len().div_ceil(VALIDATION_PARTS));
            groups.sort_unstable();
            (validation, training) = regions
                .iter()
                .cloned()
                .partition(|region| groups.binary_search(&region.group).is_ok());
        } else {
            let by_group = regions.chunk_by(|a, b| a.group == b.group).zip(0..);
            for (region, index) in
                by_group.flat_map(|(group, index)| group.iter().zip(repeat(index)))
            {
                let mut rows: Vec<usize> = Vec::new();
                region.for_each_run(&images[region.image], extent, |row, _| rows.push(row));
                rows.dedup();
                if rows.is_empty() {
                    continue;
                }
                let count = rows.len().div_ceil(VALIDATION_PARTS);
                let first = seed.index(index).below(rows.len() - count + 1);
                let band = rows[first]..rows[first + count - 1] + 1;
                let part = |rows| Region {
                    rows,
                    ..region.clone()
                };
                training.extend([
                    part(region.rows.start..band.start),
                    part(band.end..region.rows.end),
                ]);
                validation.push(part(band));
            }
        }
        Self {
            regions,
            training,
            validation,
        }
    }
}

/// The complete pixels of each group that has any.
fn group_weights(regions: &[Region], images: &[Plane], extent: Extent) -> BTreeMap<usize, usize> {
    let mut weights = BTreeMap::new();
    for region in regions {
        *weights.entry(region.group).or_default() +=
            region.complete_pixels(&images[region.image], extent);
    }
    weights.retain(|_, weight| *weight > 0);
    weights
}
