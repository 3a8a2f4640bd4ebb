//! Means over pixels, with intervals over independent groups of them.
//!
//! Pixels of one image are far from independent, so the spread that counts is that of the groups.

use std::f64::consts::PI;
use std::iter::Sum;
use std::ops::AddAssign;

use mirate_core::Bits;

/// The sum of a quantity in nats over some pixels, and their number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    /// The sum.
    pub nats: f64,
    /// The number of pixels, or any weight.
    pub pixels: f64,
}

/// A 95% confidence interval, as low and high.
pub type Interval = [Bits; 2];

/// A mean and its uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    /// The mean over all pixels.
    pub value: Bits,
    /// Its standard error.
    pub error: Bits,
    /// The degrees of freedom of that error.
    pub freedom: f64,
}

impl Total {
    /// The mean in bits, unless there are no pixels.
    pub fn mean(self) -> Option<Bits> {
        (self.pixels > 0.0).then(|| Bits::from_nats(self.nats / self.pixels))
    }
}

impl AddAssign for Total {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            nats: self.nats + other.nats,
            pixels: self.pixels + other.pixels,
        };
    }
}

impl Sum for Total {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), |a, b| Self {
            nats: a.nats + b.nats,
            pixels: a.pixels + b.pixels,
        })
    }
}

impl Mean {
    /// The mean of all pixels, with the error of Student's t over the groups, weighted as the mean
    /// is. `None` unless at least two groups have pixels.
    pub fn over(groups: &[Total]) -> Option<Self> {
        let all: Total = groups.iter().copied().sum();
        let (value, groups) = (
            all.mean()?,
            groups
                .iter()
                .filter_map(|group| Some((group.pixels / all.pixels, group.mean()?))),
        );
        groups.clone().nth(1)?;
        // A heavy group pulls the mean towards itself, which hides a share of its own deviation.
        let variance: f64 = groups
            .clone()
            .map(|(share, mean)| (share * (mean - value).0).powi(2) / (1.0 - share))
            .sum();
        let effective_groups = groups.map(|(share, _)| share * share).sum::<f64>().recip();
        Some(Self {
            value,
            error: Bits(variance.sqrt()),
            freedom: (effective_groups - 1.0).max(1.0),
        })
    }

    /// This mean less an independent one, with Welch's degrees of freedom.
    pub fn minus(self, other: Self) -> Self {
        let [a, b] = [self.error.0.powi(2), other.error.0.powi(2)];
        let freedom = (a + b).powi(2) / (a * a / self.freedom + b * b / other.freedom);
        Self {
            value: self.value - other.value,
            error: Bits((a + b).sqrt()),
            freedom: freedom.max(1.0),
        }
    }

    /// Of two accounts of one mean, that with the wider interval.
    pub fn or_wider(self, other: Self) -> Self {
        if other.margin() > self.margin() {
            other
        } else {
            self
        }
    }

    /// The 95% interval.
    pub fn interval(self) -> Interval {
        let margin = self.margin();
        [self.value - margin, self.value + margin]
    }

    fn margin(self) -> Bits {
        Bits(student_quantile(self.freedom) * self.error.0)
    }
}

/// The t within which Student's distribution has 95% of its mass, for `freedom` ≥ 1.
fn student_quantile(freedom: f64) -> f64 {
    // With t = √ν tan θ, the density of θ is proportional to cos^(ν−1) θ.
    let scale =
        (libm::lgamma(0.5 * (freedom + 1.0)) - libm::lgamma(0.5 * freedom)).exp() / PI.sqrt();
    let step = (13.0 / freedom.sqrt()).atan() / 20_000.0;
    let (mut angle, mut mass) = (0.0, 0.0);
    loop {
        let slice = 2.0 * scale * f64::cos(angle + 0.5 * step).powf(freedom - 1.0) * step;
        if slice.is_nan() || mass + slice >= 0.95 {
            return freedom.sqrt() * (angle + step * (0.95 - mass) / slice).tan();
        }
        (angle, mass) = (angle + step, mass + slice);
    }
}

#[cfg(test)]
mod tests {
    use mirate_core::Seed;
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn quantiles_match_the_tables() {
        for (freedom, t) in [
            (1.0, 12.7062),
            (2.0, 4.3027),
            (3.0, 3.1824),
            (15.0, 2.1314),
            (47.0, 2.0117),
            (1e6, 1.96),
        ] {
            assert!((student_quantile(freedom) - t).abs() < 1e-3, "{freedom}");
        }
    }

    #[test]
    fn intervals_cover_with_few_and_unequal_groups() {
        let mut rng = Seed::new(1).rng();
        for sizes in [&[1.0; 4][..], &[1.0, 1.0, 2.0, 3.0, 8.0, 1.0], &[1.0; 30]] {
            let covers = |_: &i32| {
                let group = |&pixels: &f64| Total {
                    nats: pixels * rng.sample::<f64, _>(StandardNormal),
                    pixels,
                };
                let [low, high] = Mean::over(&sizes.iter().map(group).collect::<Vec<_>>())
                    .unwrap()
                    .interval();
                low.0 < 0.0 && high.0 > 0.0
            };
            let covered = (0..1000).filter(covers).count();
            assert!((930..=985).contains(&covered), "{sizes:?}: {covered}");
        }
    }

    #[test]
    fn one_group_has_no_interval() {
        assert!(
            Mean::over(&[
                Total {
                    nats: 1.0,
                    pixels: 5.0
                },
                Total::default()
            ])
            .is_none()
        );
    }
}
