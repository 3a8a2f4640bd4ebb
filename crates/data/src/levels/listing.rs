//! What it costs to send the values of a table of levels.

use std::f64::consts::LN_2;

use super::Histogram;

const NATS_OF_A_DOUBLE: f64 = 64.0 * LN_2;

/// How far from a lattice a value may lie, in steps.
const LATTICE_TOLERANCE: f64 = 0.02;
const MAX_LATTICE_POINTS: f64 = 1e9;

/// The nats that list a histogram's values, as a choice among the points of a lattice, among the
/// whole numbers between its ends, or among the floats of the shortest type that holds them.
pub(super) fn listing_nats(histogram: &Histogram) -> f64 {
    let count = histogram.entries.len() as f64;
    let (low, high) = histogram.range().unwrap_or_default();
    let whole_numbers = (histogram.is_whole() && high - low < 1e12).then_some(high - low + 1.0);
    if let Some(points) = lattice_points(histogram).or(whole_numbers) {
        2.0 * NATS_OF_A_DOUBLE + subset_nats(points, count)
    } else if histogram
        .values()
        .all(|value| half::f16::from_f64(value).to_f64() == value)
    {
        log_choose(2f64.powi(16), count)
    } else if histogram
        .values()
        .all(|value| f64::from(value as f32) == value)
    {
        log_choose(2f64.powi(32), count)
    } else {
        count * NATS_OF_A_DOUBLE
    }
}

/// The number of points of the evenly spaced lattice that the values lie on, if there is one.
/// Whole numbers under a gain and an offset do, up to the rounding of their floats.
fn lattice_points(histogram: &Histogram) -> Option<f64> {
    let (low, high) = histogram.range()?;
    let steps = || {
        histogram
            .entries
            .array_windows()
            .map(|[a, b]| b.value - a.value)
    };
    let least_step = steps().reduce(f64::min)?;
    let intervals: f64 = steps().map(|step| (step / least_step).round()).sum();
    let step = (high - low) / intervals;
    let mut positions = histogram.values().map(|value| (value - low) / step);
    let is_lattice =
        positions.all(|position| (position - position.round()).abs() < LATTICE_TOLERANCE);
    (is_lattice && intervals < MAX_LATTICE_POINTS).then_some(intervals + 1.0)
}

/// The nats that say how many of `all` things are chosen, and which.
pub(super) fn subset_nats(all: f64, chosen: f64) -> f64 {
    all.ln() + log_choose(all, chosen)
}

fn log_choose(all: f64, chosen: f64) -> f64 {
    libm::lgamma(all + 1.0) - libm::lgamma(chosen + 1.0) - libm::lgamma(all - chosen + 1.0)
}
