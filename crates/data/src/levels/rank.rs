//! The curve from values to the normal scores of their ranks.

use std::f64::consts::SQRT_2;

use crate::Levels;

/// The step in normal score from one knot to the next.
const KNOT_STEP: f64 = 0.04;

/// A value and its normal score. The curve is straight between knots.
pub(super) type Knot = [f64; 2];

/// The share of a standard normal distribution that lies below `score`.
pub(super) fn normal_share_below(score: f64) -> f64 {
    0.5 * libm::erfc(-score / SQRT_2)
}

/// The quantiles of a table's density at equal steps of the normal score, from its lowest edge to
/// its highest.
pub(super) fn normal_knots(table: &Levels) -> Vec<Knot> {
    let Levels { edges, counts, .. } = table;
    let total = counts.iter().sum::<u64>() as f64;
    let score = |step: i32| f64::from(step) * KNOT_STEP;
    let pixels_below = |step: i32| total * normal_share_below(score(step));
    let last_step = (1..).find(|&step| pixels_below(-step) < 0.5).unwrap_or(1);

    let mut knots = vec![[edges[0], -score(last_step)]];
    let mut level = 0;
    let mut pixels_before = 0.0;
    for step in 1 - last_step..last_step {
        while pixels_before + (counts[level] as f64) < pixels_below(step) {
            pixels_before += counts[level] as f64;
            level += 1;
        }
        let into_cell = (pixels_below(step) - pixels_before) / counts[level] as f64;
        let width = edges[level + 1] - edges[level];
        knots.push([edges[level] + into_cell * width, score(step)]);
    }
    knots.push([edges[counts.len()], score(last_step)]);
    knots.dedup_by_key(|[value, _]| *value);
    knots
}

/// The curve through `knots`, or NaN if there are too few. Past the ends it grows by the log of the
/// distance, so that values which a model has never seen stay within its reach.
pub(super) fn interpolate(knots: &[Knot], value: f64) -> f64 {
    let [[lowest, _], .., [highest, _]] = *knots else {
        return f64::NAN;
    };
    let inside = value.max(lowest).min(highest);
    let after = knots
        .partition_point(|[knot, _]| *knot < inside)
        .clamp(1, knots.len() - 1);
    let [x0, z0] = knots[after - 1];
    let [x1, z1] = knots[after];
    let excess = value - inside;
    let beyond = (excess.abs() / (x1 - x0)).ln_1p().copysign(excess);
    z0 + (z1 - z0) * ((inside - x0) / (x1 - x0) + beyond)
}
