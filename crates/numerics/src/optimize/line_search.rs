//! A search for a step that meets the weak Wolfe conditions.

use super::{Evaluation, Objective, add_scaled};
use crate::dot;

const SUFFICIENT_RISE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
const TRIALS: usize = 20;

/// The accepted point along `direction`, or `None` if no point was better than `here`.
///
/// The step can grow as well as shrink, because an EM step is far too short.
pub(super) fn search(
    objective: &mut dyn Objective,
    start: &[f64],
    here: &Evaluation,
    direction: &[f64],
) -> Option<(Vec<f64>, Evaluation)> {
    let slope = dot(&here.gradient, direction);
    if slope.is_nan() || slope <= 0.0 {
        return None;
    }
    let (mut lower, mut upper, mut length) = (0.0, f64::INFINITY, 1.0);
    let mut accepted = None;
    for _ in 0..TRIALS {
        let mut position = start.to_vec();
        add_scaled(&mut position, length, direction);
        let there = objective.evaluate(&position);
        if there.value.is_finite() && there.value - here.value >= SUFFICIENT_RISE * length * slope {
            let flattened = dot(&there.gradient, direction) <= CURVATURE * slope;
            accepted = Some((position, there));
            if flattened {
                break;
            }
            lower = length;
        } else {
            upper = length;
        }
        length = if upper.is_finite() {
            0.5 * (lower + upper)
        } else {
            4.0 * length
        };
    }
    accepted
}
