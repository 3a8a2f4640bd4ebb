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
    let derivative = dot(&here.gradient, direction);
    if derivative.is_nan() || derivative <= 0.0 {
        return None;
    }
    let mut too_short = 0.0;
    let mut too_long = f64::INFINITY;
    let mut length = 1.0;
    let mut accepted = None;
    for _ in 0..TRIALS {
        let mut position = start.to_vec();
        add_scaled(&mut position, length, direction);
        let there = objective.evaluate(&position);
        let rise = there.value - here.value;
        if there.value.is_finite() && rise >= SUFFICIENT_RISE * length * derivative {
            let flattened = dot(&there.gradient, direction) <= CURVATURE * derivative;
            accepted = Some((position, there));
            if flattened {
                break;
            }
            too_short = length;
        } else {
            too_long = length;
        }
        length = if too_long.is_finite() {
            0.5 * (too_short + too_long)
        } else {
            4.0 * length
        };
    }
    accepted
}
