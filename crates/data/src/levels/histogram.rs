//! How often each stored value occurs.

use std::ops::Range;

use mirate_core::Seed;
use mirate_numerics::vectorized;
use rayon::prelude::*;

use mirate_formats::StoredImage;
use mirate_formats::{Values, is_whole};

/// A pooled histogram is coarsened when it passes this many values, which bounds its memory.
const MAX_VALUES: usize = 1 << 20;

/// Values in rising order, each with its number of pixels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    pub entries: Vec<(f64, u64)>,
    /// Whether the entries only outline the distribution, because nearly all values differ.
    pub approximate: bool,
    /// Entries from this index on have not been sorted in yet.
    sorted: usize,
}

impl Histogram {
    /// Counts the values of a picture, or a sample of them if they are continuous.
    pub fn of(picture: &StoredImage) -> Self {
        let Values::Real(values) = &picture.values else {
            return Self::exact(picture);
        };
        let stride = (values.len() / (values.len() / 16).clamp(1 << 14, 1 << 18)).max(1);
        let pick = |(index, part): (usize, &[f64])| part[Seed::new(index as u64).below(part.len())];
        let mut sample = Self::counting(values.chunks(stride).enumerate().map(pick));
        let lone = sample.entries.iter().filter(|entry| entry.1 == 1).count() as u64;
        if stride == 1 {
            return sample;
        }
        if 2 * lone > sample.pixels() && lone > 1 << 12 {
            sample
                .entries
                .iter_mut()
                .for_each(|entry| entry.1 *= stride as u64);
            return Self {
                approximate: true,
                ..sample
            };
        }
        // Most pixels have one of the sampled values, so only the rest need sorting.
        let (known, mut rest): (Vec<f64>, _) = (
            sample.entries.iter().map(|entry| entry.0).collect(),
            Vec::new(),
        );
        sample.entries.iter_mut().for_each(|entry| entry.1 = 0);
        for &value in values {
            match sample
                .entries
                .get_mut(known.partition_point(|&other| other < value))
            {
                Some(entry) if entry.0 == value => entry.1 += 1,
                _ => rest.extend(Some(value).filter(|value| !value.is_nan())),
            }
        }
        sample.add(&Self::counting(rest.into_iter()));
        sample.settle();
        sample
    }

    /// Counts every value of a picture.
    pub fn exact(picture: &StoredImage) -> Self {
        match &picture.values {
            Values::Real(values) => Self::counting(values.iter().copied()),
            Values::Whole { codes, offset } => {
                let (low, high) = vectorized!(_simd => {
                    codes.iter().fold((u16::MAX, 0), |(low, high), &code| (low.min(code), high.max(code)))
                });
                if codes.len() < usize::from(high - low) / 16 {
                    return Self::counting(codes.iter().map(|&code| offset + f64::from(code)));
                }
                let mut counts = vec![0u32; usize::from(high - low) + 1];
                codes
                    .iter()
                    .for_each(|&code| counts[usize::from(code - low)] += 1);
                let occupied = (low..=high).zip(counts).filter(|&(_, count)| count > 0);
                Self::from_sorted(
                    occupied
                        .map(|(code, count)| (offset + f64::from(code), count.into()))
                        .collect(),
                )
            }
        }
    }

    /// Pools another histogram with this one. Call [`settle`](Self::settle) before reading it.
    pub fn add(&mut self, other: &Self) {
        self.entries.extend(&other.entries);
        self.approximate |= other.approximate;
        if self.entries.len() > 2 * self.sorted + (1 << 16) {
            self.settle();
        }
    }

    /// Sorts in what was added.
    pub fn settle(&mut self) {
        self.entries.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        self.entries.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        if self.entries.len() > MAX_VALUES {
            let merged = |bin: Range<usize>| {
                (
                    self.entries[bin.start + bin.len() / 2].0,
                    self.pixels_in(bin),
                )
            };
            self.entries = self
                .equal_bins(MAX_VALUES / 4)
                .into_iter()
                .map(merged)
                .collect();
            self.approximate = true;
        }
        self.sorted = self.entries.len();
    }

    /// The number of pixels.
    pub fn pixels(&self) -> u64 {
        self.pixels_in(0..self.entries.len())
    }

    /// The number of pixels that have one of the given entries.
    pub fn pixels_in(&self, entries: Range<usize>) -> u64 {
        self.entries[entries].iter().map(|entry| entry.1).sum()
    }

    /// The least and greatest value, unless there are none.
    pub fn range(&self) -> Option<(f64, f64)> {
        Some((self.entries.first()?.0, self.entries.last()?.0))
    }

    /// Whether all values are whole numbers.
    pub fn is_whole(&self) -> bool {
        self.entries.iter().all(|entry| is_whole(entry.0))
    }

    /// Whether the values come from a finite alphabet, so that a lossless code has a meaning.
    pub fn is_discrete(&self) -> bool {
        let lone = self.entries.iter().filter(|entry| entry.1 == 1).count();
        !self.approximate && (self.is_whole() || 2 * lone < self.entries.len())
    }

    /// At most `bins` runs of entries with about equal numbers of pixels. A value that is common
    /// enough to fill a bin, such as a clipped one, has the bin to itself.
    pub fn equal_bins(&self, bins: usize) -> Vec<Range<usize>> {
        let mut target = self.pixels().div_ceil(bins as u64);
        let spread: u64 = self
            .entries
            .iter()
            .map(|entry| entry.1)
            .filter(|&count| count < 4 * target)
            .sum();
        target = spread.div_ceil(bins as u64).max(target.min(32));
        loop {
            let (mut runs, mut start, mut filled) = (Vec::new(), 0, 0);
            for (index, entry) in self.entries.iter().enumerate() {
                filled += entry.1;
                if filled >= target
                    || self
                        .entries
                        .get(index + 1)
                        .is_none_or(|next| next.1 >= target)
                {
                    runs.push(start..index + 1);
                    (start, filled) = (index + 1, 0);
                }
            }
            if runs.len() <= bins {
                return runs;
            }
            target += target.div_ceil(4);
        }
    }

    fn counting(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        radsort::sort(&mut values);
        Self::from_sorted(
            values
                .chunk_by(|a, b| a == b)
                .map(|run| (run[0], run.len() as u64))
                .collect(),
        )
    }

    pub fn from_sorted(mut entries: Vec<(f64, u64)>) -> Self {
        entries.shrink_to_fit();
        Self {
            sorted: entries.len(),
            entries,
            approximate: false,
        }
    }
}
