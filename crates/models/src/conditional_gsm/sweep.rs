//! One pass over the samples, which gives all that any optimiser needs.
//!
//! With r and t the posteriors over scales given u and given (u, y), and Q = q + e²/γ:
//!
//! ```text
//! α = Σ_k t_k/s_k,    β = Σ_k r_k/s_k
//! w_k = 2 G(r_k/2) ((z_k − 1)² + n − 2) + r_k max(0, z_k − 1),    z_k = q/s_k
//! v_k = (4 G(r_k/2) + r_k) (1/λ_k − 1)
//! ```

use std::f64::consts::TAU;

use mirate_core::Samples;
use mirate_numerics::simd::{Select, Simd, SimdBase, SimdFloat, combine, dot_rows, rows, splat};
use mirate_numerics::{Column, Gram, Matrix, ROWS, Triangular, add_to, ordered_sum, vectorized};

use super::ConditionalGsm;
use crate::scales::Logits;

/// How much a sweep works out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need<'a> {
    /// The log-likelihood alone.
    Value,
    /// Also what the gradient takes.
    Gradient,
    /// Also what conditional EM takes, with these variances in place of s in α and β.
    Bounds(&'a [f64]),
}

/// Means over the samples. Those that were not needed are zero.
#[derive(Clone, Debug)]
pub(super) struct Statistics {
    /// ln p(y | u).
    pub value: f64,
    /// For each scale.
    pub scales: Vec<ScaleMeans>,
    /// α e u, followed by α e².
    pub residual: Vec<f64>,
    /// (α − β) uuᵀ.
    pub excess: Matrix,
    /// α xxᵀ.
    pub weighted: Matrix,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScaleMeans {
    pub t: f64,
    pub r: f64,
    /// tQ − rq.
    pub distance: f64,
    pub w: f64,
    pub v: f64,
}

/// Samples that can be swept. Tests put a plain double-precision version behind the optimisers.
pub(super) trait Sweep {
    fn sweep(&self, model: &ConditionalGsm, need: Need) -> Statistics;
}

impl Sweep for Samples {
    fn sweep(&self, model: &ConditionalGsm, need: Need) -> Statistics {
        let kernel = Kernel::new(model, need);
        let add = |sums: &mut Sums, x: &Vec<Column>| vectorized!(simd => kernel.add(simd, x, sums));
        let sums = ordered_sum(&self.blocks, || Sums::new(model, need), add, Sums::merge);
        let count = self.count() as f64;
        let means = |(sums, weight): (&[f64; 5], &f64)| {
            let [t, r, distance, w, curvature] = sums.map(|sum| sum / count);
            ScaleMeans {
                t,
                r,
                distance,
                w,
                v: (4.0 * curvature + r) * (weight.recip() - 1.0),
            }
        };
        Statistics {
            value: sums.value / count - 0.5 * (TAU * model.variance).ln(),
            scales: sums
                .scales
                .iter()
                .zip(&model.scales.weights)
                .map(means)
                .collect(),
            residual: sums.residual.iter().map(|sum| sum / count).collect(),
            excess: sums.excess.mean(self.count()),
            weighted: sums.weighted.mean(self.count()),
        }
    }
}

struct Sums {
    value: f64,
    /// t, r, tQ − rq, w and G(r/2).
    scales: Vec<[f64; 5]>,
    residual: Vec<f64>,
    excess: Gram,
    weighted: Gram,
}

impl Sums {
    fn new(model: &ConditionalGsm, need: Need) -> Self {
        let d = model.predictor.len();
        Self {
            value: 0.0,
            scales: vec![[0.0; 5]; model.scales.count()],
            residual: vec![0.0; d + 1],
            excess: Gram::new(if matches!(need, Need::Value) { 0 } else { d }),
            weighted: Gram::new(if matches!(need, Need::Bounds(_)) {
                d + 1
            } else {
                0
            }),
        }
    }

    fn merge(&mut self, other: &Self) {
        self.value += other.value;
        add_to(self.scales.as_flattened_mut(), other.scales.as_flattened());
        add_to(&mut self.residual, &other.residual);
        self.excess.merge(&other.excess);
        self.weighted.merge(&other.weighted);
    }
}

/// A model in single precision.
struct Kernel<'a> {
    need: Need<'a>,
    whitener: Triangular,
    /// −b followed by 1, which gives e from x.
    residual: Vec<f32>,
    precision: f32,
    given_neighbours: Logits,
    given_all: Logits,
    /// 1/s in α and β.
    weighting: Vec<f32>,
}

