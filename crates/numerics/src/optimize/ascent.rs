//! The loop that the quasi-Newton methods share.

use super::line_search::search;
use super::{Evaluation, Objective, difference};

/// A rule that turns gradients into search directions, and learns from the steps taken.
pub trait Direction {
    /// The direction to search from a point.
    fn propose(&self, here: &Evaluation) -> Vec<f64>;

    /// Learns from a `step` that led from `old` to `new`.
    fn learn(&mut self, step: Vec<f64>, old: &Evaluation, new: &Evaluation);

    /// Forgets what was learnt. Returns `false` if there was nothing to forget.
    fn reset(&mut self) -> bool;
}

/// A maximisation in progress.
#[derive(Debug)]
pub struct Ascent<D> {
    rule: D,
    position: Vec<f64>,
    here: Evaluation,
    evaluations: usize,
}

impl<D: Direction> Ascent<D> {
    /// Starts at `position`.
    pub fn new(rule: D, position: Vec<f64>, objective: &mut dyn Objective) -> Self {
        Self {
            rule,
            here: objective.evaluate(&position),
            position,
            evaluations: 1,
        }
    }

    /// Moves to a better point. Returns `false`, without moving, if none can be found.
    pub fn step(&mut self, objective: &mut dyn Objective) -> bool {
        let mut counted = |position: &[f64]| {
            self.evaluations += 1;
            objective.evaluate(position)
        };
        loop {
            let direction = self.rule.propose(&self.here);
            let found = search(&mut counted, &self.position, &self.here, &direction);
            if let Some((position, there)) = found {
                let step = difference(&position, &self.position);
                self.rule.learn(step, &self.here, &there);
                self.position = position;
                self.here = there;
                return true;
            }
            if !self.rule.reset() {
                return false;
            }
        }
    }

    /// The best position so far.
    pub fn position(&self) -> &[f64] {
        &self.position
    }

    /// The objective at that position.
    pub fn evaluation(&self) -> &Evaluation {
        &self.here
    }

    /// How often the objective has been evaluated.
    pub fn evaluations(&self) -> usize {
        self.evaluations
    }
}
