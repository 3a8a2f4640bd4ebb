//! How often each stored value occurs.

use std::ops::Range;

use mirate_formats::is_whole;
use mirate_numerics::median;
use rayon::prelude::*;

use super::bulk;

/// The relative error of a few steps in single precision.
const ROUNDING: f64 = 1e-6;

/// A pooled histogram is coarsened when it passes this many values, which bounds its memory.
const MAX_VALUES: usize = 1 << 20;

/// The values that it then keeps, and the same limit for one that is only an outline already.
const COARSE_VALUES: usize = 1 << 18;
const MAX_APPROXIMATE_VALUES: usize = COARSE_VALUES + COARSE_VALUES / 2;

/// Entries may pile up unsorted until they are this many more than twice the sorted ones.
const MAX_BACKLOG: usize = 1 << 16;

/// Values in rising order, each with its number of pixels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    pub entries: Vec<Entry>,
    /// Whether the entries only outline the distribution, because nearly all values differ.
    pub approximate: bool,
    /// Entries from this index on have not been sorted in yet.
    sorted: usize,
    /// The pixels in a typical entry when it was last coarsened, or 0.
    grain: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub value: f64,
    pub count: u64,
}

impl Histogram {
    /// The histogram of values that rise, each with its count.
    pub fn from_sorted(counts: impl IntoIterator<Item = (f64, u64)>) -> Self {
        let entries = counts
            .into_iter()
            .map(|(value, count)| Entry { value, count });
        let mut entries: Vec<Entry> = entries.collect();
        entries.shrink_to_fit();
        Self {
            sorted: entries.len(),
            entries,
            approximate: false,
            grain: 0,
        }
    }

    /// Pools another histogram with this one. Call [`settle`](Self::settle) before reading it.
    pub fn add(&mut self, other: &Self) {
        // Detail that the next coarsening would drop is not worth sorting in.
        match self.grain {
            0 => self.entries.extend(&other.entries),
            grain => {
                let runs = other.runs_of(grain).into_iter();
                self.entries.extend(runs.map(|run| other.merged(run)));
            }
        }
        self.approximate |= other.approximate;
        if self.entries.len() > 2 * self.sorted + MAX_BACKLOG {
            self.settle();
        }
    }

    /// Sorts in what was added.
    pub fn settle(&mut self) {
        self.entries.par_sort_by(|a, b| a.value.total_cmp(&b.value));
        self.entries.dedup_by(|next, kept| {
            let is_repeat = next.value == kept.value;
            if is_repeat {
                kept.count += next.count;
            }
            is_repeat
        });
        let most = match self.approximate {
            true => MAX_APPROXIMATE_VALUES,
            false => MAX_VALUES,
        };
        if self.entries.len() > most {
            let bins = self.equal_bins(COARSE_VALUES);
            self.entries = bins.into_iter().map(|bin| self.merged(bin)).collect();
            self.approximate = true;
            self.grain = self.pixels() / COARSE_VALUES as u64;
        }
        self.sorted = self.entries.len();
    }

    /// The number of pixels.
    pub fn pixels(&self) -> u64 {
        self.counts().sum()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.entries.iter().map(|entry| entry.value)
    }

    pub fn counts(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.entries.iter().map(|entry| entry.count)
    }

    /// Some entries as one, at the middle of their values.
    pub fn merged(&self, bin: Range<usize>) -> Entry {
        let entries = &self.entries[bin];
        Entry {
            value: entries[entries.len() / 2].value,
            count: entries.iter().map(|entry| entry.count).sum(),
        }
    }

    /// The least and greatest value, unless there are none.
    pub fn range(&self) -> Option<(f64, f64)> {
        Some((self.entries.first()?.value, self.entries.last()?.value))
    }

    /// The value that has as many others below it as above.
    pub fn middle_value(&self) -> f64 {
        self.entries
            .get(self.entries.len() / 2)
            .map_or(0.0, |entry| entry.value)
    }

