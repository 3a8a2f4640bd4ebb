//! Fitting for the conditional likelihood, from a joint fit and in the coordinates that it whitens.

use std::cell::Cell;

use mirate_core::{Interrupted, Progress, Samples};
use mirate_numerics::Matrix;
use mirate_numerics::optimize::{Ascent, Direction, Lbfgs, Qn2};
use serde::{Deserialize, Serialize};

use super::ConditionalGsm;
use super::cem::SWEEPS_PER_STEP;
use super::coordinates::Coordinates;
use super::sweep::{Need, Sweep};
use crate::fitted::Meter;
use crate::whitened::transformed;
use crate::{Fitted, Gsm, Step, Whitened};

/// The fit ends when the validation score has risen by less than `MIN_GAIN` nats in `PATIENCE` steps.
const PATIENCE: usize = 12;
const MIN_GAIN: f64 = 1e-4;

/// Ways to maximise the conditional likelihood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimizer {
    /// Conditional EM by the reverse-Jensen bound. It never steps down, but its steps are tiny.
    Cem,
    /// Conditional EM with quasi-Newton acceleration, as in the paper.
    Qn2,
    /// L-BFGS, the fastest to a good held-out score.
    #[default]
    Lbfgs,
}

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
        data: &Whitened,
        validation: Samples,
        options: ConditionalOptions,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let training = transformed(
            data.samples.clone(),
            &joint.whitener.times(&data.whitener.lower_inverse()),
        );
        let validation = transformed(validation, &joint.whitener);
        let d = training.size() - 1;
        let start = Gsm::new(Matrix::identity(d + 1), joint.scales.clone()).conditional();
        let log_jacobian = joint.whitener[(d, d)].ln();

        let (mut meter, mut trace) = (Meter::new(progress), Vec::new());
        let (mut best, mut records) = (start.clone(), Vec::<f64>::new());
        // Conditional EM gains less than `MIN_GAIN` at its best.
        let (sweeps, min_gain) = (
            Cell::new(0),
            if options.optimizer == Optimizer::Cem {
                0.0
            } else {
                MIN_GAIN
            },
        );
        for (model, value) in steps(start, &training, options.optimizer, &sweeps) {
            let score = validation.sweep(&model, Need::Value).value;
            let record = records.last().copied().unwrap_or(f64::NEG_INFINITY);
            if score > record {
                best = model;
            }
            records.push(record.max(score));
            let patches = sweeps.get() * training.count();
            trace.push(Step {
                patches,
                training: value + log_jacobian,
                validation: Some(score + log_jacobian),
            });
            meter.reach(sweeps.get() as f64 / options.max_passes as f64)?;

            let earlier = records.iter().nth_back(PATIENCE);
            if sweeps.get() >= options.max_passes
                || earlier.is_some_and(|earlier| record.max(score) - earlier <= min_gain)
            {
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
        let correction = base.whitener.transposed_times(&self.predictor);
        Self {
            whitener: self.whitener.times(&base.whitener),
            predictor: base
                .predictor
                .iter()
                .zip(correction)
                .map(|(b, more)| b + base.variance.sqrt() * more)
                .collect(),
            variance: self.variance * base.variance,
            scales: self.scales,
        }
    }
}

/// The models that an optimiser passes through, from `start` on, each with its training score.
pub(super) fn steps<'a>(
    start: ConditionalGsm,
    data: &'a dyn Sweep,
    optimizer: Optimizer,
    sweeps: &'a Cell<usize>,
) -> Box<dyn Iterator<Item = (ConditionalGsm, f64)> + 'a> {
    let coordinates = |for_em| Coordinates {
        neighbours: start.predictor.len(),
        for_em,
    };
    match optimizer {
        Optimizer::Lbfgs => Box::new(ascend(
            Lbfgs::default(),
            coordinates(false),
            &start,
            data,
            sweeps,
        )),
        Optimizer::Qn2 => Box::new(ascend(
            Qn2::default(),
            coordinates(true),
            &start,
            data,
            sweeps,
        )),
        Optimizer::Cem => {
            let mut model = start;
            Box::new(std::iter::from_fn(move || {
                sweeps.update(|count| count + SWEEPS_PER_STEP);
                let (next, value) = model.cem_step(data)?;
                Some((std::mem::replace(&mut model, next), value))
            }))
        }
    }
}

fn ascend<'a, D: Direction + 'a>(
    rule: D,
    coordinates: Coordinates,
    start: &ConditionalGsm,
    data: &'a dyn Sweep,
    sweeps: &'a Cell<usize>,
) -> impl Iterator<Item = (ConditionalGsm, f64)> + use<'a, D> {
    let mut objective = move |position: &[f64]| {
        sweeps.update(|count| count + 1);
        coordinates.evaluate(data, position)
    };
    let mut ascent = Ascent::new(rule, coordinates.pack(start), &mut objective);
    (0..).map_while(move |step| {
        (step == 0 || ascent.step(&mut objective)).then(|| {
            (
                coordinates.unpack(ascent.position()),
                ascent.evaluation().value,
            )
        })
    })
}
