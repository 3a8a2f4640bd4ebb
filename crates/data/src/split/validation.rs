//! Setting a part of a fold aside, to stop fits and to choose between models.

use std::ops::Range;

use mirate_core::{Extent, Plane, Seed};

use super::folds::group_weights;
use crate::{Image, Region, Split};

/// One part in this many of a fold is set aside for validation.
const VALIDATION_PARTS: usize = 12;

/// From this many groups on, whole ones are set aside. They show when a model learns by heart.
const MIN_GROUPS_TO_SPARE: usize = 4;

/// Under this many groups, those are too few to stand for all. One row in this many of the other
/// images then joins them.
const REPRESENTATIVE_GROUPS: usize = 48;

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
    /// At most `count` images, with evenly spread rows of each set aside, so that those rows miss nothing.
    pub fn of_rows(images: &[Image], count: usize, seed: Seed) -> Self {
        let mut numbers =
            rand::seq::index::sample(&mut seed.rng(), images.len(), count.min(images.len()))
                .into_vec();
        numbers.sort_unstable();
        let regions: Vec<Region> = numbers
            .iter()
            .map(|&number| Region::whole(number, &images[number]))
            .collect();
        let mut training = Vec::new();
        let mut validation = Vec::new();
        for region in &regions {
            let phase = seed.index(region.image as u64).below(VALIDATION_PARTS);
            let mut start = region.rows.start;
            for row in region.rows.clone().skip(phase).step_by(VALIDATION_PARTS) {
                training.push(region.with_rows(start..row));
                validation.push(region.with_rows(row..row + 1));
                start = row + 1;
            }
            training.push(region.with_rows(start..region.rows.end));
        }
        Self {
            regions,
            training,
            validation,
        }
    }

    /// Validates on other images than the training ones wherever there are enough.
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
        let has_copies = split == Split::Images
            && groups.len() > 1
            && regions.iter().any(|region| region.group < region.image);
        let mut fold = Self::unvalidated(regions);
        if has_copies || groups.len() >= REPRESENTATIVE_GROUPS {
            fold.spare_groups(groups, seed);
        } else if split == Split::Images && groups.len() >= MIN_GROUPS_TO_SPARE {
            fold.spare_groups(groups, seed);
            fold.spare_rows(REPRESENTATIVE_GROUPS, images, extent, seed);
        } else {
            fold.spare_rows(VALIDATION_PARTS, images, extent, seed);
        }
        fold
    }

    fn unvalidated(regions: Vec<Region>) -> Self {
        Self {
            training: regions.clone(),
            validation: Vec::new(),
            regions,
        }
    }

    fn spare_groups(&mut self, mut groups: Vec<usize>, seed: Seed) {
        groups.sort_by_key(|&group| seed.index(group as u64).bits());
        groups.truncate(groups.len().div_ceil(VALIDATION_PARTS));
        groups.sort_unstable();
        let spared = self
            .training
            .extract_if(.., |region| groups.binary_search(&region.group).is_ok());
        self.validation.extend(spared);
    }

    /// Sets aside one row in `parts`. The regions of one group all spare the same rows, since they
    /// show the same thing.
    fn spare_rows(&mut self, parts: usize, images: &[Image], extent: Extent, seed: Seed) {
        let regions = std::mem::take(&mut self.training);
        for (group, number) in regions.chunk_by(|a, b| a.group == b.group).zip(0..) {
            for region in group {
                let plane = &images[region.image].plane;
                if let Some(spared) = spared_rows(region, parts, plane, extent, seed.index(number))
                {
                    self.training
                        .push(region.with_rows(region.rows.start..spared.start));
                    self.training
                        .push(region.with_rows(spared.end..region.rows.end));
                    self.validation.push(region.with_rows(spared));
                }
            }
        }
    }
}

/// A random run of the rows that have complete pixels, unless there are none.
fn spared_rows(
    region: &Region,
    parts: usize,
    plane: &Plane,
    extent: Extent,
    seed: Seed,
) -> Option<Range<usize>> {
    let mut rows: Vec<usize> = Vec::new();
    region.for_each_run(plane, extent, |row, _| rows.push(row));
    rows.dedup();
    let count = rows.len().div_ceil(parts);
    let first = seed.below(rows.len() - count + 1);
    let spared = &rows[first..first + count];
    Some(*spared.first()?..spared.last()? + 1)
}
