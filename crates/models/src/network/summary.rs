//! The inputs that come from a block's [`Surroundings`].
//!
//! Measures are ratios and logarithms, and signs lie between 0 and 1.
//! In both, what earlier planes add comes last, so that a grey network's weights still apply.

use mirate_core::{COPIED_NEIGHBOURS, NO_LEVEL, Surroundings};
use mirate_numerics::Column;
use mirate_numerics::simd::{self, Select, Simd, SimdBase, SimdFloat, rows, splat};

use super::anchor::{Anchor, write_ratio};

/// The candidates of a grey network.
pub(super) const GREY_CANDIDATES: usize = COPIED_NEIGHBOURS + 1;

/// The neighbours whose absence marks a border: the left, upper and upper right one.
const BORDER_NEIGHBOURS: [usize; 3] = [0, 1, 3];

/// Two predictions, six errors, the scale, four spreads, and the value of each distant candidate.
pub(super) fn measure_count(candidates: usize) -> usize {
    13 + candidates.saturating_sub(COPIED_NEIGHBOURS)
}

/// Seven for the phase, four for borders, three for the match; how often each candidate recurs; and
/// whether each of those from earlier planes exists.
pub(super) fn sign_count(candidates: usize) -> usize {
    14 + candidates + candidates.saturating_sub(GREY_CANDIDATES)
}

#[inline(always)]
pub(super) fn write_measures<S: Simd>(
    simd: S,
    surroundings: &Surroundings,
    anchor: &Anchor,
    inputs: &mut [Column],
) {
    let (of_predictions, rest) = inputs.split_at_mut(2);
    let (of_errors, rest) = rest.split_at_mut(6);
    let (logs, of_candidates) = rest.split_at_mut(5);
    let values = surroundings
        .predictions
        .iter()
        .chain(&surroundings.candidate_values);
    for (input, value) in of_predictions.iter_mut().chain(of_candidates).zip(values) {
        write_ratio(simd, value, &anchor.mean, &anchor.inverse_scale, input);
    }
    for (input, error) in of_errors.iter_mut().zip(&surroundings.errors) {
        write_ratio(simd, error, &Column::ZERO, &anchor.inverse_scale, input);
    }
    for row in rows(simd) {
        let log_scale = anchor.log_scale.load(simd, row);
        let floor = anchor.floor.load(simd, row);
        logs[0].store(simd, row, log_scale - simd::ln(simd, floor));
        for (input, spread) in logs[1..].iter_mut().zip(&surroundings.spreads) {
            input.store(
                simd,
                row,
                simd::ln(simd, spread.load(simd, row) + floor) - log_scale,
            );
        }
    }
}

#[inline(always)]
pub(super) fn write_signs<S: Simd>(simd: S, surroundings: &Surroundings, inputs: &mut [Column]) {
    let (of_phase, rest) = inputs.split_at_mut(7);
    let (of_borders, rest) = rest.split_at_mut(4);
    let (of_match, rest) = rest.split_at_mut(3);
    let candidates = &surroundings.candidates;
    let (recurrences, absences) = rest.split_at_mut(candidates.len());
    let neighbours = &candidates[..COPIED_NEIGHBOURS];
    let [ranks, confirmations] = &surroundings.match_grades;
    for row in rows(simd) {
        write_phase(simd, row, &surroundings.phases, of_phase);
        let nothing = splat(simd, NO_LEVEL);
        for (input, number) in of_borders.iter_mut().zip(BORDER_NEIGHBOURS) {
            input.store(
                simd,
                row,
                equals(simd, neighbours[number].load(simd, row), nothing),
            );
        }
        of_borders[3].store(simd, row, share_with(simd, row, neighbours, nothing));
        let rank = ranks.load(simd, row);
        of_match[0].store(simd, row, rank.min(1.0));
        of_match[1].store(simd, row, (rank - 1.0).max(0.0) * 0.5);
        of_match[2].store(simd, row, (confirmations.load(simd, row) * 0.14).sqrt());
        for (input, candidate) in recurrences.iter_mut().zip(candidates) {
            input.store(
                simd,
                row,
                share_with(simd, row, neighbours, candidate.load(simd, row)),
            );
        }
        for (input, candidate) in absences.iter_mut().zip(&candidates[GREY_CANDIDATES..]) {
            input.store(simd, row, equals(simd, candidate.load(simd, row), nothing));
        }
    }
}

/// Whether the row and the column are odd, or the first or the last of eight; and whether both are odd.
#[inline(always)]
fn write_phase<S: Simd>(simd: S, row: usize, phases: &[Column; 2], inputs: &mut [Column]) {
    let mut both_odd = splat(simd, 1.0);
    for (phase, inputs) in phases.iter().zip(inputs.chunks_mut(3)) {
        let phase = phase.load(simd, row);
        let is_odd = (phase * 0.5).fract() * 2.0;
        both_odd *= is_odd;
        inputs[0].store(simd, row, is_odd);
        inputs[1].store(simd, row, equals(simd, phase, splat(simd, 0.0)));
        inputs[2].store(simd, row, equals(simd, phase, splat(simd, 7.0)));
    }
    inputs[6].store(simd, row, both_odd);
}

/// The share of some candidates that have a level.
#[inline(always)]
fn share_with<S: Simd>(simd: S, row: usize, candidates: &[Column], level: S::f32s) -> S::f32s {
    let mut count = splat(simd, 0.0);
    for candidate in candidates {
        count += equals(simd, candidate.load(simd, row), level);
    }
    count * (candidates.len() as f32).recip()
}

#[inline(always)]
fn equals<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_eq(b).select(splat(simd, 1.0), splat(simd, 0.0))
}
