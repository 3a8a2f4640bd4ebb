//! The models that each optimiser passes through.

use mirate_numerics::optimize::{Ascent, Direction, Lbfgs, Qn2};
use serde::{Deserialize, Serialize};

use super::ConditionalGsm;
use super::cem::SWEEPS_PER_STEP;
use super::coordinates::Coordinates;
use super::sweep::Sweep;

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

/// One model on an optimiser's way.
pub(super) struct Iterate {
    pub model: ConditionalGsm,
    /// Its mean log-likelihood on the training samples.
    pub score: f64,
    /// The passes over those samples so far.
    pub passes: usize,
}

impl Optimizer {
    /// The iterates from `start` on. They end when no step can be found.
    pub(super) fn iterates<'a>(
        self,
        start: ConditionalGsm,
        data: &'a dyn Sweep,
    ) -> Box<dyn Iterator<Item = Iterate> + 'a> {
        let neighbours = start.predictor.len();
        match self {
            Self::Lbfgs => {
                let coordinates = Coordinates::preconditioned(neighbours);
                Box::new(quasi_newton(Lbfgs::default(), coordinates, start, data))
            }
            Self::Qn2 => {
                let coordinates = Coordinates::for_em(neighbours);
                Box::new(quasi_newton(Qn2::default(), coordinates, start, data))
            }
            Self::Cem => Box::new(conditional_em(start, data)),
        }
    }
}

fn conditional_em(mut model: ConditionalGsm, data: &dyn Sweep) -> impl Iterator<Item = Iterate> {
    (1..).map_while(move |steps| {
        let (next, score) = model.cem_step(data)?;
        Some(Iterate {
            model: std::mem::replace(&mut model, next),
            score,
            passes: steps * SWEEPS_PER_STEP,
        })
    })
}

fn quasi_newton(
    rule: impl Direction,
    coordinates: Coordinates,
    start: ConditionalGsm,
    data: &dyn Sweep,
) -> impl Iterator<Item = Iterate> {
    let mut objective = move |position: &[f64]| coordinates.evaluate(data, position);
    let mut ascent = Ascent::new(rule, coordinates.pack(&start), &mut objective);
    (0..).map_while(move |step| {
        let found = step == 0 || ascent.step(&mut objective);
        found.then(|| Iterate {
            model: coordinates.unpack(ascent.position()),
            score: ascent.evaluation().value,
            passes: ascent.evaluations(),
        })
    })
}
