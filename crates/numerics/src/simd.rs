//! Elementary functions on vectors.
//!
//! A kernel is an `#[inline(always)]` function that is generic over [`Simd`]. Calling it through
//! [`vectorized!`](crate::vectorized) compiles it for each instruction set and picks the best one
//! that the processor has.

use std::f32::consts::{LN_2, LOG2_E};

#[doc(hidden)]
pub use fearless_simd::dispatch;
pub use fearless_simd::prelude::*;

pub use crate::dispatch::{at_each_level, current_level};
use crate::{Column, ROWS};

/// The lanes of AVX-512.
pub const WIDEST_VECTOR: usize = 16;

/// The first row of each vector in a column.
#[inline(always)]
pub fn rows<S: Simd>(_: S) -> impl Iterator<Item = usize> {
    (0..ROWS / S::f32s::LEN).map(|vector| vector * S::f32s::LEN)
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> S::f32s {
    S::f32s::splat(simd, value)
}

/// eˣ, to a relative error of 4·10⁻⁶ + 10⁻⁷·|x|.
///
/// Arguments are clamped to ±40, so that a product of two results is never subnormal or infinite.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    exp_nonpositive(simd, x.min(40.0))
}

/// [`exp`] without the upper clamp.
#[inline(always)]
pub fn exp_nonpositive<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5·2²³ rounds to an integer and leaves it in the low mantissa bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.max(-40.0);
    let shifted = x.mul_add(LOG2_E, ROUND);
    let r = (shifted - ROUND).mul_add(-LN_2, x);
    let series = splat(simd, 0.008_369_15)
        .mul_add(r, 0.041_917_51)
        .mul_add(r, 0.166_665_05)
        .mul_add(r, 0.499_988_7)
        .mul_add(r, 1.0)
        .mul_add(r, 1.0);
    S::f32s::from_bits(series.to_bits() + (shifted.to_bits() << 23))
}

/// The natural logarithm of positive, normal numbers, to about 10⁻⁷ of max(1, |ln x|).
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // x = 2ᵉ·m with m in [√½, √2), and ln m = 2 artanh((m − 1)/(m + 1)).
    const SQRT_HALF: u32 = 0x3f35_04f3;
    let bits = x.to_bits() - SQRT_HALF;
    let exponent: S::f32s = (bits.bitcast::<S::i32s>() >> 23).to_float();
    let mantissa = S::f32s::from_bits((bits & 0x007f_ffff) + SQRT_HALF);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let z2 = z * z;
    let series = splat(simd, 0.298_7)
        .mul_add(z2, 0.399_775)
        .mul_add(z2, 0.666_667_8)
        .mul_add(z2, 2.0);
    exponent.mul_add(LN_2, series * z)
}

/// 1/(1 + e⁻ˣ).
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    splat(simd, 1.0) / (exp(simd, -x) + 1.0)
}

/// Replaces each row of `logits` by its softmax, and writes its log-sum-exp to `log_total`.
#[inline(always)]
pub fn softmax_rows<S: Simd>(simd: S, logits: &mut [Column], log_total: &mut Column) {
    // Each loop runs down a column, so that successive vectors are independent and overlap.
    let mut peak = logits[0];
    for column in &logits[1..] {
        for row in rows(simd) {
            peak.store(simd, row, peak.load(simd, row).max(column.load(simd, row)));
        }
    }
    let mut total = Column::ZERO;
    for column in logits.iter_mut() {
        for row in rows(simd) {
            let weight = exp_nonpositive(simd, column.load(simd, row) - peak.load(simd, row));
            column.store(simd, row, weight);
            total.add(simd, row, weight);
        }
    }
    for row in rows(simd) {
        let sum = total.load(simd, row);
        log_total.store(simd, row, ln(simd, sum) + peak.load(simd, row));
        total.store(simd, row, splat(simd, 1.0) / sum);
    }
    for column in logits.iter_mut() {
        column.multiply(simd, &total);
    }
}

/// Σᵢ aᵢbᵢ over the rows of two columns.
#[inline(always)]
pub fn dot_rows<S: Simd>(simd: S, a: &Column, b: &Column) -> f32 {
    let lanes = S::f32s::LEN;
    let mut sums = [splat(simd, 0.0); 4];
    for group in 0..ROWS / (4 * lanes) {
        for (part, sum) in sums.iter_mut().enumerate() {
            let row = (4 * group + part) * lanes;
            *sum = a.load(simd, row).mul_add(b.load(simd, row), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum()
}

/// Adds `factor · column` to `sum`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sum: &mut Column, factor: f32, column: &Column) {
    for row in rows(simd) {
        let next = column.load(simd, row).mul_add(factor, sum.load(simd, row));
        sum.store(simd, row, next);
    }
}

/// Σⱼ `weights[j]` · `columns[j]`.
#[inline(always)]
pub fn combine<S: Simd>(simd: S, weights: &[f32], columns: &[Column]) -> Column {
    let mut sum = Column::ZERO;
    for (&weight, column) in weights.iter().zip(columns) {
        add_scaled(simd, &mut sum, weight, column);
    }
    sum
}
