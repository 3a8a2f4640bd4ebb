//! The error of a mean over regions, some of which are not independent of each other.

use std::collections::BTreeMap;

use mirate_data::Region;
use mirate_estimators::{Mean, Total};

/// Frames that give an interval of their own, beside that over their common tiles.
const MIN_FRAMES: usize = 4;

/// The mean of some parts with its error over their groups, unless it has none or is not finite.
///
/// Where the groups are tiles that many frames have in common, they hide the differences between
/// frames. The error over frames is then taken if it gives the wider interval.
pub(crate) fn mean_by_group(parts: &[(&Region, Total)]) -> Option<Mean> {
    let groups = totals_by(parts, |region| region.group);
    let images = totals_by(parts, |region| region.image);
    let by_group = Mean::over(&groups).filter(|mean| mean.error.0.is_finite())?;
    let tiles_span_frames = groups.len() < parts.len() && images.len() < parts.len();
    if tiles_span_frames
        && images.len() >= MIN_FRAMES
        && let Some(by_frame) = Mean::over(&images)
    {
        return Some(by_group.or_wider(by_frame));
    }
    Some(by_group)
}

fn totals_by(parts: &[(&Region, Total)], label: fn(&Region) -> usize) -> Vec<Total> {
    let mut totals = BTreeMap::<usize, Total>::new();
    for (region, total) in parts {
        *totals.entry(label(region)).or_default() += *total;
    }
    totals.into_values().collect()
}
