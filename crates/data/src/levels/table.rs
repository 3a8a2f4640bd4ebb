//! Tables of grey levels, and the choice between a collection's table and an image's own.
//!
//! Each level owns the cell between the midpoints to its neighbours, and the end cells mirror
//! their inner half. Merging levels and moving cells are pointwise maps, which cannot raise the
//! multi-information, so every choice here leaves the bound a bound.

use std::ops::Range;

use mirate_core::MISSING;
use mirate_formats::{StoredImage, Values};

use super::histogram::Entry;
use super::listing::{listing_nats, subset_nats};
use super::outliers::tamed_positions;
use super::tails::{whole_bins_below, with_finer_tails};
use super::thresholds::Thresholds;
use super::{Histogram, Teeth};

/// Pixels that each level needs, on average, for its frequency to be known.
const PIXELS_PER_LEVEL: usize = 32;

/// A table may always have this many levels, and this many if the collection can fill them.
const MIN_LEVELS: usize = 256;
const USUAL_LEVELS: usize = 2048;

/// The bins of equal count that leave room, among the levels of a plane, for those of the tails.
const MAX_EQUAL_BINS: usize = 50_000;

/// Floats have no code if naming their values takes more than this a pixel. They repeat, but by some
/// rule that one table cannot hold, such as a gain for each row.
const MAX_NAMING_NATS: f64 = 1.5;

/// A table of levels.
#[derive(Clone, Debug)]
pub struct Levels {
    /// A stored value for each level: the middle one, where several were merged.
    pub values: Vec<f64>,
    /// The pixels at each level, in the images that the table was made for.
    pub counts: Vec<u64>,
    /// The edges of the cells, in stored units.
    pub edges: Vec<f64>,
    /// The nats that tell apart the values of each level, or `None` if the data are continuous.
    pub merged_nats: Option<Vec<f64>>,
    /// The nats that it takes to send this table.
    pub table_nats: f64,
    /// Whether each level is a single stored value.
    pub is_exact: bool,
    /// Whether its levels are the teeth of a comb, which no image needs told apart more finely.
    has_teeth: bool,
    /// In a shared table: the bins of equal count below each edge. A tail's level is only a part of one.
    bins_below: Vec<f64>,
    thresholds: Thresholds,
}

impl Levels {
    /// The table for a collection, with values merged if there are too many to count reliably in
    /// the collection, or in an image of `typical_pixels`.
    pub(crate) fn shared(pooled: &Histogram, typical_pixels: usize, teeth: Option<&Teeth>) -> Self {
        let for_an_image = (typical_pixels / 16).max(USUAL_LEVELS);
        let for_the_collection = pooled.pixels() as usize / PIXELS_PER_LEVEL;
        let limit = for_an_image
            .min(for_the_collection)
            .clamp(MIN_LEVELS, MISSING.into());
        let mut bins = bins_within(pooled, limit);
        if let Some(teeth) = teeth {
            bins = teeth.impose_on(&bins);
        }
        let mut table = Self::new(
            pooled,
            &tamed_positions(pooled),
            &bins,
            listing_nats(pooled),
        );
        table.has_teeth = teeth.is_some();
        table.bins_below = whole_bins_below(&table.counts);
        if !pooled.is_whole() && table.naming_nats() > MAX_NAMING_NATS * pooled.pixels() as f64 {
            table.merged_nats = None;
        }
        table
    }

    /// The nats that list the values and tell merged ones apart, over all pixels.
    fn naming_nats(&self) -> f64 {
        let merged = (0..=u16::MAX)
            .zip(&self.counts)
            .map(|(level, &count)| count as f64 * self.merged_nats_of(level));
        self.table_nats + merged.sum::<f64>()
    }

    /// The table of `count` levels that lie `step` apart, from `first` up.
    pub(crate) fn even(first: f64, step: f64, count: u16) -> Self {
        let values = (0..count).map(|level| first + f64::from(level) * step);
        let histogram = Histogram::from_sorted(values.clone().map(|value| (value, 1)));
        Self::new(
            &histogram,
            &Vec::from_iter(values),
            &singles(&histogram),
            0.0,
        )
    }

