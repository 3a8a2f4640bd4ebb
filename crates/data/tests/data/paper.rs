//! Autocovariances, Gaussian fields and pre-whitening.

use std::f64::consts::{LN_2, TAU};
use std::sync::Arc;

use mirate_core::{Cells, Lag, Samples, Seed, Stencil};
use mirate_data::{Autocovariance, Dataset, Image, Patches, Prewhitener, gaussian_field};
use mirate_formats::Source;
use mirate_numerics::{Column, Matrix};

use crate::{array, image, load, noise};

fn separable((row, column): Lag) -> f64 {
    0.9f64.powi(row.abs()) * 0.8f64.powi(column.abs())
}

/// h(Y) − h(X) in nats, the mean of ln |1 − Σⱼ aⱼ exp(iω·offsetⱼ)|. This is what the bound loses
/// by whitening: nothing if the filter has a stable causal inverse.
fn entropy_gain(stencil: &Stencil, coefficients: &[f64]) -> f64 {
    const GRID: usize = 256;
    let frequency = |step: usize| TAU * (step as f64 + 0.5) / GRID as f64;
    let mut sum = 0.0;
    for point in 0..GRID * GRID {
        let mut real = 1.0;
        let mut imaginary = 0.0;
        for (&(row, column), weight) in stencil.lags().iter().zip(coefficients) {
            let phase = frequency(point / GRID) * f64::from(row)
                + frequency(point % GRID) * f64::from(column);
            real -= weight * phase.cos();
            imaginary -= weight * phase.sin();
        }
        sum += f64::hypot(real, imaginary).ln();
    }
    sum / (GRID * GRID) as f64
}

/// Images of the values −1, 0 and 1, with next to no dither on −1 and 1.
fn undithered(sources: &[Source]) -> Vec<Image> {
    let mut images = load(sources).images;
    for image in &mut images {
        assert_eq!(image.table.values, [-1.0, 0.0, 1.0]);
        image.plane.cells = Arc::new(Cells::new([-1.0001, -0.9999, 0.9999, 1.0001]));
    }
    images
}

#[test]
fn the_filter_of_a_markov_field_is_exact_and_loses_nothing() {
    let stencil = Stencil::causal(1);
    let offsets = stencil.lags();
    let lag = |(a, b): Lag, (c, d): Lag| (a - c, b - d);
    let covariance = Matrix::from_fn(5, 5, |i, j| separable(lag(offsets[i], offsets[j])));
    let filter = Prewhitener::from_covariance(stencil.clone(), &covariance);
    for (found, expected) in filter.coefficients.iter().zip([-0.72, 0.9, 0.0, 0.8]) {
        assert!((found - expected).abs() < 1e-9);
    }
    assert!(entropy_gain(&stencil, &filter.coefficients).abs() < 1e-9);
    assert!((entropy_gain(&Stencil::nearest(1), &[2.0]) - LN_2).abs() < 1e-9);
}

#[test]
fn a_drawn_field_has_its_autocovariance_and_whitens_by_its_rate() {
    let field = gaussian_field(
        &Autocovariance::from_fn(24, separable),
        24,
        2000,
        Seed::new(4),
    );
    let dataset = load(&[Source::Array("field".into(), Arc::new(field.unwrap()))]);
    let measured = Autocovariance::measure(&dataset.images[..800], 6);
    for lag in [(0, 1), (1, 0), (2, -3), (-5, 4)] {
        let correlation = measured.at(lag) / measured.at((0, 0));
        assert!((correlation - separable(lag)).abs() < 0.02, "{lag:?}");
    }

    let stencil = Stencil::causal(1);
    let draw = |dataset: &Dataset| {
        let patches = Patches::new(&dataset.select(stencil.extent()), 1);
        Samples::draw(&patches, &stencil, 200_000, Seed::new(5))
    };
    let white = draw(&Prewhitener::fit(stencil.clone(), &draw(&dataset)).apply(&dataset));
    let moment = |other: usize| white.mean(|x| Column::from_fn(|row| x[4][row] * x[other][row]));
    assert!((-0.5 * moment(4).log2() - 1.934_93).abs() < 0.03);
    assert!((0..4).all(|other| (moment(other) / moment(4)).abs() < 0.01));
}

#[test]
fn lags_keep_their_sign() {
    // Stripes along the rising diagonal, with a tenth of the pixels flipped and a seventh missing.
    let stripes = image(80, 80, |y, x| {
        let is_flipped = noise(1, y, x) < 25.6;
        match (80 * y + x) % 7 {
            _ if y + x == 0 => 0.0,
            0 => f64::NAN,
            _ if (noise(0, 0, y + x) < 128.0) == is_flipped => 1.0,
            _ => -1.0,
        }
    });
    let measured = Autocovariance::measure(&undithered(&[stripes]), 2);
    assert!((measured.at((1, -1)) - 0.64).abs() < 0.05);
    assert!(measured.at((1, 1)).abs() < 0.25);
}

#[test]
fn an_invalid_estimate_gives_way_to_a_valid_one() {
    // By pairs, the row (1, missing, −1) has c(2) = −c(0), which is singular; by pixels it has half of that.
    let images = undithered(&[
        array(&[1, 3], &[1.0, f64::NAN, -1.0]),
        array(&[1, 1], &[0.0]),
    ]);
    let fallback = Autocovariance::measure(&images, 3);
    assert!(fallback.of_square(3).cholesky().is_some());
    assert!(fallback.at((0, 2)).abs() <= 0.5 * fallback.at((0, 0)) + 1e-3);
}
