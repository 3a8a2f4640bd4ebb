//! Reductions of many numbers to one, in an order that does not depend on the number of threads.

use std::ops::AddAssign;

use rayon::prelude::*;

/// Enough parts to keep a large machine busy, and few enough that merging them is cheap.
const PARTS: usize = 32;

/// Folds `items` in parallel. They are cut into parts by their count alone, and the parts are
/// merged in order, so rounding is the same on any number of threads.
pub fn ordered_sum<T: Sync, A: Send>(
    items: &[T],
    zero: impl Fn() -> A + Sync,
    add: impl Fn(&mut A, &T) + Sync,
    merge: impl Fn(&mut A, &A),
) -> A {
    let sum_part = |part: &[T]| {
        let mut sum = zero();
        part.iter().for_each(|item| add(&mut sum, item));
        sum
    };
    let part_length = items.len().div_ceil(PARTS).max(1);
    let parts: Vec<A> = items.par_chunks(part_length).map(sum_part).collect();
    let mut total = zero();
    parts.iter().for_each(|part| merge(&mut total, part));
    total
}

/// Adds `terms` to `sums`, entry by entry.
pub fn add_to<T: Copy + AddAssign>(sums: &mut [T], terms: &[T]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// Σ aᵢbᵢ.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// ln Σ exp(valuesᵢ).
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let peak = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = values.iter().map(|value| (value - peak).exp()).sum();
    peak + total.ln()
}

/// exp(logitsᵢ), normalised to sum to 1.
pub fn softmax(logits: &[f64]) -> Vec<f64> {
    let log_total = log_sum_exp(logits);
    logits
        .iter()
        .map(|logit| (logit - log_total).exp())
        .collect()
}

/// The middle one of some values, or the lower of the two in the middle.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
