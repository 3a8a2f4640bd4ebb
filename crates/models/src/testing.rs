//! Data and checks that the models' tests share.

use std::f64::consts::TAU;

use mirate_core::{Block, PatchSource, Samples, Seed, Stencil};
use mirate_numerics::{Column, Matrix, ROWS, dot};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::{Gsm, Scales};

/// A GSM with a full covariance and scales that are well apart.
pub fn known_gsm(size: usize, components: usize) -> Gsm {
    let covariance = Matrix::from_fn(size, size, |i, j| {
        let correlation = 0.7f64.powi(i.abs_diff(j) as i32);
        correlation * (1.0 + 0.1 * (i * j) as f64).sqrt() + 0.5 * f64::from(i == j)
    });
    let weight_sum = (components * (components + 1) / 2) as f64;
    let mut scales = Scales {
        variances: (0..components).map(|k| 0.25f64.powi(k as i32)).collect(),
        weights: (1..=components).map(|k| k as f64 / weight_sum).collect(),
    };
    let mean = scales.mean_variance();
    for variance in &mut scales.variances {
        *variance /= mean;
    }
    Gsm::new(covariance.cholesky().unwrap().lower_inverse(), scales)
}

/// Patches drawn from a GSM, in cells of a fixed width when they are read as centres.
pub struct GsmSource(pub Gsm);

impl GsmSource {
    const CELL_WIDTH: f32 = 0.125;

    pub fn samples(&self, count: usize, seed: u64) -> Samples {
        let stencil = Stencil::nearest(self.0.whitener.rows() - 1);
        Samples::draw(self, &stencil, count, Seed::new(seed))
    }

    fn random_variance(&self, rng: &mut impl Rng) -> f64 {
        let scales = &self.0.scales;
        let mut remaining: f64 = rng.random();
        for (weight, &variance) in scales.weights.iter().zip(&scales.variances) {
            remaining -= weight;
            if remaining <= 0.0 {
                return variance;
            }
        }
        scales.variances[scales.count() - 1]
    }
}

impl PatchSource for GsmSource {
    fn available(&self) -> usize {
        1 << 30
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        let factor = self.0.whitener.lower_inverse().transposed();
        let mut rng = seed.rng();
        for row in 0..ROWS {
            let deviation = self.random_variance(&mut rng).sqrt();
            let noise: Vec<f64> = (0..block.pixels.len())
                .map(|_| deviation * rng.sample::<f64, _>(StandardNormal))
                .collect();
            for (column, value) in block.pixels.iter_mut().zip(factor.transposed_times(&noise)) {
                column[row] = match block.cells {
                    Some(_) => (value as f32 / Self::CELL_WIDTH).round() * Self::CELL_WIDTH,
                    None => value as f32,
                };
            }
        }
        block.len = ROWS;
        if let Some(cells) = &mut block.cells {
            cells.width = Column::filled(Self::CELL_WIDTH);
            cells.previous_width = cells.width;
        }
    }
}

/// Each sample as a vector in double precision.
pub fn vectors(samples: &Samples) -> Vec<Vec<f64>> {
    let mut vectors = Vec::new();
    for block in &samples.blocks {
        for row in 0..ROWS {
            vectors.push(block.iter().map(|column| column[row].into()).collect());
        }
    }
    vectors
}

/// ln λ_k N(x; 0, s_k Σ) for each component, in plain code.
pub fn plain_terms(model: &Gsm, x: &[f64]) -> Vec<f64> {
    let whitened = model.whitener.transposed().transposed_times(x);
    let distance = dot(&whitened, &whitened);
    let mut terms = Vec::new();
    for (weight, variance) in model.scales.weights.iter().zip(&model.scales.variances) {
        let log_volume =
            0.5 * x.len() as f64 * (TAU * variance).ln() - model.whitener.log_diagonal();
        terms.push(weight.ln() - log_volume - distance / (2.0 * variance));
    }
    terms
}

/// Compares a single-precision gradient with central differences, on each of `parts` in turn.
#[track_caller]
pub fn check_gradient(
    parameters: &[f32],
    parts: &[usize],
    mut evaluate: impl FnMut(&[f32], &mut [f32]) -> f64,
) {
    const STEP: f32 = 2e-3;
    assert_eq!(parts.iter().sum::<usize>(), parameters.len());
    let mut gradient = vec![0.0; parameters.len()];
    evaluate(parameters, &mut gradient);
    let mut moved = |index: usize, step: f32| {
        let mut parameters = parameters.to_vec();
        parameters[index] += step;
        evaluate(&parameters, &mut vec![0.0; parameters.len()])
    };
    let mut start = 0;
    for &length in parts {
        let part = start..start + length;
        let sizes = gradient[part.clone()].iter().map(|x| x.abs());
        let largest = f64::from(sizes.fold(0.0, f32::max));
        assert!(largest > 1.0, "the part at {start} has next to no gradient");
        for index in part.step_by(length.div_ceil(24)) {
            let expected = (moved(index, STEP) - moved(index, -STEP)) / f64::from(2.0 * STEP);
            assert_close(gradient[index].into(), expected, 0.01 * largest + 0.03);
        }
        start += length;
    }
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert_all_close(&[actual], &[expected], tolerance);
}

#[track_caller]
pub fn assert_all_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= tolerance,
            "entry {index}: {actual} is not {expected}"
        );
    }
}
