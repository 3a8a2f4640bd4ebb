//! The sweep on one block, in single precision. The symbols are those of [`super::sweep`].

use std::f32::consts::LN_2;

use mirate_numerics::simd::{Select, Simd, SimdBase, SimdFloat, combine, dot_rows, rows, splat};
use mirate_numerics::{Column, ROWS, Triangular};

use super::ConditionalGsm;
use super::sums::{ScaleSums, Sums};
use super::sweep::Need;
use crate::scales::{Line, Logits};

/// A model, packed for a sweep.
pub(super) struct Kernel<'a> {
    need: Need<'a>,
    whitener: Triangular,
    /// −b followed by 1, which gives e from x.
    residual_filter: Vec<f32>,
    /// 1/γ.
    precision: f32,
    given_neighbours: Logits,
    given_all: Logits,
    /// 1/s in α and β.
    weighting: Vec<f32>,
}

impl<'a> Kernel<'a> {
    pub fn new(model: &ConditionalGsm, need: Need<'a>) -> Self {
        let d = model.predictor.len();
        let variances = match need {
            Need::Bounds(variances) => variances,
            _ => &model.scales.variances,
        };
        let negated = model.predictor.iter().map(|&weight| -weight as f32);
        Self {
            need,
            whitener: Triangular::new(&model.whitener),
            residual_filter: negated.chain([1.0]).collect(),
            precision: model.variance.recip() as f32,
            given_neighbours: model.scales.logits(d, 0.0),
            given_all: model.scales.logits(d + 1, 0.0),
            weighting: variances.iter().map(|s| s.recip() as f32).collect(),
        }
    }

    #[inline(always)]
    pub fn add_block<S: Simd>(&self, simd: S, x: &[Column], sums: &mut Sums) {
        let u = &x[..x.len() - 1];
        let q = self.whitener.squared_norms(u);
        let e = combine(simd, &self.residual_filter, x);
        let mut full_q = Column::ZERO;
        for row in rows(simd) {
            let e = e.load(simd, row);
            full_q.store(
                simd,
                row,
                (e * self.precision).mul_add(e, q.load(simd, row)),
            );
        }
        let mut r = Column::zeros(self.weighting.len());
        let mut t = Column::zeros(self.weighting.len());
        let log_marginal = self.given_neighbours.weigh(simd, &q, &mut r);
        let log_joint = self.given_all.weigh(simd, &full_q, &mut t);
        sums.value += log_joint.total(ROWS) - log_marginal.total(ROWS);
        if matches!(self.need, Need::Value) {
            return;
        }

        for (k, sums) in sums.scales.iter_mut().enumerate() {
            sums.add_posteriors(simd, &t[k], &r[k], &full_q, &q);
        }
        let alpha = combine(simd, &self.weighting, &t);
        let beta = combine(simd, &self.weighting, &r);
        let mut excess = Column::ZERO;
        let mut alpha_e = Column::ZERO;
        for row in rows(simd) {
            let alpha = alpha.load(simd, row);
            excess.store(simd, row, alpha - beta.load(simd, row));
            alpha_e.store(simd, row, alpha * e.load(simd, row));
        }
        for (sum, column) in sums.residual.iter_mut().zip(u.iter().chain([&e])) {
            *sum += f64::from(dot_rows(simd, &alpha_e, column));
        }
        sums.excess.add_block(&excess, u);
        if matches!(self.need, Need::Bounds(_)) {
            sums.weighted.add_block(&alpha, x);
            self.add_bounds(simd, &q, &log_marginal, &r, &mut sums.scales);
        }
    }

    /// Adds w and G(r/2) for each scale.
    #[inline(always)]
    fn add_bounds<S: Simd>(
        &self,
        simd: S,
        q: &Column,
        log_marginal: &Column,
        r: &[Column],
        sums: &mut [ScaleSums],
    ) {
        let n_minus_2 = self.residual_filter.len() as f32 - 2.0;
        for (k, (sums, r)) in sums.iter_mut().zip(r).enumerate() {
            let Line { intercept, slope } = self.given_neighbours.0[k];
            let mut w_sum = splat(simd, 0.0);
            let mut g_sum = splat(simd, 0.0);
            for row in rows(simd) {
                let q = q.load(simd, row);
                let r = r.load(simd, row);
                let log_r = q.mul_add(slope, intercept) - log_marginal.load(simd, row);
                let g = reverse_jensen(simd, r * 0.5, log_r - LN_2);
                let z_minus_1 = q.mul_add(-2.0 * slope, -1.0);
                w_sum += g * 2.0 * z_minus_1.mul_add(z_minus_1, n_minus_2) + r * z_minus_1.max(0.0);
                g_sum += g;
            }
            sums.w += f64::from(w_sum.reduce_sum());
            sums.g += f64::from(g_sum.reduce_sum());
        }
    }
}

/// Jebara's G(g). It falls only like 1/|ln g|, so it takes ln g, which outlives g's underflow.
#[inline(always)]
fn reverse_jensen<S: Simd>(simd: S, g: S::f32s, log_g: S::f32s) -> S::f32s {
    const LN_6: f32 = 1.791_759_5;
    let above_a_sixth = g + (0.25 / LN_6 + 25.0 / (36.0 * LN_6 * LN_6) - 1.0 / 6.0);
    let inverse = splat(simd, 1.0) / log_g.min(-LN_6);
    let ratio = (g - 1.0) * inverse;
    let below_a_sixth = ratio.mul_sub(ratio, inverse * 0.25);
    log_g.simd_ge(-LN_6).select(above_a_sixth, below_a_sixth)
}
