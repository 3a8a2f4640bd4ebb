//! The curve from values to the normal scores of their ranks.

use std::f64::consts::SQRT_2;

/// The step in normal score from one knot to the next.
pub(super) const KNOT_STEP: f64 = 0.04;

/// A value and its normal score. The curve is straight between knots.
pub(super) type Knot = [f64; 2];

/// The quantiles of a density at equal steps of the normal score, from its lowest edge to its highest.
pub(super) fn normal_knots(edges: &[f64], counts: &[u64]) -> Vec<Knot> {
    let weights: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
    let values = quantiles(edges, &weights, &knot_shares(weights.iter().sum()));
    let first_step = -(values.len() as i32 / 2);
    let scores = (first_step..).map(|step| f64::from(step) * KNOT_STEP);
    let mut knots: Vec<Knot> = values.into_iter().zip(scores).map(Knot::from).collect();
    knots.dedup_by_key(|[value, _]| *value);
    knots
}

/// The share of a normal distribution below each knot. The knots end, at 0 and 1, where less than
/// half of one of `pixels` is left beyond them.
pub(super) fn knot_shares(pixels: f64) -> Vec<f64> {
    let share_below = |step: i32| 0.5 * libm::erfc(-f64::from(step) * KNOT_STEP / SQRT_2);
    let last = (1..)
        .find(|&step| pixels * share_below(-step) < 0.5)
        .unwrap_or(1);
    let inner = (1 - last..last).map(share_below);
    [0.0].into_iter().chain(inner).chain([1.0]).collect()
}

/// The values below which rising `shares` of a density lie, if it has `weights` between `edges`.
pub(super) fn quantiles(edges: &[f64], weights: &[f64], shares: &[f64]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    let mut values = Vec::new();
    let mut cell = 0;
    let mut weight_before = 0.0;
    for share in shares {
        while cell + 1 < weights.len() && weight_before + weights[cell] < share * total {
            weight_before += weights[cell];
            cell += 1;
        }
        let into_cell = ((share * total - weight_before) / weights[cell]).min(1.0);
        values.push(edges[cell] + into_cell * (edges[cell + 1] - edges[cell]));
    }
    values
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
