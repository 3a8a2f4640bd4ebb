//! Sums over the earlier pixels around each target, with weights that decay with distance.

use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, splat};

use super::site::Site;

/// The factor for each row and each column of distance. Code lengths hardly depend on it.
pub(super) const DECAY: f32 = 0.8;

/// The rows above, and the columns on each side, that the fit is made on.
pub(super) const ROWS_ABOVE: usize = 6;
pub(super) const SIDE: usize = 8;
pub(super) const ROWS: usize = ROWS_ABOVE + 1;

/// A sum down each of `SPAN` columns.
#[derive(Clone, Debug)]
#[repr(align(32))]
pub(super) struct ColumnSums<const SPAN: usize> {
    above: [f32; SPAN],
    /// With the targets' own row, which only counts to the left of each.
    with_row: [f32; SPAN],
}

impl<const SPAN: usize> ColumnSums<SPAN> {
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

    /// The sum around each target of a site.
    #[inline(always)]
    pub fn along_row<S: Simd>(&self, simd: S, site: impl Site) -> S::f32s {
        let mut from_right = load(simd, &self.above, site.in_sums(0));
        let mut from_left = splat(simd, 0.0);
        let mut decay = 1.0;
        for step in 1..SIDE as i32 + 1 {
            decay *= DECAY;
            from_left = load(simd, &self.with_row, site.in_sums(-step)).mul_add(decay, from_left);
            from_right = load(simd, &self.above, site.in_sums(step)).mul_add(decay, from_right);
        }
        from_left + from_right
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[at..at + S::f32s::LEN])
}
