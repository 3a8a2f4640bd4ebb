//! Means over pixels, with intervals over independent groups of them.
//!
//! Pixels of one image are far from independent, so the spread that counts is that of the groups.
//! For groups with means m_g and shares w_g of the pixels:
//!
//! ```text
//! m = Σ w_g m_g,    variance = Σ w_g² (m_g − m)² / (1 − w_g),    ν = 1 / Σ w_g² − 1
//! ```
//!
//! This is the cluster-robust variance CR2 of Bell and McCaffrey. A heavy group pulls m towards
//! itself and so hides part of its own deviation, which the divisor 1 − w_g restores. The degrees
//! of freedom ν are Kish's effective number of groups, less one.

use mirate_core::Bits;

use crate::Total;
use crate::special::student_quantile;

/// The share of repeated studies in which an interval holds the truth.
const CONFIDENCE: f64 = 0.95;

/// A mean and its uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    /// The mean over all pixels.
    pub value: Bits,
    /// Its standard error.
    pub error: Bits,
    /// The degrees of freedom of that error.
    pub degrees_of_freedom: f64,
}

/// A 95% confidence interval, as low and high.
pub type Interval = [Bits; 2];

impl Mean {
    /// The mean of all pixels, with its CR2 standard error over the groups.
    /// `None` unless at least two groups have pixels.
    pub fn over(groups: &[Total]) -> Option<Self> {
        let all: Total = groups.iter().copied().sum();
        let value = all.mean()?;
        let mut groups_with_pixels = 0;
        let mut variance = 0.0;
        let mut squared_shares = 0.0;
        for group in groups {
            let Some(mean) = group.mean() else { continue };
            let share = group.pixels / all.pixels;
            let deviation = (mean - value).0;
            groups_with_pixels += 1;
            variance += (share * deviation).powi(2) / (1.0 - share);
            squared_shares += share * share;
        }
        if groups_with_pixels < 2 {
            return None;
        }
        let effective_groups = squared_shares.recip();
        Some(Self {
            value,
            error: Bits(variance.sqrt()),
            degrees_of_freedom: (effective_groups - 1.0).max(1.0),
        })
    }

    /// A mean of 0 that has the given variance.
    pub fn noise(variance: f64, degrees_of_freedom: f64) -> Self {
        Self {
            value: Bits(0.0),
            error: Bits(variance.sqrt()),
            degrees_of_freedom,
        }
    }

    /// This mean less an independent one, with the Welch–Satterthwaite degrees of freedom.
    pub fn minus(self, other: Self) -> Self {
        let variance = self.variance() + other.variance();
        let term = |mean: Self| mean.variance().powi(2) / mean.degrees_of_freedom;
        let degrees_of_freedom = variance.powi(2) / (term(self) + term(other));
        Self {
            value: self.value - other.value,
            error: Bits(variance.sqrt()),
            degrees_of_freedom: degrees_of_freedom.max(1.0),
        }
    }

    /// Whichever of `self` and `other` has the wider interval.
    ///
    /// The same pixels can often be grouped in two ways, such as by tile and by image. Both give
    /// the same mean, but a grouping whose groups depend on each other gives too small an error.
    /// Where it is not known which grouping is independent, the wider interval is the safe one.
    pub fn or_wider(self, other: Self) -> Self {
        if other.margin(CONFIDENCE) > self.margin(CONFIDENCE) {
            other
        } else {
            self
        }
    }

    /// The 95% interval of Student's t.
    pub fn interval(self) -> Interval {
        let margin = self.margin(CONFIDENCE);
        [self.value - margin, self.value + margin]
    }

    /// The interval of this mean under further, independent `noise`.
    ///
    /// Each error takes its own quantile, as in Banerjee's test. Welch's degrees of freedom would
    /// give too narrow an interval whenever an error that has very few comes out small by chance.
    pub fn interval_with(self, noise: Self, confidence: f64) -> Interval {
        let margin = Bits(self.margin(confidence).0.hypot(noise.margin(confidence).0));
        [self.value - margin, self.value + margin]
    }

    /// Half the width of the interval that has the given confidence.
    pub fn margin(self, confidence: f64) -> Bits {
        Bits(student_quantile(self.degrees_of_freedom, confidence) * self.error.0)
    }

    fn variance(self) -> f64 {
        self.error.0.powi(2)
    }
}

#[cfg(test)]
mod tests {
    use mirate_core::Seed;
    use rand::{Rng, RngExt};
    use rand_distr::StandardNormal;

    use super::*;

    /// The mean over groups of the given sizes, whose own means are standard normal.
    fn random_mean(sizes: &[f64], rng: &mut impl Rng) -> Mean {
        let mut groups = Vec::new();
        for &pixels in sizes {
            let mean: f64 = rng.sample(StandardNormal);
            groups.push(Total {
                nats: pixels * mean,
                pixels,
            });
        }
        Mean::over(&groups).unwrap()
    }

    #[test]
    fn intervals_cover_with_few_and_unequal_groups() {
        let mut rng = Seed::new(1).rng();
        for sizes in [&[1.0; 4][..], &[1.0, 1.0, 2.0, 3.0, 8.0, 1.0], &[1.0; 30]] {
            let covered = (0..1000)
                .map(|_| random_mean(sizes, &mut rng).interval())
                .filter(|[low, high]| low.0 < 0.0 && high.0 > 0.0)
                .count();
            assert!((930..=985).contains(&covered), "{sizes:?}: {covered}");
        }
    }

    #[test]
    fn a_difference_has_welchs_degrees_of_freedom() {
        let first = Mean {
            value: Bits(5.0),
            error: Bits(3.0),
            degrees_of_freedom: 9.0,
        };
        let second = Mean {
            value: Bits(1.0),
            error: Bits(4.0),
            degrees_of_freedom: 16.0,
        };
        let difference = first.minus(second);
        assert_eq!(difference.value, Bits(4.0));
        assert_eq!(difference.error, Bits(5.0));
        // 5⁴ / (3⁴/9 + 4⁴/16)
        assert_eq!(difference.degrees_of_freedom, 25.0);
    }

    #[test]
    fn one_group_has_no_interval() {
        let group = Total {
            nats: 1.0,
            pixels: 5.0,
        };
        assert!(Mean::over(&[group, Total::default()]).is_none());
    }
}
