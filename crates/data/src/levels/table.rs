//! Tables of grey levels, and the choice between a collection's table and an image's own.
//!
//! Each level owns the cell between the midpoints to its neighbours, and the end cells mirror
//! their inner half. Merging levels and moving cells are pointwise maps, which cannot raise the
//! multi-information, so every choice here leaves the bound a bound.

use std::ops::Range;

use mirate_core::MISSING;

use crate::levels::histogram::Histogram;
use crate::levels::thresholds::Thresholds;
use mirate_formats::StoredImage;
use mirate_formats::Values;

/// Pixels that each level needs, on average, for its frequency to be known.
const PIXELS_PER_LEVEL: u64 = 32;

/// A table of levels.
#[derive(Clone, Debug)]
pub struct Levels {
    /// A stored value for each level: the middle one, where several were merged.
    pub values: Vec<f64>,
    /// The edges of the cells, in stored units.
    pub edges: Vec<f64>,
    /// The nats that tell apart the values of each level, or `None` if the data are continuous.
    pub merged_nats: Option<Vec<f64>>,
    /// The nats that it takes to send this table.
    pub table_nats: f64,
    /// Whether each level is a single stored value.
    pub is_exact: bool,
    thresholds: Thresholds,
}

impl Levels {
    /// The table for a collection, with values merged if there are too many to count reliably in
    /// the collection or in an image of `typical_pixels`.
    pub(crate) fn shared(pooled: &Histogram, typical_pixels: usize) -> Self {
        let affordable = (typical_pixels / 16)
            .max(2048)
            .min((pooled.pixels() / PIXELS_PER_LEVEL) as usize);
        let limit = affordable.clamp(256, MISSING.into());
        let bins = if pooled.entries.len() <= limit {
            singles(pooled)
        } else {
            pooled.equal_bins(limit)
        };
        Self::new(
            pooled,
            &tamed_positions(pooled),
            &bins,
            listing_nats(pooled),
        )
    }

