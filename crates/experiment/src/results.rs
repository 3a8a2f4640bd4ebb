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
    /// The bound for the original images, and its standard deviation.
    pub total: (Bits, Bits),
    /// The same for the pre-whitened images.
    pub residual: (Bits, Bits),
    /// The entropy of a pixel after the transform.
    pub entropy: Bits,
    /// The multiply-adds in the matrix products of one repeat's fit.
    pub multiply_adds: f64,
}

impl Results {
    pub(crate) fn gather(config: &Config, store: &Store, data: String) -> Result<Self, Error> {
        let row = |series: &Series| {
            let outcomes = (0..config.repeats_of(&series.job)).map(|repeat| {
                store.get(&Job {
                    repeat,
                    ..series.job.clone()
                })
            });
            let outcomes: Option<Vec<Outcome>> = outcomes.collect();
            Ok(Row::new(
                config,
                series,
                &outcomes.ok_or(Error::invalid(
                    "a finished job has gone from the store; run again",
                ))?,
            ))
        };
        Ok(Self {
            data,
            rows: config
                .series
                .iter()
                .map(row)
                .collect::<Result<_, Error>>()?,
        })
    }
}

impl Row {
    fn new(config: &Config, series: &Series, outcomes: &[Outcome]) -> Self {
        let Series {
            sweep,
            label,
            estimator,
            job,
        } = series;
        let (size, count) = (job.shape.stencil().size(), outcomes.len() as f64);
        let mean =
            |value: &dyn Fn(&Outcome) -> f64| outcomes.iter().map(value).sum::<f64>() / count;
        let summarise = |bound: fn(Estimator, PixelEntropy, f64, usize) -> Bits| {
            let at = |outcome: &Outcome, shift: f64| {
                let entropy = PixelEntropy {
                    original: outcome.entropy,
                    modelled: outcome.modelled_entropy,
                };
                bound(*estimator, entropy, outcome.log_score + shift, size).0
            };
            let centre = mean(&|outcome| at(outcome, 0.0));
            // One repeat has no spread, so the standard error of its test score stands in.
            let deviation = match outcomes {
                [only] => at(only, only.log_score_error) - centre,
                _ => (mean(&|outcome| (at(outcome, 0.0) - centre).powi(2)) * count / (count - 1.0))
                    .sqrt(),
            };
            (Bits(centre), Bits(deviation))
        };
        Self {
            sweep: sweep.clone(),
            series: label.as_ref().map_or(estimator.name().into(), |label| {
                format!("{} ({label})", estimator.name())
            }),
            estimator: *estimator,
            job: job.clone(),
            panels: (0..config.panels.len())
                .filter(|&index| config.panels[index].shows(series))
                .collect(),
            repeats: outcomes.len(),
            total: summarise(Estimator::total),
            residual: summarise(Estimator::residual),
            entropy: Bits::from_nats(mean(&|outcome| outcome.entropy + outcome.log_scale)),
            multiply_adds: mean(&|outcome| outcome.multiply_adds),
        }
    }

    /// The pixels in a patch, n.
    pub fn size(&self) -> usize {
        self.job.shape.stencil().size()
    }
}
