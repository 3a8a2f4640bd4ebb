//! What it costs to send the values of a table of levels.

use std::f64::consts::LN_2;

use super::Histogram;

const NATS_OF_A_DOUBLE: f64 = 64.0 * LN_2;

/// The nats that list a histogram's values, as a choice among the whole numbers between its ends,
/// or among the floats of the shortest type that holds them.
pub(super) fn listing_nats(histogram: &Histogram) -> f64 {
    let count = histogram.entries.len() as f64;
    let (low, high) = histogram.range().unwrap_or_default();
    if histogram.is_whole() && high - low < 1e12 {
        2.0 * NATS_OF_A_DOUBLE + subset_nats(high - low + 1.0, count)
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

/// The nats that say how many of `all` things are chosen, and which.
pub(super) fn subset_nats(all: f64, chosen: f64) -> f64 {
    all.ln() + log_choose(all, chosen)
}

fn log_choose(all: f64, chosen: f64) -> f64 {
    libm::lgamma(all + 1.0) - libm::lgamma(chosen + 1.0) - libm::lgamma(all - chosen + 1.0)
}
