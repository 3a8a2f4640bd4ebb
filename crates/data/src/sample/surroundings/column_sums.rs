//! Sums over the earlier pixels around each target of a run, with weights that decay with distance.

use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, splat};

/// The factor for each row and each column of distance. Code lengths hardly depend on it.
pub(super) const DECAY: f32 = 0.8;

/// The rows above, and the columns on each side, that the fit is made on.
pub(super) const ROWS_ABOVE: usize = 6;
pub(super) const SIDE: usize = 8;
pub(super) const ROWS: usize = ROWS_ABOVE + 1;

/// Targets that are solved together, with their sums in cache.
pub(super) const CHUNK: usize = 112;

/// The sums of a chunk, and padding that puts those of different products in different cache sets.
const SPAN: usize = CHUNK + 2 * SIDE + 8;

/// A sum down each column around a chunk.
#[derive(Clone, Debug)]
#[repr(align(32))]
pub(super) struct ColumnSums {
    above: [f32; SPAN],
    /// With the targets' own row, which only counts to the left of each.
    with_row: [f32; SPAN],
}

impl ColumnSums {
    pub const ZERO: Self = Self {
        above: [0.0; SPAN],
        with_row: [0.0; SPAN],
    };

    /// Sets the sums of some columns, from two factors in each row upwards.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, a: &[S::f32s; ROWS], b: &[S::f32s; ROWS]) {
        let mut above = a[1] * b[1];
        for up in 2..ROWS {
            above = a[up].mul_add(b[up], above);
        }
        above.store_slice(&mut self.above[at..at + S::f32s::LEN]);
        a[0].mul_add(b[0], above)
            .store_slice(&mut self.with_row[at..at + S::f32s::LEN]);
    }

    /// The sum around each target from `at` on.
    #[inline(always)]
    pub fn along_row<S: Simd>(&self, simd: S, at: usize) -> S::f32s {
        let lanes = S::f32s::LEN;
        let above = &self.above[at..at + 2 * SIDE + lanes];
        let with_row = &self.with_row[at..at + SIDE + lanes];
        let mut from_right = S::f32s::from_slice(simd, &above[SIDE..SIDE + lanes]);
        let mut from_left = splat(simd, 0.0);
        let mut decay = 1.0;
        for step in 1..SIDE + 1 {
            decay *= DECAY;
            let left = S::f32s::from_slice(simd, &with_row[SIDE - step..][..lanes]);
            let right = S::f32s::from_slice(simd, &above[SIDE + step..][..lanes]);
            from_left = left.mul_add(decay, from_left);
            from_right = right.mul_add(decay, from_right);
        }
        from_left + from_right
    }
}
