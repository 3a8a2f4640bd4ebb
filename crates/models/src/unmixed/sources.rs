//! The densities of the filter responses z, with their slopes.
//!
//! ```text
//! independent:  ln f = Σ_j [ −|z_j|^p_j / p_j − ln(2 p_j^(1/p_j) Γ(1 + 1/p_j)) ]
//! spherical:    ln f = ln g(ρ) − dρ − ln(d^(d/p) S_p),    ρ = ln(mean_j |z_j|^p) / p
//!               S_p = 2^d Γ(1/p)^d / (p^(d−1) Γ(d/p)),    g a mixture of Gaussians
//! ```
//!
//! These forms keep the best size of z nearly fixed as p moves; W absorbs any other scale.

use libm::lgamma;
use mirate_numerics::simd::{self, Simd, SimdBase, SimdFloat, dot_rows, rows, splat};
use mirate_numerics::{Column, ROWS, log_sum_exp, vectorized};

use crate::line_mixture::LineMixture;

/// Added to z², since the slope of |z|^p has a pole at 0.
const SMOOTHING: f32 = 1e-8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sources {
    /// The shape is ln p for each filter.
    Independent,
    /// The shape is ln p, then the logit, mean and log deviation of each component of g.
    Spherical,
}

impl Sources {
    /// ln f for each row. Replaces `z` by the slope by z, and adds the summed slope by `shape`.
    pub fn evaluate(self, shape: &[f32], z: &mut [Column], by_shape: &mut [f32]) -> Column {
        vectorized!(simd => match self {
            Self::Independent => independent(simd, shape, z, by_shape),
            Self::Spherical => spherical(simd, shape, z, by_shape),
        })
    }
}

/// ρ for each row, for the exponent `p`.
pub(super) fn log_radii(z: &[Column], p: f32) -> impl Iterator<Item = f64> {
    let mean_power = move |row: usize| {
        z.iter()
            .map(|z| (z[row] * z[row] + SMOOTHING).powf(0.5 * p))
            .sum::<f32>()
            / z.len() as f32
    };
    (0..ROWS).map(move |row| f64::from(mean_power(row).ln() / p))
}

#[inline(always)]
fn independent<S: Simd>(simd: S, shape: &[f32], z: &mut [Column], by_shape: &mut [f32]) -> Column {
    let (mut log_density, mut constant) = (Column::ZERO, 0.0);
    for ((z, log_p), by_log_p) in z.iter_mut().zip(shape).zip(by_shape) {
        let (p, mut slope) = (log_p.exp(), splat(simd, 0.0));
        for row in rows(simd) {
            let [power, log_size, derivative] = powers(simd, z.load(simd, row), p);
            log_density.add(simd, row, power * -p.recip());
            slope += power * (-log_size + p.recip());
            z.store(simd, row, -derivative);
        }
        let (log_normaliser, by_normaliser) =
            with_log_slope(p, |p| 2f64.ln() + p.ln() / p + lgamma(1.0 + 1.0 / p));
        constant -= log_normaliser;
        *by_log_p += slope.reduce_sum() - ROWS as f32 * by_normaliser;
    }
    Column::from_fn(|row| log_density[row] + constant)
}

#[inline(always)]
fn spherical<S: Simd>(simd: S, shape: &[f32], z: &mut [Column], by_shape: &mut [f32]) -> Column {
    let (p, d) = (shape[0].exp(), z.len() as f64);
    let [mut total, mut log_moment] = [Column::ZERO; 2];
    for z in z.iter_mut() {
        for row in rows(simd) {
            let [power, log_size, derivative] = powers(simd, z.load(simd, row), p);
            total.add(simd, row, power);
            log_moment.add(simd, row, power * log_size);
            z.store(simd, row, derivative);
        }
    }
    let log_surface = |p: f64| {
        d * (2f64.ln() + lgamma(1.0 / p) + d.ln() / p) - (d - 1.0) * p.ln() - lgamma(d / p)
    };
    let (log_normaliser, by_normaliser) = with_log_slope(p, log_surface);
    let radii = Column::from_fn(|row| (total[row] / d as f32).ln() / p);
    let (log_radial, by_radius) = radial(&shape[1..], &radii, &mut by_shape[1..]);

    let by_radius = Column::from_fn(|row| by_radius[row] - d as f32);
    let radius_by_log_p = Column::from_fn(|row| log_moment[row] / total[row] - radii[row]);
    by_shape[0] += dot_rows(simd, &by_radius, &radius_by_log_p) - ROWS as f32 * by_normaliser;
    let factor = Column::from_fn(|row| by_radius[row] / total[row]);
    for z in z.iter_mut() {
        for row in rows(simd) {
            z.store(simd, row, z.load(simd, row) * factor.load(simd, row));
        }
    }
    Column::from_fn(|row| log_radial[row] - d as f32 * radii[row] - log_normaliser)
}

/// ln g(ρ) and its slope by ρ. Adds the summed slope by the mixture's parameters.
fn radial(shape: &[f32], radii: &Column, by_shape: &mut [f32]) -> (Column, Column) {
    let mut components: Vec<[f64; 3]> = shape
        .as_chunks()
        .0
        .iter()
        .map(|component| component.map(f64::from))
        .collect();
    let log_total = log_sum_exp(
        &components
            .iter()
            .map(|component| component[0])
            .collect::<Vec<_>>(),
    );
    components
        .iter_mut()
        .for_each(|component| component[0] -= log_total);
    let (mixture, mut by_radius) = (LineMixture { components }, Column::ZERO);
    let log_density = Column::from_fn(|row| {
        let terms = mixture.terms(radii[row].into());
        let log_density = log_sum_exp(&terms);
        for ((term, component), slopes) in terms
            .iter()
            .zip(&mixture.components)
            .zip(by_shape.as_chunks_mut::<3>().0)
        {
            let [log_weight, mean, log_deviation] = component.map(|value| value as f32);
            let (posterior, sharpness) =
                (((term - log_density) as f32).exp(), (-log_deviation).exp());
            let miss = (radii[row] - mean) * sharpness;
            slopes[0] += posterior - log_weight.exp();
            slopes[1] += posterior * miss * sharpness;
            slopes[2] += posterior * (miss * miss - 1.0);
            by_radius[row] -= posterior * miss * sharpness;
        }
        log_density as f32
    });
    (log_density, by_radius)
}

/// |z|^p, ln |z|, and the derivative of |z|^p / p.
#[inline(always)]
fn powers<S: Simd>(simd: S, z: S::f32s, p: f32) -> [S::f32s; 3] {
    let square = z.mul_add(z, SMOOTHING);
    let log_size = simd::ln(simd, square) * 0.5;
    let power = simd::exp(simd, log_size * p);
    [power, log_size, power * z / square]
}

/// A smooth function of p, and its derivative by ln p.
fn with_log_slope(p: f32, function: impl Fn(f64) -> f64) -> (f32, f32) {
    let at = |log_shift: f64| function(f64::from(p) * log_shift.exp());
    (at(0.0) as f32, ((at(1e-5) - at(-1e-5)) / 2e-5) as f32)
}