impl<'a> Kernel<'a> {
    fn new(model: &ConditionalGsm, need: Need<'a>) -> Self {
        let d = model.predictor.len();
        let weighting = if let Need::Bounds(variances) = need {
            variances
        } else {
            &model.scales.variances
        };
        Self {
            need,
            whitener: Triangular::new(&model.whitener),
            residual: model
                .predictor
                .iter()
                .map(|&weight| -weight as f32)
                .chain([1.0])
                .collect(),
            precision: model.variance.recip() as f32,
            given_neighbours: model.scales.logits(d),
            given_all: model.scales.logits(d + 1),
            weighting: weighting
                .iter()
                .map(|variance| variance.recip() as f32)
                .collect(),
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, x: &[Column], sums: &mut Sums) {
        let u = &x[..x.len() - 1];
        let (q, e) = (
            self.whitener.squared_norms(u),
            combine(simd, &self.residual, x),
        );
        let mut full = Column::ZERO;
        for row in rows(simd) {
            full.store(
                simd,
                row,
                (e.load(simd, row) * self.precision).mul_add(e.load(simd, row), q.load(simd, row)),
            );
        }
        let (mut r, mut t) = (
            Column::zeros(self.weighting.len()),
            Column::zeros(self.weighting.len()),
        );
        let marginal = self.given_neighbours.weigh(simd, &q, &mut r);
        sums.value += self.given_all.weigh(simd, &full, &mut t).total(ROWS) - marginal.total(ROWS);
        if matches!(self.need, Need::Value) {
            return;
        }

        for ((sums, t), r) in sums.scales.iter_mut().zip(&t).zip(&r) {
            let [mut t_sum, mut r_sum, mut distance] = [splat(simd, 0.0); 3];
            for row in rows(simd) {
                let (t, r) = (t.load(simd, row), r.load(simd, row));
                (t_sum, r_sum) = (t_sum + t, r_sum + r);
                distance += t.mul_sub(full.load(simd, row), r * q.load(simd, row));
            }
            add_to(
                sums,
                &[
                    t_sum.reduce_sum(),
                    r_sum.reduce_sum(),
                    distance.reduce_sum(),
                ]
                .map(f64::from),
            );
        }
        let (alpha, mut excess) = (
            combine(simd, &self.weighting, &t),
            combine(simd, &self.weighting, &r),
        );
        let mut pull = Column::ZERO;
        for row in rows(simd) {
            excess.store(simd, row, alpha.load(simd, row) - excess.load(simd, row));
            pull.store(simd, row, alpha.load(simd, row) * e.load(simd, row));
        }
        for (sum, column) in sums.residual.iter_mut().zip(u.iter().chain([&e])) {
            *sum += f64::from(dot_rows(simd, &pull, column));
        }
        sums.excess.add_block(&excess, u);
        if matches!(self.need, Need::Bounds(_)) {
            sums.weighted.add_block(&alpha, x);
            self.add_bounds(simd, &q, &marginal, &r, sums);
        }
    }

    #[inline(always)]
    fn add_bounds<S: Simd>(
        &self,
        simd: S,
        q: &Column,
        marginal: &Column,
        r: &[Column],
        sums: &mut Sums,
    ) {
        let spare_dimensions = self.residual.len() as f32 - 2.0;
        for ((sums, r), &(start, slope)) in
            sums.scales.iter_mut().zip(r).zip(&self.given_neighbours.0)
        {
            let [mut w, mut curvature] = [splat(simd, 0.0); 2];
            for row in rows(simd) {
                let (q, r) = (q.load(simd, row), r.load(simd, row));
                let log_r = q.mul_add(slope, start) - marginal.load(simd, row);
                let g = reverse_jensen(simd, r * 0.5, log_r - std::f32::consts::LN_2);
                let surplus = q.mul_add(-2.0 * slope, -1.0);
                w += g * 2.0 * surplus.mul_add(surplus, spare_dimensions) + r * surplus.max(0.0);
                curvature += g;
            }
            add_to(
                &mut sums[3..],
                &[w.reduce_sum(), curvature.reduce_sum()].map(f64::from),
            );
        }
    }
}

/// Jebara's G(g). It falls only like 1/|ln g|, so it takes ln g, which outlives g's underflow.
#[inline(always)]
fn reverse_jensen<S: Simd>(simd: S, g: S::f32s, log_g: S::f32s) -> S::f32s {
    const LN_6: f32 = 1.791_759_5;
    let linear = g + (0.25 / LN_6 + 25.0 / (36.0 * LN_6 * LN_6) - 1.0 / 6.0);
    let inverse = splat(simd, 1.0) / log_g.min(-LN_6);
    let ratio = (g - 1.0) * inverse;
    log_g
        .simd_ge(-LN_6)
        .select(linear, ratio.mul_sub(ratio, inverse * 0.25))
}
