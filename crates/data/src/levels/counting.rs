//! The histogram of one stored image, by the fastest way that suits its values.

use mirate_core::Seed;
use mirate_formats::{StoredImage, Values};
use mirate_numerics::vectorized;

use super::Histogram;

/// Real values are first sampled: one in 16, within these limits.
const MIN_SAMPLE: usize = 1 << 14;
const MAX_SAMPLE: usize = 1 << 18;

/// Values are continuous if most of the sample, and more than this many, occur only once in it.
const MIN_LONE_VALUES: usize = 1 << 12;

impl Histogram {
    /// Counts the values of an image, or a sample of them if they are continuous.
    pub fn of(stored: &StoredImage) -> Self {
        let Values::Real(values) = &stored.values else {
            return Self::exact(stored);
        };
        let stride = values.len() / (values.len() / 16).clamp(MIN_SAMPLE, MAX_SAMPLE);
        if stride <= 1 {
            return Self::exact(stored);
        }
        let stretches = values.chunks(stride).zip(0..);
        let picks =
            stretches.map(|(stretch, number)| stretch[Seed::new(number).below(stretch.len())]);
        let mut sample = Self::by_sorting(picks);
        let lone = sample.lone_values();
        if 2 * lone as u64 <= sample.pixels() || lone <= MIN_LONE_VALUES {
            return sample.recounted(values);
        }
        for entry in &mut sample.entries {
            entry.count *= stride as u64;
        }
        sample.approximate = true;
        sample
    }

    /// Counts every value of an image.
    pub fn exact(stored: &StoredImage) -> Self {
        match &stored.values {
            Values::Real(values) => Self::by_sorting(values.iter().copied()),
            Values::Whole { codes, offset } => Self::of_codes(codes, *offset),
        }
    }

    fn of_codes(codes: &[u16], offset: f64) -> Self {
        let value = |code: u16| offset + f64::from(code);
        let (low, high) = vectorized!(_simd => code_range(codes));
        let span = usize::from(high - low) + 1;
        if codes.len() < span / 16 {
            return Self::by_sorting(codes.iter().copied().map(value));
        }
        let mut counts = vec![0u32; span];
        for &code in codes {
            counts[usize::from(code - low)] += 1;
        }
        let occupied = (low..=high).zip(counts).filter(|&(_, count)| count > 0);
        Self::from_sorted(occupied.map(|(code, count)| (value(code), count.into())))
    }

    /// The exact histogram of `values`. Most are in this sample of them, so few need sorting.
    fn recounted(mut self, values: &[f64]) -> Self {
        let known: Vec<f64> = self.values().collect();
        for entry in &mut self.entries {
            entry.count = 0;
        }
        let mut unknown = Vec::new();
        for &value in values.iter().filter(|value| !value.is_nan()) {
            match self
                .entries
                .get_mut(known.partition_point(|&other| other < value))
            {
                Some(entry) if entry.value == value => entry.count += 1,
                _ => unknown.push(value),
            }
        }
        self.add(&Self::by_sorting(unknown.into_iter()));
        self.settle();
        self
    }

    fn by_sorting(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        // Keys of half the length take half the passes.
        match values.iter().all(|&value| f64::from(value as f32) == value) {
            true => sort_as_singles(&mut values),
            false => radsort::sort(&mut values),
        }
        let runs = values.chunk_by(|a, b| a == b);
        Self::from_sorted(runs.map(|run| (run[0], run.len() as u64)))
    }
}

fn sort_as_singles(values: &mut [f64]) {
    let mut singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
    radsort::sort(&mut singles);
    for (value, single) in values.iter_mut().zip(singles) {
        *value = single.into();
    }
}

#[inline(always)]
fn code_range(codes: &[u16]) -> (u16, u16) {
    let widen = |(low, high): (u16, u16), &code: &u16| (low.min(code), high.max(code));
    codes.iter().fold((u16::MAX, 0), widen)
}
