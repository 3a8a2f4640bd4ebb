//! Carrying a table on past an end that is not clipped.
//!
//! An end cell takes all values beyond it, which lowers the entropy of the means nearby. Where the
//! values merely run out, as in a blank frame, that would understate the noise. So would the wide cells
//! beside a gap, as between the frames of a series of flat fields, so each side of it has an end.

use std::ops::Range;

use itertools::Itertools;

use super::{NoiseLaw, StoredLevels};

/// An end may be clipped if it has more than this many pixels, and this share of all.
const STRAY_PIXELS: f64 = 3.0;
const STRAY_SHARE: f64 = 3e-4;

/// The cells that are added to an end, each half a standard deviation wide or more.
const CELLS: usize = 24;

/// A gap is wider than this many standard deviations, and than this many of the steps beside it.
const GAP_DEVIATIONS: f64 = 6.0;
const GAP_STEPS: f64 = 4.0;

/// The runs of levels between the gaps of a discrete table.
pub(super) fn islands(law: NoiseLaw, levels: StoredLevels) -> impl Iterator<Item = Range<usize>> {
    let is_single = move |level| levels.merged_nats.is_some_and(|nats| nats[level] == 0.0);
    let around = levels.values.array_windows().zip(2..);
    let starts = around.filter(move |&([before, below, above, after], level)| {
        let least = GAP_DEVIATIONS * law.variance(*above).sqrt();
        let least = least.max(GAP_STEPS * (below - before).max(after - above));
        // A far outlier's cell was drawn in, and so has no gap beside it.
        let is_in_place = levels.level_at(*below) == level - 1 && levels.level_at(*above) == level;
        above - below > least && is_in_place && is_single(level - 1) && is_single(level)
    });
    let bounds = itertools::chain!([0], starts.map(|(_, level)| level), [levels.values.len()]);
    bounds.tuple_windows().map(|(start, end)| start..end)
}

pub(super) struct Padded {
    /// The cells that were added below the table's.
    pub below: usize,
    values: Vec<f64>,
    edges: Vec<f64>,
    merged_nats: Option<Vec<f64>>,
}

impl Padded {
    pub fn new(law: NoiseLaw, levels: StoredLevels, island: Range<usize>) -> Self {
        let strays = STRAY_PIXELS + STRAY_SHARE * levels.counts.iter().sum::<u64>() as f64;
        let mut padded = Self::of_island(levels, island.clone());
        let step = (0..island.len())
            .map(|level| padded.levels().step(level))
            .fold(f64::INFINITY, f64::min);
        for (level, edge, direction) in [
            (island.end - 1, padded.edges[island.len()], 1.0),
            (island.start, padded.edges[0], -1.0),
        ] {
            if levels.counts[level] as f64 <= strays {
                let steps = (0.5 * law.variance(edge).sqrt() / step).ceil().max(1.0);
                for _ in 0..CELLS {
                    padded.add_cell(direction * steps * step, steps.ln());
                }
            }
        }
        padded
    }

    /// A cell beside a gap reaches as far into it as it does the other way.
    fn of_island(levels: StoredLevels, island: Range<usize>) -> Self {
        let values = levels.values[island.clone()].to_vec();
        let mut edges = levels.edges[island.start..=island.end].to_vec();
        let last = island.len() - 1;
        if island.start > 0 {
            edges[0] = 2.0 * values[0] - edges[1];
        }
        if island.end < levels.values.len() {
            edges[last + 1] = 2.0 * values[last] - edges[last];
        }
        Self {
            below: 0,
            values,
            edges,
            merged_nats: levels.merged_nats.map(|nats| nats[island].to_vec()),
        }
    }

    /// It has no counts.
    pub fn levels(&self) -> StoredLevels<'_> {
        StoredLevels {
            values: &self.values,
            counts: &[],
            edges: &self.edges,
            merged_nats: self.merged_nats.as_deref(),
        }
    }

    /// A negative width goes below the others.
    fn add_cell(&mut self, width: f64, merged_nats: f64) {
        let is_below = width < 0.0;
        let place = if is_below { 0 } else { self.values.len() };
        let edge = self.edges[place];
        self.values.insert(place, edge + width / 2.0);
        self.edges
            .insert(place + usize::from(!is_below), edge + width);
        if let Some(nats) = &mut self.merged_nats {
            nats.insert(place, merged_nats);
        }
        self.below += usize::from(is_below);
    }
}
