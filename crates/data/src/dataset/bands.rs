//! The rows that stand for each plane of a collection that is too large to hold.

use std::ops::Range;

use mirate_core::{Extent, Seed};

use super::record::Record;

/// Thinner bands would be mostly context.
const MIN_BAND_ROWS: usize = 32;

/// The most slices in a row that have the same band.
const MAX_SLAB_SLICES: usize = 32;

/// The rows of a plane that stay in memory.
#[derive(Clone, Debug)]
pub(super) struct KeptRows {
    /// Those that are scored and trained on. There are none if the plane is only read by later slices.
    pub targets: Range<usize>,
    /// Those, and the rows that they and later planes need as neighbours.
    pub all: Range<usize>,
}

/// How one in `parts` of the rows of each plane is chosen.
pub(super) struct Banding {
    pub parts: usize,
    pub extent: Extent,
    /// The slices that read each slice.
    pub later_slices: usize,
    /// Whether any later plane reads a plane, and so looks below its own row.
    pub has_later_planes: bool,
    pub seed: Seed,
}

impl Banding {
    /// The rows of each of one channel's planes, or `None` where no row is needed.
    pub fn kept_rows(&self, records: &[Record]) -> Vec<Option<KeptRows>> {
        let volumes = records.chunk_by(|_, record| record.slice > 0);
        volumes.flat_map(|slices| self.of_volume(slices)).collect()
    }

    /// Successive slabs of slices take successive bands, so that the bands sweep the volume evenly.
    fn of_volume(&self, slices: &[Record]) -> Vec<Option<KeptRows>> {
        let height = slices[0].height;
        let slab_slices = (slices.len() / self.parts).clamp(1, MAX_SLAB_SLICES);
        let first = self.seed.index(slices[0].number as u64).below(self.parts);
        let targets = |slice: usize| self.band(height, (first + slice / slab_slices) % self.parts);
        let below = if self.has_later_planes {
            self.extent.around()
        } else {
            0
        };
        let kept = |slice: usize| {
            let readers = slice..slices.len().min(slice + 1 + self.later_slices);
            let needed = readers
                .filter_map(targets)
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
            Some(KeptRows {
                targets: targets(slice).unwrap_or(needed.start..needed.start),
                all: needed.start.saturating_sub(self.extent.up)..(needed.end + below).min(height),
            })
        };
        (0..slices.len()).map(kept).collect()
    }

    /// The band of the given number among `parts`. A low plane has fewer, down to one that is all of it.
    fn band(&self, height: usize, number: usize) -> Option<Range<usize>> {
        let bands = self.parts.min(height / MIN_BAND_ROWS).max(1);
        (number < bands).then(|| number * height / bands..(number + 1) * height / bands)
    }
}
