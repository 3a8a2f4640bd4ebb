//! Two folds, so that every pixel is scored by a model that was fitted without it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use mirate_core::{Extent, Seed};
use serde::{Deserialize, Serialize};

use super::links::Groups;
use super::recurrence::recurrence_rate;
use super::tiles;
use crate::{Fold, Image, Multichannel, Region};

/// With fewer independent images than this, an interval over them would say nothing.
const MIN_GROUPS: usize = 4;

/// Nor would it if one of them had more than this share of the pixels.
const MAX_GROUP_SHARE: f64 = 0.75;

/// A dataset in two halves.
#[derive(Clone, Debug)]
pub struct Folds {
    /// The halves. A model fitted on one scores the other.
    pub folds: [Fold; 2],
    /// What was dealt out between them.
    pub split: Split,
    /// Images that share content with an earlier one: copies, overlapping crops, frames of a video.
    pub linked: usize,
    /// Whether most images resemble the one before them, as slices and frames do.
    pub is_series: bool,
    /// Whether the folds are the earlier and the later half of each film, since its content moves.
    pub is_split_in_time: bool,
    /// Whether so many were linked that the folds had to share content.
    pub overlapping: bool,
    /// How often a window of a small image recurs in another that it could not be kept together with.
    /// The folds share about 1/`recurrence` different windows.
    pub recurrence: f64,
    groups_of_second: HashSet<usize>,
}

/// The units of a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Split {
    /// Whole images, or groups of them.
    Images,
    /// Sixteen tiles of each image, which results call blocks. Linked images have theirs in common.
    Blocks,
}

impl Folds {
    /// Splits some images, balancing the pixels that are complete within `extent`.
    pub fn new(multichannel: &Multichannel, extent: Extent, seed: Seed) -> Self {
        let images = &multichannel.first().images;
        let groups = Groups::find(multichannel);
        let mut regions = groups.regions(images);
        let linked = groups.linked_volumes(images);
        let is_series = groups.form_a_series(images);

        let mut weights = group_weights(&regions, images, extent);
        let split = if are_enough(&weights) {
            Split::Images
        } else {
            Split::Blocks
        };
        if split == Split::Blocks {
            regions = tiles::cut(images, &regions);
            weights = group_weights(&regions, images, extent);
        }
        let tiles_share_content = split == Split::Blocks && groups.shifted;
        // Content moves within a film, and not from one image to another.
        let is_split_in_time = tiles_share_content && linked == 0;
        let overlapping = tiles_share_content && linked > 0;
        let kept_together = match split {
            Split::Images => groups.of_image,
            Split::Blocks if overlapping => (0..images.len()).collect(),
            Split::Blocks => groups.found,
        };
        let groups_of_second = match is_split_in_time {
            true => tiles::part_halves(&mut regions, images),
            false => deal(weights, seed),
        };
        let (second, first) = regions
            .into_iter()
            .partition(|region| groups_of_second.contains(&region.group));
        let fold = |regions| Fold::new(regions, split, images, extent, seed.child("validation"));
        let recurrence = |channel: usize| {
            let images = &multichannel.channels[channel].images;
            recurrence_rate(images, &kept_together, seed.child("recurrence"))
        };
        Self {
            folds: [first, second].map(fold),
            split,
            linked,
            is_series,
            is_split_in_time,
            overlapping,
            recurrence: multichannel
                .sampled_channels()
                .into_iter()
                .map(recurrence)
                .fold(0.0, f64::max),
            groups_of_second,
        }
    }

    /// Every image whole, in the group of those that it is linked to.
    pub fn linked_regions(multichannel: &Multichannel) -> Vec<Region> {
        Groups::find(multichannel).regions(&multichannel.first().images)
    }

    /// The number of independent scenes.
    pub fn scenes(&self) -> usize {
        let scenes: HashSet<usize> = self.regions().map(|region| region.scene).collect();
        scenes.len()
    }

    /// The regions of both folds.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.folds
            .iter()
            .flat_map(|fold| fold.regions.iter().cloned())
    }

    /// The fold that a region is in: 0 or 1.
    pub fn fold_of(&self, region: &Region) -> usize {
        usize::from(self.groups_of_second.contains(&region.group))
    }

    /// Which part of its image a region is, if images are cut into tiles, and otherwise 0.
    pub fn tile_of(&self, region: &Region) -> usize {
        match self.split {
            Split::Images => 0,
            Split::Blocks => region.group % tiles::PER_IMAGE,
        }
    }

    /// One fold of everything, for a model that will score other images.
    pub fn merged(&self, images: &[Image], extent: Extent, seed: Seed) -> Fold {
        Fold::new(self.regions().collect(), self.split, images, extent, seed)
    }
}

/// The complete pixels of each group that has any.
pub(super) fn group_weights(
    regions: &[Region],
    images: &[Image],
    extent: Extent,
) -> BTreeMap<usize, usize> {
    let mut weights = BTreeMap::new();
    for region in regions {
        let pixels = region.complete_pixels(&images[region.image].plane, extent);
        *weights.entry(region.group).or_default() += pixels;
    }
    weights.retain(|_, weight| *weight > 0);
    weights
}

fn are_enough(weights: &BTreeMap<usize, usize>) -> bool {
    let limit = MAX_GROUP_SHARE * weights.values().sum::<usize>() as f64;
    weights.len() >= MIN_GROUPS && weights.values().all(|&weight| weight as f64 <= limit)
}

/// Gives each group, from the heaviest down, to the lighter fold. Returns those of the second.
fn deal(weights: BTreeMap<usize, usize>, seed: Seed) -> HashSet<usize> {
    let mut order: Vec<(usize, usize)> = weights.into_iter().collect();
    order.sort_by_key(|&(group, weight)| (Reverse(weight), seed.index(group as u64).bits()));
    let mut loads = [0, 0];
    let mut second = HashSet::new();
    for (group, weight) in order {
        if loads[1] < loads[0] {
            loads[1] += weight;
            second.insert(group);
        } else {
            loads[0] += weight;
        }
    }
    second
}