    /// An image's own table, if it saves more than it costs beside this shared one.
    pub(crate) fn own_if_cheaper(&self, histogram: &Histogram) -> Option<Self> {
        let entries = &histogram.entries;
        if histogram.approximate || !(2..=MISSING.into()).contains(&entries.len()) {
            return None;
        }
        let cost = match self.is_exact {
            true => {
                (self.values.len() as f64).ln()
                    + log_choose(self.values.len() as f64, entries.len() as f64)
            }
            false => listing_nats(histogram),
        };
        // A gap only saves what a smooth model would have spent on it, which the rarer side limits.
        let saving = |pair: &[(f64, u64)]| {
            let gap = self.level_of(pair[1].0) - self.level_of(pair[0].0);
            (pair[0].1.min(pair[1].1) - 1) as f64 * f64::from(gap.max(1)).ln()
        };
        (entries.windows(2).map(saving).sum::<f64>() > cost).then(|| {
            let positions: Vec<f64> = entries.iter().map(|entry| entry.0).collect();
            Self {
                merged_nats: Some(vec![0.0; entries.len()]),
                ..Self::new(histogram, &positions, &singles(histogram), cost)
            }
        })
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

    /// The level of each pixel of a picture that has the given histogram.
    pub(crate) fn index(&self, picture: StoredImage, histogram: &Histogram) -> Vec<u16> {
        match picture.values {
            Values::Real(values) => values.iter().map(|&value| self.level_of(value)).collect(),
            Values::Whole { mut codes, offset } => {
                let (low, high) = histogram.range().unwrap_or_default();
                let (mut table, first) =
                    (vec![0; (high - low) as usize + 1], (low - offset) as u16);
                for &(value, _) in &histogram.entries {
                    table[(value - low) as usize] = self.level_of(value);
                }
                codes
                    .iter_mut()
                    .for_each(|code| *code = table[usize::from(*code - first)]);
                codes
            }
        }
    }

    /// One level for each bin of entries. Cells are laid out by `positions`, one for each entry.
    fn new(
        histogram: &Histogram,
        positions: &[f64],
        bins: &[Range<usize>],
        table_nats: f64,
    ) -> Self {
        let (entries, last) = (&histogram.entries, positions.len() - 1);
        let between = |entry: usize| positions[entry - 1].midpoint(positions[entry]);
        let mut edges = vec![positions[0] - (between(1) - positions[0])];
        edges.extend(bins[1..].iter().map(|bin| between(bin.start)));
        edges.push(positions[last] + (positions[last] - between(last)));
        Self {
            values: bins
                .iter()
                .map(|bin| entries[bin.start + bin.len() / 2].0)
                .collect(),
            edges,
            merged_nats: histogram
                .is_discrete()
                .then(|| bins.iter().map(|bin| (bin.len() as f64).ln()).collect()),
            table_nats,
            is_exact: bins.len() == entries.len() && !histogram.approximate,
            thresholds: Thresholds::between(
                bins[1..]
                    .iter()
                    .map(|bin| (entries[bin.start - 1].0, entries[bin.start].0)),
            ),
        }
    }
}

fn singles(histogram: &Histogram) -> Vec<Range<usize>> {
    (0..histogram.entries.len())
        .map(|entry| entry..entry + 1)
        .collect()
}

/// The values, with far outliers such as hot pixels drawn in so that they cannot ruin a fit.
/// Those more than a span beyond the central 99.8% are spread evenly over one more span.
fn tamed_positions(histogram: &Histogram) -> Vec<f64> {
    let mut positions: Vec<f64> = histogram.entries.iter().map(|entry| entry.0).collect();
    let tail = histogram.pixels() / 1000;
    let in_tail = |seen: &mut u64, entry: &(f64, u64)| {
        *seen += entry.1;
        (*seen <= tail).then_some(())
    };
    let low = positions[histogram.entries.iter().scan(0, in_tail).count()];
    let high =
        positions[positions.len() - 1 - histogram.entries.iter().rev().scan(0, in_tail).count()];
    let mut gaps: Vec<f64> = positions.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let middle = (gaps.len() - 1) / 2;
    let span = (high - low).max(16.0 * *gaps.select_nth_unstable_by(middle, f64::total_cmp).1);

    let below = positions.partition_point(|&value| value < low - span);
    let above = positions.len() - positions.partition_point(|&value| value <= high + span);
    for (rank, position) in (1..).zip(positions[..below].iter_mut().rev()) {
        *position = position.max(low - span * (1.0 + f64::from(rank) / below as f64));
    }
    let first_above = positions.len() - above;
    for (rank, position) in (1..).zip(&mut positions[first_above..]) {
        *position = position.min(high + span * (1.0 + f64::from(rank) / above as f64));
    }
    positions
}

/// The nats that list a histogram's values, as a choice among the whole numbers between its ends,
/// or among the floats of the shortest type that holds them.
fn listing_nats(histogram: &Histogram) -> f64 {
    let (count, float) = (
        histogram.entries.len() as f64,
        64.0 * std::f64::consts::LN_2,
    );
    let all = |fits: fn(f64) -> bool| histogram.entries.iter().all(|entry| fits(entry.0));
    match histogram.range() {
        Some((low, high)) if histogram.is_whole() && high - low < 1e12 => {
            2.0 * float + (high - low + 1.0).ln() + log_choose(high - low + 1.0, count)
        }
        _ if all(|value| half::f16::from_f64(value).to_f64() == value) => {
            log_choose(2f64.powi(16), count)
        }
        _ if all(|value| f64::from(value as f32) == value) => log_choose(2f64.powi(32), count),
        _ => count * float,
    }
}

fn log_choose(all: f64, chosen: f64) -> f64 {
    libm::lgamma(all + 1.0) - libm::lgamma(chosen + 1.0) - libm::lgamma(all - chosen + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram(entries: impl IntoIterator<Item = (i32, u64)>) -> Histogram {
        Histogram::from_sorted(
            entries
                .into_iter()
                .map(|(value, count)| (value.into(), count))
                .collect(),
        )
    }

    #[test]
    fn cells_lie_between_midpoints_and_the_ends_mirror() {
        let levels = Levels::shared(&histogram([(0, 900), (2, 900), (8, 900)]), 2700);
        assert_eq!(levels.edges, [-1.0, 1.0, 5.0, 11.0]);
        assert_eq!(
            [0.0, 2.0, 8.0, f64::NAN].map(|value| levels.level_of(value)),
            [0, 1, 2, MISSING]
        );
    }

    #[test]
    fn a_comb_gets_its_own_table_but_sparse_values_do_not() {
        let shared = Levels::shared(&histogram((0..4000).map(|value| (value, 1000))), 1 << 20);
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
        let levels = Levels::shared(&pooled, 400);
        assert!((500..=1100).contains(&levels.values.len()));
        let merged = levels.merged_nats.unwrap();
        assert_eq!(merged.last(), Some(&0.0));
        assert!((merged.iter().map(|nats| nats.exp()).sum::<f64>() - 30_000.0).abs() < 1e-6);
    }

    #[test]
    fn a_hot_pixel_is_drawn_in() {
        let pooled = histogram((0..20).map(|value| (value, 1000)).chain([(65_535, 3)]));
        let levels = Levels::shared(&pooled, 20_000);
        assert!(levels.edges[21] < 100.0);
        assert_eq!(
            (levels.level_of(65_535.0), levels.values[20]),
            (20, 65_535.0)
        );
    }
}
