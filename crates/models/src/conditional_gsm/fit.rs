//! Fitting for the conditional likelihood, from a joint fit and in the coordinates that it whitens.

use mirate_core::{Interrupted, Progress, Samples};
use mirate_numerics::Matrix;

use super::sweep::{Need, Sweep};
use super::{ConditionalGsm, Optimizer};
use crate::fitted::Meter;
use crate::whitened::transformed;
use crate::{Fitted, Gsm, Step, Whitened};

/// The fit ends when this many steps have together gained too little on the validation samples.
const PATIENCE: usize = 12;

/// Gains of fewer nats are too little, however many samples there are.
const MIN_GAIN: f64 = 1e-4;

/// With p parameters and m samples, gains below this many times p/m nats are too little as well.
const MIN_GAIN_IN_NOISE: f64 = 0.1;

/// Settings of a conditional fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConditionalOptions {
    /// The method.
    pub optimizer: Optimizer,
    /// No step starts after this many passes over the training samples.
    pub max_passes: usize,
}

impl ConditionalGsm {
    /// Improves the conditional of `joint` on `data`, and keeps the step that validates best.
    pub fn fit(
        joint: &Gsm,
        data: Whitened,
        validation: Samples,
        options: ConditionalOptions,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let rewhitener = joint.whitener.times(&data.whitener.lower_inverse());
        let training = transformed(data.samples, &rewhitener);
        let validation = transformed(validation, &joint.whitener);
        let size = training.size();
        let start = Gsm::new(Matrix::identity(size), joint.scales.clone()).conditional();
        let log_jacobian = joint.whitener[(size - 1, size - 1)].ln();

        let mut meter = Meter::new(progress);
        let mut stopping = EarlyStopping::new(options.optimizer, &training);
        let mut best = start.clone();
        let mut trace = Vec::new();
        for iterate in options.optimizer.iterates(start, &training) {
            let score = validation.sweep(&iterate.model, Need::Value).value;
            if score > stopping.record() {
                best = iterate.model;
            }
            stopping.add(score);
            trace.push(Step {
                patches: iterate.passes * training.count(),
                training: iterate.score + log_jacobian,
                validation: Some(score + log_jacobian),
            });
            meter.reach(iterate.passes as f64 / options.max_passes as f64)?;
            if iterate.passes >= options.max_passes || stopping.has_stalled() {
                break;
            }
        }
        meter.reach(1.0)?;
        Ok(Fitted {
            model: best.unwhitened(&joint.conditional()),
            trace,
        })
    }

    /// The model in the coordinates of the data, from those that `base` whitens.
    fn unwhitened(self, base: &Self) -> Self {
        let deviation = base.variance.sqrt();
        let corrections = base.whitener.transposed_times(&self.predictor);
        let mut predictor = base.predictor.clone();
        for (weight, correction) in predictor.iter_mut().zip(corrections) {
            *weight += deviation * correction;
        }
        Self {
            whitener: self.whitener.times(&base.whitener),
            predictor,
            variance: self.variance * base.variance,
            scales: self.scales,
        }
    }
}

/// Tells when the validation score has stopped rising.
struct EarlyStopping {
    /// The best score so far, after each step.
    records: Vec<f64>,
    min_gain: f64,
}

impl EarlyStopping {
    /// With few samples for its parameters, the likelihood is rough, and L-BFGS wanders over it
    /// along a path that depends on rounding. It must stop when its gains are no more than that
    /// wandering, or the best of its steps would be picked by chance.
    fn new(optimizer: Optimizer, training: &Samples) -> Self {
        let parameters = (training.size() - 1).pow(2) / 2;
        let noise = parameters as f64 / training.count() as f64;
        let min_gain = match optimizer {
            Optimizer::Lbfgs => MIN_GAIN.max(MIN_GAIN_IN_NOISE * noise),
            Optimizer::Qn2 => MIN_GAIN,
            // It gains less than `MIN_GAIN` at its best.
            Optimizer::Cem => 0.0,
        };
        Self {
            records: Vec::new(),
            min_gain,
        }
    }

    fn record(&self) -> f64 {
        self.records.last().copied().unwrap_or(f64::NEG_INFINITY)
    }

    fn add(&mut self, score: f64) {
        self.records.push(self.record().max(score));
    }

    fn has_stalled(&self) -> bool {
        let earlier = self.records.iter().nth_back(PATIENCE);
        earlier.is_some_and(|earlier| self.record() - earlier <= self.min_gain)
    }
}
