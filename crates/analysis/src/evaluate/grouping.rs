//! The error of a mean over regions, some of which are not independent of each other.

use std::collections::BTreeMap;

use mirate_data::Region;
use mirate_estimators::{Mean, Total};

/// Frames that give an interval of their own, beside that over their common tiles.
const MIN_FRAMES: usize = 4;

/// The mean of some parts with its error over their groups, unless it has none or is not finite.
///
/// Where the groups are tiles, they hide the differences between the scenes that they were cut from,
/// and between the frames that have them in common. The widest of those intervals is then taken.
pub(crate) fn mean_by_group(parts: &[(Region, Total)]) -> Option<Mean> {
    let totals =
        |label: fn(&Region) -> usize| Vec::from_iter(totals_by(parts, label).into_values());
    let groups = totals(|region| region.group);
    let scenes = totals(|region| region.scene);
    let images = totals(|region| region.image);
    let mut mean = Mean::over(&groups).filter(|mean| mean.error.0.is_finite())?;
    let are_tiles = scenes.len() < groups.len();
    if are_tiles && let Some(by_scene) = Mean::over(&scenes) {
        mean = mean.or_wider(by_scene);
    }
    if are_tiles
        && images.len() >= MIN_FRAMES
        && let Some(by_frame) = Mean::over(&images)
    {
        mean = mean.or_wider(by_frame);
    }
    Some(mean)
}

/// The sum of the parts that have each label.
pub(crate) fn totals_by(
    parts: &[(Region, Total)],
    label: fn(&Region) -> usize,
) -> BTreeMap<usize, Total> {
    let mut totals = BTreeMap::<usize, Total>::new();
    for (region, total) in parts {
        *totals.entry(label(region)).or_default() += *total;
    }
    totals
}
