//! How far a bound, or a difference of two, varies over repeats and over images.
//!
//! ```text
//! standard error² = CR2 variance over units + standard deviation² / repeats
//! ```
//!
//! A difference is taken within each repeat and within each unit first, so its errors are paired.

use std::iter::zip;

use mirate_core::Bits;
use mirate_estimators::{Estimator, Mean, PixelEntropy, Total};

use super::mean;
use crate::job::Series;
use crate::store::{Outcome, Terms};
use crate::units::ByUnit;

/// A mean over repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repeated {
    /// The mean.
    pub bits: Bits,
    /// The standard deviation over repeats, which share their images. One repeat has none.
    pub deviation: Option<Bits>,
    /// The standard error of the mean, over images and repeats. `None` if only one unit was scored.
    pub error: Option<Bits>,
}

/// One quantity, in nats.
pub(super) struct Measurements {
    by_repeat: Vec<f64>,
    /// Summed over the repeats. An analytic value has none, as it is the same in all.
    by_unit: Option<ByUnit>,
}

impl Measurements {
    /// The bound for the original images.
    pub fn total(series: &Series, outcomes: &[Outcome]) -> Self {
        Self::of_bound(series, outcomes, Estimator::total)
    }

    /// The same for the pre-whitened images.
    pub fn residual(series: &Series, outcomes: &[Outcome]) -> Self {
        Self::of_bound(series, outcomes, Estimator::residual)
    }

    /// The upper bound on the redundancy, if the noise is known.
    pub fn ceiling(series: &Series, outcomes: &[Outcome]) -> Option<Self> {
        let of_all = outcomes[0].mean.ceiling()?;
        Some(Self::new(series, outcomes, |terms| {
            terms.ceiling().unwrap_or(of_all)
        }))
    }

    fn of_bound(
        series: &Series,
        outcomes: &[Outcome],
        bound: fn(Estimator, PixelEntropy, f64, usize) -> Bits,
    ) -> Self {
        let size = series.job.shape.stencil().size();
        Self::new(series, outcomes, |terms| {
            bound(series.estimator, terms.entropies(), terms.log_score, size)
        })
    }

    fn new(series: &Series, outcomes: &[Outcome], bits: impl Fn(&Terms) -> Bits) -> Self {
        let nats = |terms: &Terms| bits(terms).nats();
        let mut by_unit = ByUnit::new();
        for (&number, unit) in outcomes.iter().flat_map(|outcome| &outcome.units) {
            *by_unit.entry(number).or_default() += Total {
                nats: nats(&unit.terms) * unit.pixels,
                pixels: unit.pixels,
            };
        }
        Self {
            by_repeat: outcomes.iter().map(|outcome| nats(&outcome.mean)).collect(),
            by_unit: (!series.job.is_analytic()).then_some(by_unit),
        }
    }

    pub fn minus(&self, other: &Self) -> Self {
        let repeats = self.by_repeat.len().max(other.by_repeat.len());
        let pairs = zip(
            self.by_repeat.iter().cycle(),
            other.by_repeat.iter().cycle(),
        );
        Self {
            by_repeat: pairs.take(repeats).map(|(a, b)| a - b).collect(),
            by_unit: match (&self.by_unit, &other.by_unit) {
                (Some(own), Some(others)) => Some(unit_differences(own, others)),
                // Neither a constant nor a sign changes a spread.
                (own, others) => own.as_ref().or(others.as_ref()).cloned(),
            },
        }
    }

    pub fn summary(&self) -> Repeated {
        let centre = mean(&self.by_repeat, |&nats| nats);
        let bits = Bits::from_nats(centre);
        let Some(by_unit) = &self.by_unit else {
            return Repeated {
                bits,
                deviation: Some(Bits(0.0)),
                error: Some(Bits(0.0)),
            };
        };
        let repeats = self.by_repeat.len() as f64;
        let mean_square = mean(&self.by_repeat, |nats| (nats - centre).powi(2));
        let variance = (repeats > 1.0).then(|| mean_square * repeats / (repeats - 1.0));
        let over_repeats = (variance.unwrap_or(0.0) / repeats).sqrt();
        let units: Vec<Total> = by_unit.values().copied().collect();
        let error = Mean::over(&units).map(|mean| mean.error.nats().hypot(over_repeats));
        Repeated {
            bits,
            deviation: variance.map(f64::sqrt).map(Bits::from_nats),
            error: error.map(Bits::from_nats),
        }
    }
}

/// The difference of the means in each unit that both have, weighted as in the first.
fn unit_differences(first: &ByUnit, second: &ByUnit) -> ByUnit {
    let mut differences = ByUnit::new();
    for (&unit, &own) in first {
        if let Some(other) = second.get(&unit) {
            let nats = own.nats - other.nats * (own.pixels / other.pixels);
            differences.insert(unit, Total { nats, ..own });
        }
    }
    differences
}
