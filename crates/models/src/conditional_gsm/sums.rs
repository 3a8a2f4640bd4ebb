//! What a sweep adds up, block by block. The symbols are those of [`super::sweep`].

use std::f64::consts::TAU;

use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, rows, splat};
use mirate_numerics::{Column, Gram, add_to};

use super::ConditionalGsm;
use super::sweep::{Need, ScaleMeans, Statistics};

/// The sums behind [`Statistics`].
pub(super) struct Sums {
    pub value: f64,
    pub scales: Vec<ScaleSums>,
    pub residual: Vec<f64>,
    pub excess: Gram,
    pub weighted: Gram,
}

impl Sums {
    pub fn new(model: &ConditionalGsm, need: Need) -> Self {
        let d = model.predictor.len();
        let needs_gradient = !matches!(need, Need::Value);
        let needs_bounds = matches!(need, Need::Bounds(_));
        Self {
            value: 0.0,
            scales: vec![ScaleSums::default(); model.scales.count()],
            residual: vec![0.0; d + 1],
            excess: Gram::new(if needs_gradient { d } else { 0 }),
            weighted: Gram::new(if needs_bounds { d + 1 } else { 0 }),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.value += other.value;
        for (sums, other) in self.scales.iter_mut().zip(&other.scales) {
            sums.merge(other);
        }
        add_to(&mut self.residual, &other.residual);
        self.excess.merge(&other.excess);
        self.weighted.merge(&other.weighted);
    }

    pub fn means(&self, model: &ConditionalGsm, samples: usize) -> Statistics {
        let count = samples as f64;
        let scales = self.scales.iter().zip(&model.scales.weights);
        Statistics {
            value: self.value / count - 0.5 * (TAU * model.variance).ln(),
            scales: scales
                .map(|(sums, &weight)| sums.means(weight, count))
                .collect(),
            residual: self.residual.iter().map(|sum| sum / count).collect(),
            excess: self.excess.mean(samples),
            weighted: self.weighted.mean(samples),
        }
    }
}

/// The sums behind [`ScaleMeans`].
#[derive(Clone, Copy, Default)]
pub(super) struct ScaleSums {
    t: f64,
    r: f64,
    distance: f64,
    pub w: f64,
    /// G(r/2).
    pub g: f64,
}

impl ScaleSums {
    #[inline(always)]
    pub fn add_posteriors<S: Simd>(
        &mut self,
        simd: S,
        t: &Column,
        r: &Column,
        full_q: &Column,
        q: &Column,
    ) {
        let mut t_sum = splat(simd, 0.0);
        let mut r_sum = splat(simd, 0.0);
        let mut distance = splat(simd, 0.0);
        for row in rows(simd) {
            let t = t.load(simd, row);
            let r = r.load(simd, row);
            t_sum += t;
            r_sum += r;
            distance += t.mul_sub(full_q.load(simd, row), r * q.load(simd, row));
        }
        self.t += f64::from(t_sum.reduce_sum());
        self.r += f64::from(r_sum.reduce_sum());
        self.distance += f64::from(distance.reduce_sum());
    }

    fn merge(&mut self, other: &Self) {
        self.t += other.t;
        self.r += other.r;
        self.distance += other.distance;
        self.w += other.w;
        self.g += other.g;
    }

    fn means(&self, weight: f64, count: f64) -> ScaleMeans {
        let r = self.r / count;
        let g = self.g / count;
        ScaleMeans {
            t: self.t / count,
            r,
            distance: self.distance / count,
            w: self.w / count,
            v: (4.0 * g + r) * (weight.recip() - 1.0),
        }
    }
}
