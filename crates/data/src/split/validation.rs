//! Setting a part of a fold aside, to stop fits and to choose between models.

use std::ops::Range;

use mirate_core::{Extent, Plane, Seed};

use super::folds::group_weights;
use crate::{Image, Region, Split};

/// One part in this many of a fold is set aside for validation.
const VALIDATION_PARTS: usize = 12;

/// From this many groups on, a fit can spare whole ones.
const MIN_GROUPS_TO_SPARE: usize = 48;

/// Regions that are fitted together.
#[derive(Clone, Debug)]
pub struct Fold {
    /// All of the fold.
    pub regions: Vec<Region>,
    /// The part that models are fitted on.
    pub training: Vec<Region>,
    /// The rest.
    pub validation: Vec<Region>,
}

impl Fold {
    /// Validates on whole groups where there are many or where copies would leak, and otherwise
    /// on some rows of each region, so that the fit still sees every image.
    pub(super) fn new(
        regions: Vec<Region>,
        split: Split,
        images: &[Image],
        extent: Extent,
        seed: Seed,
    ) -> Self {
        let groups: Vec<usize> = group_weights(&regions, images, extent)
            .into_keys()
            .collect();
        let has_copies =
            split == Split::Images && regions.iter().any(|region| region.group < region.image);
        if groups.len() >= MIN_GROUPS_TO_SPARE || (has_copies && groups.len() > 1) {
            Self::sparing_groups(regions, groups, seed)
        } else {
            Self::sparing_rows(regions, images, extent, seed)
        }
    }

    fn sparing_groups(regions: Vec<Region>, mut groups: Vec<usize>, seed: Seed) -> Self {
        groups.sort_by_key(|&group| seed.index(group as u64).bits());
        groups.truncate(groups.len().div_ceil(VALIDATION_PARTS));
        groups.sort_unstable();
        let is_spared = |region: &Region| groups.binary_search(&region.group).is_ok();
        let (validation, training) = regions.iter().cloned().partition(is_spared);
        Self {
            regions,
            training,
            validation,
        }
    }

    /// The regions of one group all spare the same rows, since they show the same thing.
    fn sparing_rows(regions: Vec<Region>, images: &[Image], extent: Extent, seed: Seed) -> Self {
        let mut training = Vec::new();
        let mut validation = Vec::new();
        for (group, number) in regions.chunk_by(|a, b| a.group == b.group).zip(0..) {
            for region in group {
                let plane = &images[region.image].plane;
                if let Some(spared) = spared_rows(region, plane, extent, seed.index(number)) {
                    training.push(region.with_rows(region.rows.start..spared.start));
                    training.push(region.with_rows(spared.end..region.rows.end));
                    validation.push(region.with_rows(spared));
                }
            }
        }
        Self {
            regions,
            training,
            validation,
        }
    }
}

/// A random run of the rows that have complete pixels, unless there are none.
fn spared_rows(region: &Region, plane: &Plane, extent: Extent, seed: Seed) -> Option<Range<usize>> {
    let mut rows: Vec<usize> = Vec::new();
    region.for_each_run(plane, extent, |row, _| rows.push(row));
    rows.dedup();
    let count = rows.len().div_ceil(VALIDATION_PARTS);
    let first = seed.below(rows.len() - count + 1);
    let spared = &rows[first..first + count];
    Some(*spared.first()?..spared.last()? + 1)
}