    /// An image's own table, if this shared one does not suit it.
    pub(crate) fn own_table(&self, histogram: &Histogram) -> Option<Self> {
        self.own_if_cheaper(histogram)
            .or_else(|| self.own_if_finer(histogram))
    }

    /// An image's own table, if this shared one merges its values into far too few levels, as it
    /// does where each image has a gain or an offset of its own.
    fn own_if_finer(&self, histogram: &Histogram) -> Option<Self> {
        let (low, high) = histogram.range()?;
        let pixels = histogram.pixels() as usize;
        let limit = (pixels / PIXELS_PER_LEVEL).min(USUAL_LEVELS);
        let bins_below = |edge: u16| self.bins_below[usize::from(edge)];
        let shared_levels =
            (bins_below(self.level_of(high) + 1) - bins_below(self.level_of(low))).ceil() as usize;
        if self.is_exact || self.has_teeth || limit.min(histogram.entries.len()) < 2 * shared_levels
        {
            return None;
        }
        let bins = bins_within(histogram, limit);
        // A spike's cell would differ from image to image, which the cap cannot see past merged values.
        let has_spike = histogram
            .counts()
            .any(|count| count as usize > 4 * pixels / limit);
        if has_spike && bins.len() < histogram.entries.len() {
            return None;
        }
        let cost = if histogram.is_discrete() {
            listing_nats(histogram)
        } else {
            0.0
        };
        Some(Self::new(
            histogram,
            &tamed_positions(histogram),
            &bins,
            cost,
        ))
    }

    /// An image's own table, if it saves more than it costs beside this shared one.
    fn own_if_cheaper(&self, histogram: &Histogram) -> Option<Self> {
        let levels = histogram.entries.len();
        if histogram.approximate || !(2..=MISSING.into()).contains(&levels) {
            return None;
        }
        let cost = match self.is_exact {
            true => subset_nats(self.values.len() as f64, levels as f64),
            false => listing_nats(histogram),
        };
        let gaps = histogram.entries.array_windows();
        let saving: f64 = gaps.map(|[below, above]| self.gap_nats(below, above)).sum();
        if saving <= cost {
            return None;
        }
        let positions: Vec<f64> = histogram.values().collect();
        let mut table = Self::new(histogram, &positions, &singles(histogram), cost);
        table.merged_nats = Some(vec![0.0; levels]);
        Some(table)
    }

    /// What a smooth model would waste on the levels between two successive values of an image.
    /// It spends no more there than on the rarer of the two.
    fn gap_nats(&self, below: &Entry, above: &Entry) -> f64 {
        let gap = self.level_of(above.value) - self.level_of(below.value);
        let repeats = below.count.min(above.count) - 1;
        repeats as f64 * f64::from(gap.max(1)).ln()
    }

    /// The nats that tell apart the values of one level.
    pub fn merged_nats_of(&self, level: u16) -> f64 {
        self.merged_nats
            .as_ref()
            .map_or(0.0, |nats| nats[usize::from(level)])
    }

    /// The level of a value.
    #[inline(always)]
    pub(crate) fn level_of(&self, value: f64) -> u16 {
        if value.is_nan() {
            MISSING
        } else {
            self.thresholds.passed_by(value)
        }
    }

    /// The level of each pixel of an image that has the given histogram.
    pub(crate) fn levels_of(&self, stored: StoredImage, histogram: &Histogram) -> Vec<u16> {
        let (mut codes, offset) = match stored.values {
            Values::Whole { codes, offset } => (codes, offset),
            Values::Real(values) => {
                return values.iter().map(|&value| self.level_of(value)).collect();
            }
        };
        let (low, high) = histogram.range().unwrap_or_default();
        let mut lookup = vec![0; (high - low) as usize + 1];
        for value in histogram.values() {
            lookup[(value - low) as usize] = self.level_of(value);
        }
        let lowest_code = (low - offset) as u16;
        for code in &mut codes {
            *code = lookup[usize::from(*code - lowest_code)];
        }
        codes
    }

