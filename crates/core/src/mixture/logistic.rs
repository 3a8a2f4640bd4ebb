//! The mass of the standard logistic distribution on a cell from a to b, without cancellation:
//!
//! ```text
//! σ(b) − σ(a) = σ(b) σ(−a) (1 − e^(a−b))
//! ```

use mirate_numerics::simd::{self, Select, Simd, SimdBase, SimdFloat, splat};

/// The distance past which a tail is empty in `f32`.
const OPEN: f32 = 40.0;

/// The logarithm of a cell's mass, and its derivatives.
pub(super) struct CellMass<S: Simd> {
    pub log: S::f32s,
    pub by_centre: S::f32s,
    /// By the logarithm of a factor on both the centre and the width.
    pub by_log_stretch: S::f32s,
}

impl<S: Simd> CellMass<S> {
    /// `end` is negative for a cell that is open below, and positive for one that is open above.
    #[inline(always)]
    pub fn new(simd: S, centre: S::f32s, width: S::f32s, end: S::f32s) -> Self {
        let one = splat(simd, 1.0);
        let open = splat(simd, OPEN);
        let lower = end.simd_lt(0.0).select(-open, width.mul_add(-0.5, centre));
        let upper = end.simd_gt(0.0).select(open, width.mul_add(0.5, centre));
        let width = end.simd_eq(0.0).select(width, open).max(1e-30).min(OPEN);

        // σ(x) = e^min(x, 0) σ(|x|), and σ(|x|) = 1/(1 + e^−|x|) never overflows.
        let lower_tail = simd::exp_nonpositive(simd, -lower.abs());
        let upper_tail = simd::exp_nonpositive(simd, -upper.abs());
        let lower_sigmoid = one / (lower_tail + 1.0);
        let upper_sigmoid = one / (upper_tail + 1.0);

        let decay = simd::exp_nonpositive(simd, -width);
        let is_narrow = width.simd_lt(0.25);
        let span = is_narrow.select(one_minus_decay::<S>(width), one - decay);
        let log_product = simd::ln(simd, span * lower_sigmoid * upper_sigmoid);

        let by_lower = -lower.simd_lt(0.0).select(lower_tail, one) * lower_sigmoid;
        let by_upper = upper.simd_gt(0.0).select(upper_tail, one) * upper_sigmoid;
        let by_log_width = width * decay / span;
        Self {
            log: log_product + upper.min(0.0) - lower.max(0.0),
            by_centre: by_lower + by_upper,
            by_log_stretch: lower.mul_add(by_lower, upper.mul_add(by_upper, by_log_width)),
        }
    }
}

/// 1 − e⁻ˣ by its series, for small x, where the difference would cancel.
#[inline(always)]
fn one_minus_decay<S: Simd>(x: S::f32s) -> S::f32s {
    let series = x
        .mul_add(1.0 / 120.0, -1.0 / 24.0)
        .mul_add(x, 1.0 / 6.0)
        .mul_add(x, -0.5)
        .mul_add(x, 1.0);
    series * x
}
