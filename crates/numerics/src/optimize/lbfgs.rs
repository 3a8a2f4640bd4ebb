//! Limited-memory BFGS, by the two-loop recursion.

use std::collections::VecDeque;

use super::{Direction, Evaluation, add_scaled, difference};
use crate::dot;

const MEMORY: usize = 20;

/// The L-BFGS direction, from the last 20 steps.
#[derive(Debug, Default)]
pub struct Lbfgs {
    history: VecDeque<CurvaturePair>,
}

#[derive(Debug)]
struct CurvaturePair {
    step: Vec<f64>,
    /// How much the gradient fell over the step.
    gradient_fall: Vec<f64>,
    /// The product of the two.
    curvature: f64,
}

impl Direction for Lbfgs {
    fn propose(&self, here: &Evaluation) -> Vec<f64> {
        let mut direction = here.gradient.clone();
        let mut shares = Vec::with_capacity(self.history.len());
        for pair in self.history.iter().rev() {
            let share = dot(&pair.step, &direction) / pair.curvature;
            add_scaled(&mut direction, -share, &pair.gradient_fall);
            shares.push(share);
        }
        if let Some(last) = self.history.back() {
            let scale = last.curvature / dot(&last.gradient_fall, &last.gradient_fall);
            direction.iter_mut().for_each(|value| *value *= scale);
        }
        for (pair, share) in self.history.iter().zip(shares.into_iter().rev()) {
            let correction = share - dot(&pair.gradient_fall, &direction) / pair.curvature;
            add_scaled(&mut direction, correction, &pair.step);
        }
        direction
    }

    fn learn(&mut self, step: Vec<f64>, old: &Evaluation, new: &Evaluation) {
        let gradient_fall = difference(&old.gradient, &new.gradient);
        let curvature = dot(&step, &gradient_fall);
        if curvature > 0.0 {
            if self.history.len() == MEMORY {
                self.history.pop_front();
            }
            self.history.push_back(CurvaturePair {
                step,
                gradient_fall,
                curvature,
            });
        }
    }

    fn reset(&mut self) -> bool {
        !std::mem::take(&mut self.history).is_empty()
    }
}
