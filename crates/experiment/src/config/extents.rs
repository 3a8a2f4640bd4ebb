//! Making the jobs that will be compared score the same pixels.

use std::collections::BTreeSet;

use mirate_core::Extent;

use super::Panel;
use crate::job::Series;

/// Widens each job's extent to the box around those of its sweep, and of every sweep that a panel
/// sets beside that.
pub(super) fn share_extents(series: &mut [Series], panels: &[Panel]) {
    let sweeps = series.last().map_or(0, |last| last.sweep_number + 1);
    // Sweeps that are compared get the same family: the least of their numbers.
    let mut families: Vec<usize> = (0..sweeps).collect();
    for panel in panels {
        let compared = series.iter().filter(|series| panel.compares(series));
        let joined: BTreeSet<usize> = compared
            .filter(|series| !series.job.is_analytic())
            .map(|series| families[series.sweep_number])
            .collect();
        for family in families.iter_mut().filter(|family| joined.contains(family)) {
            *family = joined.first().copied().unwrap_or(*family);
        }
    }

    let mut extents = vec![Extent::default(); sweeps];
    for series in series.iter().filter(|series| !series.job.is_analytic()) {
        let extent = &mut extents[families[series.sweep_number]];
        *extent = enclosing(*extent, series.job.extent);
    }
    for series in series.iter_mut().filter(|series| !series.job.is_analytic()) {
        series.job.extent = extents[families[series.sweep_number]];
    }
}

fn enclosing(first: Extent, second: Extent) -> Extent {
    Extent {
        up: first.up.max(second.up),
        left: first.left.max(second.left),
        right: first.right.max(second.right),
    }
}
