//! The evenly spaced values that the channels of a colour image take, if they take such.
//!
//! Each image is decoded alone, yet a level must get the same value in all of them, even where an
//! image's channels lack it. So the usual scales are tried first, as they need no evidence. Any
//! other step and origin are fitted, then rounded far enough that all images agree on them.

use crate::Number;

/// With fewer different values, even spacing may be chance.
const MIN_LEVELS: usize = 8;

/// A value that is further from a level than this share of a step is off the grid.
const MAX_DEVIATION: f64 = 0.3;

/// Level `k` has the value `(origin + k × step) / divisor`, as its number type rounds that.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    /// The levels as the samples have them.
    found: Line,
    /// The levels as they are given out, before the division.
    given: Line,
    divisor: f64,
    number: Number,
    /// The samples, in order, if their type is too coarse for a fit to be exact.
    known: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Line {
    origin: f64,
    step: f64,
}

impl Grid {
    /// `None` if the samples are continuous.
    pub fn infer(mut samples: Vec<f64>, number: Number) -> Option<Self> {
        samples.sort_unstable_by(f64::total_cmp);
        samples.dedup();
        let magnitude = samples.first()?.abs().max(samples.last()?.abs());
        // Doubles have often been singles, and a few operations each add their rounding.
        let error = magnitude * if number.bytes == 2 { 1e-3 } else { 4e-7 };
        let usual = |divisor| Self::of_fractions(&samples, divisor, error, number);
        let unit_scale = || usual(255.0).or_else(|| usual(65_535.0));
        let is_unit_scale = number.is_float() && magnitude <= 1.0;
        is_unit_scale
            .then(unit_scale)
            .flatten()
            .or_else(|| Self::of_fractions(&samples, 1.0, 0.0, number))
            .or_else(|| Self::fitted(&samples, error, number))
    }

    /// Whether the levels are the whole numbers.
    pub fn is_unit(&self) -> bool {
        self.found.step == 1.0 && self.found.origin == 0.0
    }

    pub fn level(&self, value: f64) -> Option<i64> {
        let position = self.found.position(value);
        let level = (position + 0.5f64.copysign(position)) as i64;
        let is_near = (position - level as f64).abs() <= MAX_DEVIATION;
        (is_near && level.unsigned_abs() < 1 << 50).then_some(level)
    }

    pub fn value(&self, level: i64) -> f64 {
        let value = self.given.at(level as f64) / self.divisor;
        let below = value - MAX_DEVIATION * self.found.step;
        let nearest = self
            .known
            .get(self.known.partition_point(|&known| known < below));
        match nearest {
            Some(&known) if self.level(known) == Some(level) => known,
            _ => self.number.rounded(value),
        }
    }

    /// The grid of samples that are whole numbers over `divisor`, to within `error`.
    fn of_fractions(samples: &[f64], divisor: f64, error: f64, number: Number) -> Option<Self> {
        let tolerance = error * divisor;
        let numerator = |sample: &f64| {
            let scaled = sample * divisor;
            let is_whole = (scaled - scaled.round()).abs() <= tolerance && scaled.abs() < 1e15;
            is_whole.then_some(scaled.round() as i64)
        };
        let numerators: Vec<i64> = samples.iter().map(numerator).collect::<Option<_>>()?;
        let step = common_step(&numerators, divisor == 255.0);
        let given = Line {
            origin: numerators[0].rem_euclid(step) as f64,
            step: step as f64,
        };
        (tolerance <= MAX_DEVIATION).then(|| Self {
            found: Line {
                origin: given.origin / divisor,
                step: given.step / divisor,
            },
            given,
            divisor,
            number,
            known: Vec::new(),
        })
    }

    /// The grid of samples with any gain and offset.
    fn fitted(samples: &[f64], error: f64, number: Number) -> Option<Self> {
        if samples.len() < MIN_LEVELS {
            return None;
        }
        let line = Line::through(samples, &levels(samples, error)?);
        let deviation = |&sample: &f64| (line.at(line.position(sample).round()) - sample).abs();
        let deviation = samples.iter().map(deviation).fold(0.0, f64::max);
        if deviation > error.min(MAX_DEVIATION * line.step) {
            return None;
        }
        // Levels are counted from zero's, which all images share.
        let found = Line {
            origin: line.at(line.position(0.0).round()),
            step: line.step,
        };
        let is_coarse = number.bytes == 2;
        let is_double = deviation < 1e-6 * error;
        Some(Self {
            found,
            given: match (is_coarse, is_double) {
                (true, _) => found,
                (_, true) => found.rounded(30),
                (_, false) => found.rounded(12),
            },
            divisor: 1.0,
            number,
            known: if is_coarse {
                samples.to_vec()
            } else {
                Vec::new()
            },
        })
    }
}

impl Line {
    /// The least-squares line.
    fn through(samples: &[f64], levels: &[f64]) -> Self {
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let mean_sample = mean(samples);
        let mean_level = mean(levels);
        let mut covariance = 0.0;
        let mut variance = 0.0;
        for (sample, level) in samples.iter().zip(levels) {
            covariance += (level - mean_level) * (sample - mean_sample);
            variance += (level - mean_level).powi(2);
        }
        let step = covariance / variance;
        let origin = mean_sample - step * mean_level;
        Self { origin, step }
    }

    /// The line with `bits` bits of its step, and half as many of its origin in steps.
    fn rounded(self, bits: i32) -> Self {
        let unit = (self.step.log2().floor() - f64::from(bits)).exp2();
        let step = (self.step / unit).round() * unit;
        let parts = f64::from(bits / 2).exp2();
        let origin = (self.origin / self.step * parts).round() / parts * step;
        Self { origin, step }
    }

    fn at(self, level: f64) -> f64 {
        self.origin + level * self.step
    }

    fn position(self, value: f64) -> f64 {
        (value - self.origin) / self.step
    }
}

/// The step between ascending whole numbers: 257 for 8 bits stretched to 16, 16 for 12 shifted.
fn common_step(numbers: &[i64], is_over_255: bool) -> i64 {
    let has_evidence = numbers.len() >= MIN_LEVELS;
    let all = |test: fn(i64) -> bool| numbers.iter().copied().all(test);
    if is_over_255 && all(|number| number % 2 != 0) && (has_evidence || numbers[0] < 0) {
        // 8 bits on the scale from −1 to 1.
        2
    } else if all(|number| (0..=255).contains(&number)) {
        1
    } else if all(|number| number % 257 == 0) {
        257
    } else if has_evidence {
        let gaps = numbers.array_windows().map(|[low, high]| high - low);
        gaps.fold(0, greatest_common_divisor).max(1)
    } else {
        1
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

/// The level of each of the ascending samples, if the narrowest gaps are one step.
fn levels(samples: &[f64], error: f64) -> Option<Vec<f64>> {
    let gaps = || samples.array_windows().map(|[low, high]| high - low);
    let narrowest = gaps().fold(f64::INFINITY, f64::min);
    let single: Vec<f64> = gaps().filter(|&gap| gap < 1.5 * narrowest).collect();
    let step = single.iter().sum::<f64>() / single.len() as f64;
    let mut levels = vec![0.0];
    for gap in gaps() {
        levels.push(levels[levels.len() - 1] + (gap / step).round());
    }
    (step > 4.0 * error).then_some(levels)
}