    pub fn mean(&self) -> Option<f64> {
        let (low, _) = self.range()?;
        let excess = self
            .entries
            .iter()
            .map(|entry| (entry.value - low) * entry.count as f64);
        Some(low + excess.sum::<f64>() / self.pixels() as f64)
    }

    /// The median step from one value to the next, unless there is only one.
    pub fn median_step(&self) -> Option<f64> {
        let steps = self.entries.array_windows().map(|[a, b]| b.value - a.value);
        median(steps)
    }

    /// Whether all values are whole numbers.
    pub fn is_whole(&self) -> bool {
        self.values().all(is_whole)
    }

    /// The number of values that only one pixel has.
    pub fn lone_values(&self) -> usize {
        self.counts().filter(|&count| count == 1).count()
    }

    /// Whether the values come from a finite alphabet, so that a lossless code has a meaning.
    pub fn is_discrete(&self) -> bool {
        !self.approximate && (self.is_whole() || 2 * self.lone_values() < self.entries.len())
    }

    /// At most `bins` runs of entries with about equal numbers of pixels. A value that is common
    /// enough to fill a bin, such as a clipped one, has the bin to itself.
    pub fn equal_bins(&self, bins: usize) -> Vec<Range<usize>> {
        let even_share = self.pixels().div_ceil(bins as u64);
        let outside_spikes: u64 = self.counts().filter(|&count| count < 4 * even_share).sum();
        let mut size = outside_spikes.div_ceil(bins as u64).max(even_share.min(32));
        loop {
            let runs = self.runs_of(size);
            if runs.len() <= bins {
                return runs;
            }
            size += size.div_ceil(4);
        }
    }

    /// The same bins, with those joined whose values differ only by rounding, as where a flat part of
    /// an image went through a filter. Their cells would be too narrow for any model.
    pub fn join_rounding_errors(&self, bins: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let (low, high) = bulk(self);
        let mut joined: Vec<Range<usize>> = Vec::new();
        for bin in bins {
            let last_value = self.entries[bin.end - 1].value;
            let tolerance =
                (ROUNDING * last_value.abs()).clamp(1e-12 * (high - low), 1e-5 * (high - low));
            match joined.last_mut() {
                Some(before) if last_value - self.entries[before.start].value < tolerance => {
                    before.end = bin.end
                }
                _ => joined.push(bin),
            }
        }
        joined
    }

    /// Runs of entries that end when they have `size` pixels, or before an entry that has as many.
    fn runs_of(&self, size: u64) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut start = 0;
        let mut filled = 0;
        for (index, entry) in self.entries.iter().enumerate() {
            filled += entry.count;
            let next = self.entries.get(index + 1);
            if filled >= size || next.is_none_or(|next| next.count >= size) {
                runs.push(start..index + 1);
                start = index + 1;
                filled = 0;
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarsened_pool_keeps_its_pixels_quantiles_and_spikes() {
        const PARTS: usize = 40;
        const VALUES: usize = 100_000;
        let mut pooled = Histogram::default();
        for part in 0..PARTS {
            let value = |number| (number as f64 + part as f64 / PARTS as f64) / VALUES as f64;
            let uniform = (0..VALUES).map(|number| (value(number), 1));
            pooled.add(&Histogram::from_sorted(uniform.chain([(1.0, 500)])));
        }
        pooled.settle();
        assert!(pooled.grain > 0);
        let spike = pooled.entries.pop().unwrap();
        assert_eq!((spike.value, spike.count), (1.0, 500 * PARTS as u64));
        assert_eq!(pooled.pixels(), (PARTS * VALUES) as u64);
        let mut below = 0;
        for entry in &pooled.entries {
            below += entry.count;
            let share = below as f64 / (PARTS * VALUES) as f64;
            assert!((share - entry.value).abs() < 5e-5, "{entry:?}");
        }
    }
}
