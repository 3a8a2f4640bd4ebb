//! Small ridge regressions, one in each lane of a vector.

use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, splat};

/// In units of a pixel's energy, by which the sums are normalised.
const RIDGE: f32 = 0.3;

/// Solves the normal equations by elimination, and returns the weighted sum of squared errors.
/// `products` has the upper triangle of the sums of (x, t)(x, t)ᵀ, row by row. β's last entry is 0.
#[inline(always)]
pub(super) fn least_squares<S: Simd>(
    simd: S,
    products: &mut [S::f32s],
    beta: &mut [S::f32s],
) -> S::f32s {
    let size = beta.len();
    let mut rest = &mut *products;
    for length in (2..=size).rev() {
        let (row, later) = rest.split_at_mut(length);
        row[0] = splat(simd, 1.0) / (row[0].max(0.0) + RIDGE);
        let mut entries = &mut *later;
        for first in 1..length {
            let factor = -(row[first] * row[0]);
            let (later_row, after) = entries.split_at_mut(length - first);
            for (entry, &pivot_entry) in later_row.iter_mut().zip(&row[first..]) {
                *entry = pivot_entry.mul_add(factor, *entry);
            }
            entries = after;
        }
        rest = later;
    }
    let mut end = products.len() - 1;
    beta[size - 1] = splat(simd, 0.0);
    for number in (0..size - 1).rev() {
        let row = &products[end - (size - number)..end];
        beta[number] =
            (row[row.len() - 1] - regression(simd, &beta[number + 1..], &row[1..])) * row[0];
        end -= row.len();
    }
    products[products.len() - 1].max(0.0)
}

/// βᵀx, which leaves out the last variable.
#[inline(always)]
pub(super) fn regression<S: Simd>(simd: S, beta: &[S::f32s], variables: &[S::f32s]) -> S::f32s {
    let mut sum = splat(simd, 0.0);
    for (&weight, &variable) in beta[..beta.len() - 1].iter().zip(variables) {
        sum = weight.mul_add(variable, sum);
    }
    sum
}
