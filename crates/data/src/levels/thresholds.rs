//! From a value to its level, faster than a search through all thresholds.

/// Buckets for each threshold. With several, most buckets hold none, and a search ends at once.
const BUCKETS_EACH: usize = 4;
/// Steps of a search that are taken without a branch.
const BLIND_STEPS: usize = 2;

/// Rising thresholds, indexed by equal buckets over their range.
#[derive(Clone, Debug)]
pub(crate) struct Thresholds {
    /// The thresholds, then infinity.
    values: Vec<f64>,
    buckets_per_unit: f64,
    /// The thresholds before each bucket, and before the end.
    starts: Vec<u16>,
}

impl Thresholds {
    /// One threshold above the first value of each pair, and at most the second.
    pub fn between(pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let values: Vec<f64> = pairs
            .map(|(lower, upper)| lower.midpoint(upper).max(lower.next_up()))
            .collect();
        let buckets = BUCKETS_EACH * values.len();
        let buckets_per_unit = buckets as f64 / (values[values.len() - 1] - values[0]);
        let mut thresholds = Self {
            values,
            buckets_per_unit,
            starts: vec![0; buckets + 1],
        };
        for index in 0..thresholds.values.len() {
            let bucket = thresholds.bucket(thresholds.values[index]);
            thresholds.starts[bucket + 1] += 1;
        }
        for bucket in 1..=buckets {
            thresholds.starts[bucket] += thresholds.starts[bucket - 1];
        }
        thresholds.values.push(f64::INFINITY);
        thresholds
    }

    /// The number of thresholds at or below a finite `value`.
    #[inline(always)]
    pub fn passed_by(&self, value: f64) -> u16 {
        let bucket = self.bucket(value);
        // Steps without a branch end most searches, where a search would be mispredicted.
        let mut passed = usize::from(self.starts[bucket]);
        for _ in 0..BLIND_STEPS {
            passed += usize::from(self.values[passed] <= value);
        }
        if self.values[passed] <= value {
            let rest = &self.values[passed..self.starts[bucket + 1].into()];
            passed += rest.partition_point(|&threshold| threshold <= value);
        }
        passed as u16
    }

    /// This never falls as the value rises, which is all that the search needs of it.
    #[inline]
    fn bucket(&self, value: f64) -> usize {
        let bucket = ((value - self.values[0]) * self.buckets_per_unit) as u32;
        (bucket as usize).min(self.starts.len() - 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_finds_its_own_level() {
        let cubes: Vec<f64> = (-900..900).map(|x| f64::from(x).powi(3)).collect();
        for values in [
            &[0.0, 1.0][..],
            &[1.0, 1f64.next_up(), 1e30],
            &[f64::MIN, -1.0, 0.0, 5e-324, f64::MAX],
            &cubes,
        ] {
            let thresholds = Thresholds::between(values.windows(2).map(|pair| (pair[0], pair[1])));
            assert!(
                values
                    .iter()
                    .zip(0..)
                    .all(|(&value, level)| thresholds.passed_by(value) == level)
            );
        }
    }
}
