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
use std::iter::zip;

use mirate_core::{Bits, Lag, Stencil};
use mirate_numerics::Matrix;

/// An autocovariance: the covariance of two pixels at a given lag.
pub type Covariance<'a> = &'a (dyn Fn(Lag) -> f64 + Sync);

/// The multi-information J of squares of side 1 to `max_side`, in bits a square.
/// `None` if the covariance is not positive definite.
pub fn square_information(covariance: Covariance, max_side: usize) -> Option<Vec<Bits>> {
    let mut pixels = Stencil::square(max_side).lags();
    pixels.sort_by_key(|&(row, column)| -row.min(column));
    let factor = cholesky_factor(covariance, &pixels)?;
    let log_deviation = 0.5 * covariance((0, 0)).ln();
    let mut informations = Vec::new();
    for side in 1..=max_side {
        let terms = (0..side * side).map(|j| log_deviation - factor[(j, j)].ln());
        informations.push(Bits::from_nats(terms.sum()));
    }
    Some(informations)
}

/// I_inc for radii 1 to `max_radius`. `None` if the covariance is not positive definite.
pub fn incremental(covariance: Covariance, max_radius: usize) -> Option<Vec<Bits>> {
    let mut pixels = Stencil::causal(max_radius).lags();
    let target = pixels.len() - 1;
    pixels[..target].sort_by_key(|&(row, column)| row.abs().max(column.abs()));
    let factor = cholesky_factor(covariance, &pixels)?;
    let variance = covariance((0, 0));
    let mut informations = Vec::new();
    for radius in 1..=max_radius {
        // Each pixel explains one squared entry of the factor's last row.
        let neighbours = 2 * radius * (radius + 1);
        let unexplained: f64 = (neighbours..=target)
            .map(|j| factor[(target, j)].powi(2))
            .sum();
        informations.push(Bits::from_nats(0.5 * (variance / unexplained).ln()));
    }
    Some(informations)
}

/// The rate itself by Szegő's formula, ½ ln c(0) − ½ mean ln f(ω), on a square grid of frequencies.
///
/// Lags count up to half of `grid`. `None` if the spectrum f is not positive, as can happen when
/// a measured covariance is cut off.
pub fn rate(covariance: Covariance, grid: usize) -> Option<Bits> {
    let lag = |index: usize| index as i32 - grid as i32 / 2;
    let lags = Matrix::from_fn(grid, grid, |i, j| covariance((lag(i), lag(j))));
    let phase = |i: usize, j: usize| TAU * i as f64 * f64::from(lag(j)) / grid as f64;
    let cosines = Matrix::from_fn(grid, grid, |i, j| phase(i, j).cos());
    let sines = Matrix::from_fn(grid, grid, |i, j| phase(i, j).sin());
    // cos(a + b) = cos a cos b − sin a sin b
    let even = cosines.times(&lags).times(&cosines.transposed());
    let odd = sines.times(&lags).times(&sines.transposed());
    let spectrum = zip(even.values(), odd.values()).map(|(even, odd)| even - odd);
    let mean_log_spectrum = spectrum.map(f64::ln).sum::<f64>() / (grid * grid) as f64;
    let nats = 0.5 * (covariance((0, 0)).ln() - mean_log_spectrum);
    nats.is_finite().then(|| Bits::from_nats(nats))
}

fn cholesky_factor(covariance: Covariance, pixels: &[Lag]) -> Option<Matrix> {
    let size = pixels.len();
    let matrix = Matrix::from_fn(size, size, |i, j| {
        covariance(lag_between(pixels[i], pixels[j]))
    });
    matrix.cholesky()
}

fn lag_between((row, column): Lag, (other_row, other_column): Lag) -> Lag {
    (row - other_row, column - other_column)
}
