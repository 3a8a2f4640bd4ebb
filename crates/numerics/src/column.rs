//! The unit of bulk storage: one variable of a block of samples.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use crate::simd::{Simd, SimdBase, rows};

/// Samples in a block.
pub const ROWS: usize = 512;

/// One cache line of padding keeps the same row of different columns in different cache sets.
pub(crate) const STRIDE: usize = ROWS + 16;

/// [`ROWS`] values, aligned for vector loads. A slice of columns is a column-major matrix.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Column {
    values: [f32; ROWS],
    padding: [f32; STRIDE - ROWS],
}

impl Column {
    /// A column of zeros.
    pub const ZERO: Self = Self::filled(0.0);

    /// A column with `value` in every row.
    pub const fn filled(value: f32) -> Self {
        Self {
            values: [value; ROWS],
            padding: [0.0; STRIDE - ROWS],
        }
    }

    /// The column whose row `i` is `value(i)`.
    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self {
            values: std::array::from_fn(value),
            ..Self::ZERO
        }
    }

    /// `count` columns of zeros.
    pub fn zeros(count: usize) -> Vec<Self> {
        vec![Self::ZERO; count]
    }

    /// The vector that starts at `row`.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, row: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.values[row..row + S::f32s::LEN])
    }

    /// Overwrites the vector that starts at `row`.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, _: S, row: usize, vector: S::f32s) {
        vector.store_slice(&mut self.values[row..row + S::f32s::LEN]);
    }

    /// Adds to the vector that starts at `row`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, row: usize, vector: S::f32s) {
        self.store(simd, row, self.load(simd, row) + vector);
    }

    /// Multiplies each row by that of `factors`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, factors: &Self) {
        for row in rows(simd) {
            let product = self.load(simd, row) * factors.load(simd, row);
            self.store(simd, row, product);
        }
    }

    /// The sum of the first `len` rows, in double precision.
    pub fn total(&self, len: usize) -> f64 {
        let (groups, rest) = self.values[..len].as_chunks::<8>();
        let mut sums = [0.0; 8];
        for group in groups {
            for (sum, &value) in sums.iter_mut().zip(group) {
                *sum += f64::from(value);
            }
        }
        let rest = rest.iter().map(|&value| f64::from(value));
        sums.into_iter().chain(rest).sum()
    }

    /// The sum of all rows.
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S) -> f32 {
        let mut sum = S::f32s::splat(simd, 0.0);
        for row in rows(simd) {
            sum += self.load(simd, row);
        }
        sum.reduce_sum()
    }
}

impl Deref for Column {
    type Target = [f32; ROWS];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.values
    }
}

impl DerefMut for Column {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.values
    }
}
