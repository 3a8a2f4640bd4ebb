//! The repeats of each job, gathered into bounds.

use mirate_core::Bits;
use mirate_estimators::{Estimator, PixelEntropy};

use crate::job::Series;
use crate::store::{Outcome, Store};
use crate::{Config, Error, Job};

/// All that an experiment found.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// What the data were, for a caption.
    pub data: String,
    /// One row for each bound that the sweeps ask for, in their order.
    pub rows: Vec<Row>,
}

/// One bound, as the mean over repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The name of its sweep.
    pub sweep: String,
    /// The estimator's name, followed by the sweep's label if it has one.
    pub series: String,
    /// The estimator.
    pub estimator: Estimator,
    /// The settings, as those of the first repeat.
    pub job: Job,
    /// The panels that show it, by index.
    pub panels: Vec<usize>,
    /// The number of repeats.
    pub repeats: usize,
    /// The bound for the original images.
    pub total: Repeated,
    /// The same for the pre-whitened images.
    pub residual: Repeated,
    /// The entropy of a pixel after the transform.
    pub entropy: Bits,
    /// The multiply-adds in the matrix products of one repeat's fit.
    pub multiply_adds: f64,
}

/// A mean over repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repeated {
    /// The mean.
    pub bits: Bits,
    /// The standard deviation over repeats. With one, the standard error of its test score stands in.
    pub deviation: Bits,
}

impl Results {
    pub(crate) fn gather(config: &Config, store: &Store, data: String) -> Result<Self, Error> {
        let mut rows = Vec::new();
        for series in &config.series {
            let stored = |repeat| {
                store.get(&Job {
                    repeat,
                    ..series.job.clone()
                })
            };
            let outcomes: Option<Vec<Outcome>> =
                (0..config.repeats_of(&series.job)).map(stored).collect();
            rows.push(Row::new(config, series, &outcomes.ok_or(Error::JobGone)?));
        }
        Ok(Self { data, rows })
    }
}

impl Row {
    fn new(config: &Config, series: &Series, outcomes: &[Outcome]) -> Self {
        let estimator = series.estimator;
        let size = series.job.shape.stencil().size();
        let shows = |panel: &usize| config.panels[*panel].shows(series);
        Self {
            sweep: series.sweep.clone(),
            series: match &series.label {
                Some(label) => format!("{} ({label})", estimator.name()),
                None => estimator.name().into(),
            },
            estimator,
            job: series.job.clone(),
            panels: (0..config.panels.len()).filter(shows).collect(),
            repeats: outcomes.len(),
            total: Repeated::new(outcomes, |entropy, score| {
                estimator.total(entropy, score, size)
            }),
            residual: Repeated::new(outcomes, |entropy, score| {
                estimator.residual(entropy, score, size)
            }),
            entropy: Bits::from_nats(mean(outcomes, |outcome| {
                outcome.entropy + outcome.log_scale
            })),
            multiply_adds: mean(outcomes, |outcome| outcome.multiply_adds),
        }
    }

    /// The pixels in a patch, n.
    pub fn size(&self) -> usize {
        self.job.shape.stencil().size()
    }
}

impl Repeated {
    /// `bound` takes the entropy of a pixel and a mean log score.
    fn new(outcomes: &[Outcome], bound: impl Fn(PixelEntropy, f64) -> Bits) -> Self {
        let at_score = |outcome: &Outcome, log_score: f64| {
            let entropy = PixelEntropy {
                original: outcome.entropy,
                modelled: outcome.modelled_entropy,
            };
            bound(entropy, log_score).0
        };
        let value = |outcome: &Outcome| at_score(outcome, outcome.log_score);
        let centre = mean(outcomes, value);
        let count = outcomes.len() as f64;
        let deviation = match outcomes {
            [only] => at_score(only, only.log_score + only.log_score_error) - centre,
            _ => (mean(outcomes, |outcome| (value(outcome) - centre).powi(2)) * count
                / (count - 1.0))
                .sqrt(),
        };
        Self {
            bits: Bits(centre),
            deviation: Bits(deviation),
        }
    }
}

fn mean(outcomes: &[Outcome], value: impl Fn(&Outcome) -> f64) -> f64 {
    outcomes.iter().map(value).sum::<f64>() / outcomes.len() as f64
}
