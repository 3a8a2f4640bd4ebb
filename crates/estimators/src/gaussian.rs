//! The exact values of the bounds for a stationary Gaussian field with autocovariance c.
//!
//! With F the Cholesky factor of a pixel set's covariance:
//!
//! ```text
//! square:         J = (n/2) ln c(0) − Σ_j ln F_jj,    I_cum = J/n,    I_cum* = J/(n − 1)
//! neighbourhood:  I_inc = ½ ln c(0) − ln F_nn
//! ```
//!
//! Pixels are ordered in growing shells, so that one factorisation serves all sizes.

use std::f64::consts::TAU;

use mirate_core::{Bits, Offset, Stencil};
use mirate_numerics::Matrix;

/// An autocovariance: the covariance of two pixels at a given lag.
pub type Covariance<'a> = &'a (dyn Fn(Offset) -> f64 + Sync);

/// The multi-information J of squares of side 1 to `max_side`, in bits a square.
/// `None` if the covariance is not positive definite.
pub fn square_information(covariance: Covariance, max_side: usize) -> Option<Vec<Bits>> {
    let mut pixels = Stencil::square(max_side).offsets().to_vec();
    pixels.sort_by_key(|&(row, column)| -row.min(column));
    let factor = factor(covariance, &pixels)?;
    let information = |side: usize| {
        (0..side * side)
            .map(|j| 0.5 * covariance((0, 0)).ln() - factor[(j, j)].ln())
            .sum()
    };
    Some(
        (1..=max_side)
            .map(information)
            .map(Bits::from_nats)
            .collect(),
    )
}

/// I_inc for radii 1 to `max_radius`. `None` if the covariance is not positive definite.
pub fn incremental(covariance: Covariance, max_radius: usize) -> Option<Vec<Bits>> {
    let mut pixels = Stencil::causal(max_radius).offsets().to_vec();
    let (target, variance) = (pixels.len() - 1, covariance((0, 0)));
    pixels[..target].sort_by_key(|&(row, column)| row.abs().max(column.abs()));
    let factor = factor(covariance, &pixels)?;
    let information = |radius: usize| {
        let unexplained: f64 = (2 * radius * (radius + 1)..=target)
            .map(|j| factor[(target, j)].powi(2))
            .sum();
        Bits::from_nats(0.5 * (variance / unexplained).ln())
    };
    Some((1..=max_radius).map(information).collect())
}

/// The rate itself by Szegő's formula, ½ ln c(0) − ½ mean ln f(ω), on a square grid of frequencies.
///
/// Lags count up to half of `grid`. `None` if the spectrum f is not positive, as can happen when
/// a measured covariance is cut off.
pub fn rate(covariance: Covariance, grid: usize) -> Option<Bits> {
    let lag = |index: usize| index as i32 - grid as i32 / 2;
    let lags = Matrix::from_fn(grid, grid, |i, j| covariance((lag(i), lag(j))));
    let wave = |shape: fn(f64) -> f64| {
        Matrix::from_fn(grid, grid, |i, j| {
            shape(TAU * i as f64 * f64::from(lag(j)) / grid as f64)
        })
    };
    // cos(a + b) = cos a cos b − sin a sin b
    let [even, odd] =
        [wave(f64::cos), wave(f64::sin)].map(|wave| wave.times(&lags).times(&wave.transposed()));
    let log_spectrum: f64 = even
        .values()
        .iter()
        .zip(odd.values())
        .map(|(even, odd)| (even - odd).ln())
        .sum();
    let nats = 0.5 * (covariance((0, 0)).ln() - log_spectrum / (grid * grid) as f64);
    nats.is_finite().then(|| Bits::from_nats(nats))
}

fn factor(covariance: Covariance, pixels: &[Offset]) -> Option<Matrix> {
    let entry =
        |i: usize, j: usize| covariance((pixels[i].0 - pixels[j].0, pixels[i].1 - pixels[j].1));
    Matrix::from_fn(pixels.len(), pixels.len(), entry).cholesky()
}
