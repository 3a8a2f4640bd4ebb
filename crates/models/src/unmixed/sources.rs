//! The densities of the filter responses z, with their gradients.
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

/// Added to z², since the derivative of |z|^p has a pole at 0.
const SMOOTHING: f32 = 1e-8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sources {
    /// The shape is ln p for each filter.
    Independent,
    /// The shape is ln p, then the logit, mean and log deviation of each component of g.
    Spherical,
}

impl Sources {
    /// ln f for each row. Replaces `z` by the gradient by z, and adds the summed gradient by `shape`.
    pub fn evaluate(self, shape: &[f32], z: &mut [Column], by_shape: &mut [f32]) -> Column {
        vectorized!(simd => match self {
            Self::Independent => independent(simd, shape, z, by_shape),
            Self::Spherical => spherical(simd, shape, z, by_shape),
        })
    }
}

/// ρ for each row, for the exponent `p`.
pub(super) fn log_radii(z: &[Column], p: f32) -> impl Iterator<Item = f64> {
    (0..ROWS).map(move |row| {
        let powers = z
            .iter()
            .map(|z| (z[row] * z[row] + SMOOTHING).powf(0.5 * p));
        let mean_power = powers.sum::<f32>() / z.len() as f32;
        f64::from(mean_power.ln() / p)
    })
}

#[inline(always)]
fn independent<S: Simd>(simd: S, shape: &[f32], z: &mut [Column], by_shape: &mut [f32]) -> Column {
    let mut log_density = Column::ZERO;
    let mut constant = 0.0;
    for ((z, log_p), by_log_p) in z.iter_mut().zip(shape).zip(by_shape) {
        let p = log_p.exp();
        let mut by_log_p_sum = splat(simd, 0.0);
        for row in rows(simd) {
            let power = Power::new(simd, z.load(simd, row), p);
            log_density.add(simd, row, power.value * -p.recip());
            by_log_p_sum += power.value * (-power.log_base + p.recip());
            z.store(simd, row, -power.derivative);
        }
        let normaliser = LogNormaliser::at(p, |p| 2f64.ln() + p.ln() / p + lgamma(1.0 + 1.0 / p));
        constant -= normaliser.value;
        *by_log_p += by_log_p_sum.reduce_sum() - ROWS as f32 * normaliser.by_log_p;
    }
    Column::from_fn(|row| log_density[row] + constant)
}

#[inline(always)]
fn spherical<S: Simd>(simd: S, shape: &[f32], z: &mut [Column], by_shape: &mut [f32]) -> Column {
    let p = shape[0].exp();
    let d = z.len() as f32;
    // Σ |z|^p, and Σ |z|^p ln |z|.
    let mut total = Column::ZERO;
    let mut log_moment = Column::ZERO;
    for z in z.iter_mut() {
        for row in rows(simd) {
            let power = Power::new(simd, z.load(simd, row), p);
            total.add(simd, row, power.value);
            log_moment.add(simd, row, power.value * power.log_base);
            z.store(simd, row, power.derivative);
        }
    }
    let normaliser = LogNormaliser::at(p, |p| log_surface(d.into(), p));
    let radii = Column::from_fn(|row| (total[row] / d).ln() / p);
    let mut by_radius = Column::ZERO;
    let log_radial = radial(&shape[1..], &radii, &mut by_shape[1..], &mut by_radius);

    let by_radius = Column::from_fn(|row| by_radius[row] - d);
    let radius_by_log_p = Column::from_fn(|row| log_moment[row] / total[row] - radii[row]);
    by_shape[0] += dot_rows(simd, &by_radius, &radius_by_log_p) - ROWS as f32 * normaliser.by_log_p;
    let factors = Column::from_fn(|row| by_radius[row] / total[row]);
    for z in z.iter_mut() {
        z.multiply(simd, &factors);
    }
    Column::from_fn(|row| log_radial[row] - d * radii[row] - normaliser.value)
}

/// ln(d^(d/p) S_p).
fn log_surface(d: f64, p: f64) -> f64 {
    d * (2f64.ln() + lgamma(1.0 / p) + d.ln() / p) - (d - 1.0) * p.ln() - lgamma(d / p)
}

/// ln g(ρ). Adds the summed gradient by the mixture's parameters, and each row's derivative by ρ.
fn radial(shape: &[f32], radii: &Column, by_shape: &mut [f32], by_radius: &mut Column) -> Column {
    let mixture = LineMixture::from_parameters(shape);
    let by_components: &mut [[f32; 3]] = by_shape.as_chunks_mut().0;
    let mut log_densities = Column::ZERO;
    for row in 0..ROWS {
        let terms = mixture.terms(radii[row].into());
        let log_density = log_sum_exp(&terms);
        log_densities[row] = log_density as f32;
        for (k, component) in mixture.components.iter().enumerate() {
            let posterior = ((terms[k] - log_density) as f32).exp();
            let inverse_deviation = (-component.log_deviation as f32).exp();
            let miss = (radii[row] - component.mean as f32) * inverse_deviation;
            let [by_logit, by_mean, by_log_deviation] = &mut by_components[k];
            *by_logit += posterior - (component.log_weight as f32).exp();
            *by_mean += posterior * miss * inverse_deviation;
            *by_log_deviation += posterior * (miss * miss - 1.0);
            by_radius[row] -= posterior * miss * inverse_deviation;
        }
    }
    log_densities
}

struct Power<S: Simd> {
    /// |z|^p.
    value: S::f32s,
    /// ln |z|.
    log_base: S::f32s,
    /// Of |z|^p / p, by z.
    derivative: S::f32s,
}

impl<S: Simd> Power<S> {
    #[inline(always)]
    fn new(simd: S, z: S::f32s, p: f32) -> Self {
        let square = z.mul_add(z, SMOOTHING);
        let log_base = simd::ln(simd, square) * 0.5;
        let value = simd::exp(simd, log_base * p);
        Self {
            value,
            log_base,
            derivative: value * z / square,
        }
    }
}

struct LogNormaliser {
    value: f32,
    by_log_p: f32,
}

impl LogNormaliser {
    /// The derivative is a central difference, which spares a digamma function.
    fn at(p: f32, function: impl Fn(f64) -> f64) -> Self {
        const STEP: f64 = 1e-5;
        let shifted = |log_shift: f64| function(f64::from(p) * log_shift.exp());
        Self {
            value: shifted(0.0) as f32,
            by_log_p: ((shifted(STEP) - shifted(-STEP)) / (2.0 * STEP)) as f32,
        }
    }
}
