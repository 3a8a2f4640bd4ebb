//! The repeats of each job, gathered into bounds.

mod caption;
mod spread;

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use mirate_analysis::Effort;
use mirate_core::Bits;
use mirate_estimators::Estimator;

use crate::job::Series;
use crate::store::Outcome;
use crate::{Config, Job, Subject};
use spread::Measurements;
pub use spread::Repeated;

/// All that an experiment found.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// Sentences that say what the data were, and how they were measured.
    pub caption: Vec<String>,
    /// One row for each bound that the sweeps ask for, in their order.
    pub rows: Vec<Row>,
}

/// One bound, as the mean over repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The name of its sweep.
    pub sweep: String,
    /// The estimator's name, followed by the sweep's label if it has one, and by a caution if it is no bound.
    pub series: String,
    /// The estimator.
    pub estimator: Estimator,
    /// The settings, as those of the first repeat.
    pub job: Job,
    /// The effort that sized the model, if it takes one.
    pub effort: Option<Effort>,
    /// The panels that show it, by index.
    pub panels: Vec<usize>,
    /// The number of repeats.
    pub repeats: usize,
    /// The bound for the original images.
    pub total: Repeated,
    /// The same for the pre-whitened images.
    pub residual: Repeated,
    /// The total less that of its sweep's first row on the same images, unless it is that row.
    pub difference: Option<Repeated>,
    /// The total less that of the best conditional GSM on the same images, if there is one.
    pub margin: Option<Repeated>,
    /// The upper bound on the redundancy, if the noise is known.
    pub ceiling: Option<Repeated>,
    /// That less the total: an upper bound on the information about the scene.
    pub information: Option<Repeated>,
    /// The entropy of a pixel after the transform.
    pub entropy: Bits,
    /// The multiply-adds in the matrix products of one repeat's fit.
    pub multiply_adds: f64,
}

/// What was read from the store.
#[derive(Default)]
pub(crate) struct Findings {
    /// The outcome of each repeat, by the number of the series.
    pub outcomes: BTreeMap<usize, Vec<Outcome>>,
    /// The number of images in each data set, at its finest scale.
    pub images: BTreeMap<String, usize>,
}

impl Results {
    pub(crate) fn new(config: &Config, findings: &Findings) -> Self {
        let mut rows = Vec::new();
        let mut totals = Vec::new();
        for (number, series) in config.series.iter().enumerate() {
            let outcomes = &findings.outcomes[&number];
            rows.push(Row::new(config, series, outcomes));
            totals.push(Measurements::total(series, outcomes));
        }

        let baselines = best_baselines(config, &rows);
        let mut firsts = HashMap::new();
        for (number, series) in config.series.iter().enumerate() {
            let subject = &series.job.subject;
            let first = *firsts
                .entry((series.sweep_number, subject))
                .or_insert(number);
            let less = |other: usize| totals[number].minus(&totals[other]).summary();
            rows[number].difference = (first != number).then(|| less(first));
            rows[number].margin = baselines.get(subject).copied().map(less);
        }
        Self {
            caption: caption::sentences(config, findings),
            rows,
        }
    }
}

/// The number of the best conditional GSM's row on each subject.
fn best_baselines<'a>(config: &'a Config, rows: &[Row]) -> HashMap<&'a Subject, usize> {
    let bits = |number: &usize| rows[*number].total.bits.0;
    let baselines = config.series.iter().positions(Series::is_baseline);
    baselines
        .into_grouping_map_by(|&number| &config.series[number].job.subject)
        .max_by(|_, a, b| bits(a).total_cmp(&bits(b)))
}

impl Row {
    /// The pixels in a patch, n.
    pub fn size(&self) -> usize {
        self.job.shape.stencil().size()
    }

    /// The row, as yet compared with no other.
    fn new(config: &Config, series: &Series, outcomes: &[Outcome]) -> Self {
        let estimator = series.estimator;
        let entropy = |outcome: &Outcome| outcome.mean.entropy + outcome.log_scale;
        let total = Measurements::total(series, outcomes);
        let ceiling = Measurements::ceiling(series, outcomes);
        let panels = config.panels.iter().positions(|panel| panel.shows(series));
        Self {
            sweep: series.sweep.clone(),
            series: series.name(),
            estimator,
            job: series.job.clone(),
            effort: series.effort,
            panels: panels.collect(),
            repeats: outcomes.len(),
            total: total.summary(),
            ceiling: ceiling.as_ref().map(Measurements::summary),
            information: ceiling.map(|ceiling| ceiling.minus(&total).summary()),
            residual: Measurements::residual(series, outcomes).summary(),
            difference: None,
            margin: None,
            entropy: Bits::from_nats(mean(outcomes, entropy)),
            multiply_adds: mean(outcomes, |outcome| outcome.multiply_adds),
        }
    }
}

fn mean<T>(items: &[T], value: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(value).sum::<f64>() / items.len() as f64
}