    /// One level for each bin of entries. Cells are laid out by `positions`, one for each entry.
    fn new(
        histogram: &Histogram,
        positions: &[f64],
        bins: &[Range<usize>],
        table_nats: f64,
    ) -> Self {
        let entries = &histogram.entries;
        let levels: Vec<Entry> = bins
            .iter()
            .map(|bin| histogram.merged(bin.clone()))
            .collect();
        let merged_nats = bins.iter().map(|bin| (bin.len() as f64).ln());
        let borders = bins[1..]
            .iter()
            .map(|bin| (entries[bin.start - 1].value, entries[bin.start].value));
        Self {
            values: levels.iter().map(|level| level.value).collect(),
            counts: levels.iter().map(|level| level.count).collect(),
            edges: midpoint_edges(positions, bins),
            merged_nats: histogram.is_discrete().then(|| merged_nats.collect()),
            table_nats,
            is_exact: bins.len() == entries.len() && !histogram.approximate,
            has_teeth: false,
            bins_below: Vec::new(),
            thresholds: Thresholds::between(borders),
        }
    }
}

fn bins_within(histogram: &Histogram, limit: usize) -> Vec<Range<usize>> {
    if histogram.entries.len() <= limit {
        singles(histogram)
    } else {
        let bins = histogram.equal_bins(limit.min(MAX_EQUAL_BINS));
        histogram.join_rounding_errors(with_finer_tails(histogram, bins))
    }
}

fn singles(histogram: &Histogram) -> Vec<Range<usize>> {
    (0..histogram.entries.len())
        .map(|entry| entry..entry + 1)
        .collect()
}

fn midpoint_edges(positions: &[f64], bins: &[Range<usize>]) -> Vec<f64> {
    let last = positions.len() - 1;
    let edge_below = |entry: usize| positions[entry - 1].midpoint(positions[entry]);
    let mut edges = vec![positions[0] - (edge_below(1) - positions[0])];
    edges.extend(bins[1..].iter().map(|bin| edge_below(bin.start)));
    edges.push(positions[last] + (positions[last] - edge_below(last)));
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram(entries: impl IntoIterator<Item = (i32, u64)>) -> Histogram {
        Histogram::from_sorted(
            entries
                .into_iter()
                .map(|(value, count)| (value.into(), count)),
        )
    }

    #[test]
    fn cells_lie_between_midpoints_and_the_ends_mirror() {
        let levels = Levels::shared(&histogram([(0, 900), (2, 900), (8, 900)]), 2700, None);
        assert_eq!(levels.edges, [-1.0, 1.0, 5.0, 11.0]);
        assert_eq!(
            [0.0, 2.0, 8.0, f64::NAN].map(|value| levels.level_of(value)),
            [0, 1, 2, MISSING]
        );
    }

    #[test]
    fn a_comb_gets_its_own_table_but_sparse_values_do_not() {
        let shared = Levels::shared(
            &histogram((0..4000).map(|value| (value, 1000))),
            1 << 20,
            None,
        );
        let comb = histogram((0..200).map(|level| (17 * level, 500)));
        assert_eq!(
            shared.own_if_cheaper(&comb).unwrap().edges[..2],
            [-8.5, 8.5]
        );
        let mostly_zero =
            histogram((0..200).map(|level| (17 * level, if level == 0 { 99_000 } else { 1 })));
        assert!(shared.own_if_cheaper(&mostly_zero).is_none());
    }

    #[test]
    fn deep_values_are_merged_and_a_clipped_value_stands_alone() {
        let pooled =
            histogram((0..30_000).map(|value| (value, if value == 29_999 { 5000 } else { 1 })));
        let levels = Levels::shared(&pooled, 400, None);
        assert!((500..=1100).contains(&levels.values.len()));
        let merged = levels.merged_nats.unwrap();
        assert_eq!(merged.last(), Some(&0.0));
        assert!((merged.iter().map(|nats| nats.exp()).sum::<f64>() - 30_000.0).abs() < 1e-6);
    }

    #[test]
    fn a_hot_pixel_is_drawn_in() {
        let pooled = histogram((0..20).map(|value| (value, 1000)).chain([(65_535, 3)]));
        let levels = Levels::shared(&pooled, 20_000, None);
        assert!(levels.edges[21] < 100.0);
        assert_eq!(
            (levels.level_of(65_535.0), levels.values[20]),
            (20, 65_535.0)
        );
    }
}
