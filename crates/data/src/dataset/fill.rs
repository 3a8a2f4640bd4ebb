//! Fill values, which stand for missing pixels although the file does not say so.
//!
//! Such a value lies far outside all others, and its pixels form regions. Read as data, the regions
//! alone would pass for redundancy.

use mirate_formats::{ReadOptions, Source, StoredImage, Values};

use super::record::Record;
use super::survey::ChannelSurvey;
use crate::DataError;
use crate::levels::{Histogram, bulk};

/// The most fill values at each end of the histogram.
const MAX_AT_EACH_END: usize = 3;

/// With fewer other values, as in masks and lattices, no value is outside them.
const MIN_OTHER_VALUES: usize = 16;

/// A gap is far if it is over this many spans of the other values. Less is enough in deep data,
/// such as CT, where the gap also passes this many steps from value to value.
const FAR_SPANS: f64 = 1.0;
const FAR_SPANS_IF_DEEP: f64 = 0.3;
const DEEP_STEPS: f64 = 256.0;

/// A fill value has at least one pixel in this many.
const MAX_RARITY: u64 = 5000;

/// Regions have at most this share of the borders that scattered pixels would have.
const MAX_BORDER_SHARE: f64 = 0.3;

/// How the pixels of one value lie among the others.
#[derive(Clone, Copy, Debug, Default)]
struct Adjacency {
    pixels: f64,
    with_value: f64,
    /// Neighbouring pixels of which just one has the value.
    borders: f64,
}

pub(super) fn find_fill_values(
    survey: &ChannelSurvey,
    sources: &[Source],
    options: &ReadOptions,
) -> Result<Vec<f64>, DataError> {
    let mut fill_values = Vec::new();
    for value in far_values(&survey.pooled) {
        let could_have_it = |record: &Record| (record.range.0..=record.range.1).contains(&value);
        let of_images = survey.peek(sources, options, could_have_it, |stored| {
            Adjacency::of(stored, value)
        })?;
        if of_images
            .into_iter()
            .fold(Adjacency::default(), Adjacency::add)
            .forms_regions()
        {
            fill_values.push(value);
        }
    }
    Ok(fill_values)
}

/// The common values that lie far outside all others.
fn far_values(pooled: &Histogram) -> Vec<f64> {
    let entries = &pooled.entries;
    if entries.len() < MIN_OTHER_VALUES + 2 * MAX_AT_EACH_END {
        return Vec::new();
    }
    let end = entries.len();
    let others = &entries[MAX_AT_EACH_END..end - MAX_AT_EACH_END];
    let others = Histogram::from_sorted(others.iter().map(|entry| (entry.value, entry.count)));
    let (low, high) = bulk(&others);
    let step = others.median_step().unwrap_or_default();
    let is_far = |gap: f64| {
        let spans = if gap > DEEP_STEPS * step {
            FAR_SPANS_IF_DEEP
        } else {
            FAR_SPANS
        };
        gap > spans * (high - low).max(MIN_OTHER_VALUES as f64 * step)
    };
    let gap_below = |entry: usize| entries[entry].value - entries[entry - 1].value;
    let below = (1..=MAX_AT_EACH_END).rfind(|&count| is_far(gap_below(count)));
    let above = (1..=MAX_AT_EACH_END).rfind(|&count| is_far(gap_below(end - count)));
    let far = entries[..below.unwrap_or(0)]
        .iter()
        .chain(&entries[end - above.unwrap_or(0)..]);
    let least_count = pooled.pixels() / MAX_RARITY;
    far.filter(|entry| entry.count > least_count)
        .map(|entry| entry.value)
        .collect()
}

impl Adjacency {
    fn of(stored: &StoredImage, value: f64) -> Self {
        let mask: Vec<bool> = match &stored.values {
            Values::Whole { codes, offset } => codes
                .iter()
                .map(|&code| offset + f64::from(code) == value)
                .collect(),
            Values::Real(values) => values.iter().map(|&other| other == value).collect(),
        };
        let borders = |lag: usize| {
            mask.iter()
                .zip(&mask[lag..])
                .filter(|(a, b)| a != b)
                .count() as f64
        };
        Self {
            pixels: mask.len() as f64,
            with_value: mask.iter().filter(|&&has_value| has_value).count() as f64,
            borders: f64::midpoint(borders(1), borders(stored.width)),
        }
    }

    fn add(self, other: Self) -> Self {
        Self {
            pixels: self.pixels + other.pixels,
            with_value: self.with_value + other.with_value,
            borders: self.borders + other.borders,
        }
    }

    fn forms_regions(self) -> bool {
        let share = self.with_value / self.pixels;
        let if_scattered = 2.0 * share * (1.0 - share) * self.pixels;
        self.with_value > 0.0 && self.borders <= MAX_BORDER_SHARE * if_scattered
    }
}
