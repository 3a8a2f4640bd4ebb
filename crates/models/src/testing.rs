//! Data and checks that the models' tests share.

use mirate_core::{Block, PatchSource, Samples, Seed};
use mirate_numerics::{Column, Matrix, ROWS};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Gsm, Scales};

/// A GSM with a full covariance and scales that are well apart.
pub fn known_gsm(size: usize, components: usize) -> Gsm {
    let covariance = Matrix::from_fn(size, size, |i, j| {
        0.7f64.powi(i.abs_diff(j) as i32) * (1.0 + 0.1 * (i * j) as f64).sqrt()
            + 0.5 * f64::from(i == j)
    });
    let weights: Vec<f64> = (1..=components)
        .map(|k| 2.0 * k as f64 / (components * (components + 1)) as f64)
        .collect();
    let mut scales = Scales {
        variances: (0..components).map(|k| 0.25f64.powi(k as i32)).collect(),
        weights,
    };
    let mean = scales.mean_variance();
    scales
        .variances
        .iter_mut()
        .for_each(|variance| *variance /= mean);
    Gsm::new(covariance.cholesky().unwrap().lower_inverse(), scales)
}

/// Patches drawn from a GSM, in cells of the given width when they are read as centres.
pub struct GsmSource(pub Gsm);

impl GsmSource {
    pub const CELL: f32 = 0.125;

    pub fn samples(&self, count: usize, seed: u64) -> Samples {
        Samples::draw(
            self,
            &mirate_core::Stencil::nearest(self.0.whitener.rows() - 1),
            count,
            Seed::new(seed),
        )
    }
}

impl PatchSource for GsmSource {
    fn available(&self) -> usize {
        1 << 30
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        let (factor, scales, mut rng) = (
            self.0.whitener.lower_inverse().transposed(),
            &self.0.scales,
            seed.rng(),
        );
        for row in 0..ROWS {
            let mut left: f64 = rng.random();
            let passed = scales.weights.iter().take_while(|weight| {
                left -= *weight;
                left > 0.0
            });
            let deviation = scales.variances[passed.count().min(scales.count() - 1)].sqrt();
            let noise: Vec<f64> = block
                .pixels
                .iter()
                .map(|_| deviation * rng.sample::<f64, _>(StandardNormal))
                .collect();
            for (column, value) in block.pixels.iter_mut().zip(factor.transposed_times(&noise)) {
                column[row] = if block.cells.is_some() {
                    (value as f32 / Self::CELL).round() * Self::CELL
                } else {
                    value as f32
                };
            }
        }
        block.len = ROWS;
        if let Some(cells) = &mut block.cells {
            (cells.width, cells.previous_width) =
                (Column::filled(Self::CELL), Column::filled(Self::CELL));
        }
    }
}

/// Each sample as a vector in double precision.
pub fn vectors(samples: &Samples) -> Vec<Vec<f64>> {
    let of_block = |block: &Vec<Column>| {
        (0..ROWS)
            .map(|row| block.iter().map(|column| column[row].into()).collect())
            .collect::<Vec<_>>()
    };
    samples.blocks.iter().flat_map(of_block).collect()
}

/// ln λ_k N(x; 0, s_k Σ) for each component, in plain code.
pub fn plain_terms(model: &Gsm, x: &[f64]) -> Vec<f64> {
    let distance: f64 = model
        .whitener
        .transposed()
        .transposed_times(x)
        .iter()
        .map(|z| z * z)
        .sum();
    let term = |(weight, variance): (&f64, &f64)| {
        weight.ln() - 0.5 * x.len() as f64 * (std::f64::consts::TAU * variance).ln()
            + model.whitener.log_diagonal()
            - distance / (2.0 * variance)
    };
    model
        .scales
        .weights
        .iter()
        .zip(&model.scales.variances)
        .map(term)
        .collect()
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
    let (mut gradient, mut start) = (vec![0.0; parameters.len()], 0);
    evaluate(parameters, &mut gradient);
    for &length in parts {
        let largest = gradient[start..start + length]
            .iter()
            .fold(0f32, |largest, slope| largest.max(slope.abs()));
        assert!(largest > 1.0, "the part at {start} has next to no gradient");
        for index in (start..start + length).step_by(length.div_ceil(24)) {
            let mut moved = |step: f32| {
                let mut parameters = parameters.to_vec();
                parameters[index] += step;
                evaluate(&parameters, &mut vec![0.0; gradient.len()])
            };
            let expected = ((moved(STEP) - moved(-STEP)) / f64::from(2.0 * STEP)) as f32;
            assert!(
                (gradient[index] - expected).abs() < 0.01 * largest + 0.03,
                "{index}: {} is not {expected}",
                gradient[index]
            );
        }
        start += length;
    }
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= tolerance,
            "entry {index}: {actual} is not {expected}"
        );
    }
}
