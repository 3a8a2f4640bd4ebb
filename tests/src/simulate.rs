//! Images whose redundancy is known.

use std::sync::Arc;

use mirate_analysis::{Array, Effort, Estimate, ModelKind, Options, Silent, Source, estimate};
use mirate_core::Seed;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Rng = Xoshiro256PlusPlus;

/// A square image.
pub type Square = Vec<f64>;

pub fn rng(seed: u64) -> Rng {
    Seed::new(seed).rng()
}

pub fn sources(images: &[Square]) -> Vec<Source> {
    let source = |(index, values): (usize, &Square)| {
        Source::Array(
            format!("{index}.npy"),
            Arc::new(Array::from_values(&[values.len().isqrt(); 2], values).unwrap()),
        )
    };
    images.iter().enumerate().map(source).collect()
}

pub fn quick() -> Options {
    Options {
        effort: Effort::Quick,
        ..Options::default()
    }
}

/// The cheapest options, for tests that repeat a run many times.
pub fn gaussian_only() -> Options {
    Options {
        models: vec![ModelKind::Gaussian],
        radius: Some(1),
        transform: mirate_analysis::TransformChoice::None,
        ..quick()
    }
}

pub fn measure(images: &[Square], options: &Options) -> Estimate {
    estimate(&sources(images), options, &Silent).unwrap()
}

pub fn independent(
    count: usize,
    side: usize,
    seed: u64,
    draw: impl Fn(&mut Rng) -> f64,
) -> Vec<Square> {
    let mut rng = rng(seed);
    (0..count)
        .map(|_| (0..side * side).map(|_| draw(&mut rng)).collect())
        .collect()
}

/// Stationary Gaussian fields of variance 1, with c(i, j) = a^|i| b^|j|.
pub fn markov(count: usize, side: usize, [a, b]: [f64; 2], seed: u64) -> Vec<Square> {
    let mut images = independent(count, side, seed, |rng| rng.sample(StandardNormal));
    for values in &mut images {
        for at in (0..side * side).filter(|at| at % side > 0) {
            values[at] = b * values[at - 1] + (1.0 - b * b).sqrt() * values[at];
        }
        for at in side..side * side {
            values[at] = a * values[at - side] + (1.0 - a * a).sqrt() * values[at];
        }
    }
    images
}

pub fn markov_rate([a, b]: [f64; 2]) -> f64 {
    -0.5 * ((1.0 - a * a) * (1.0 - b * b)).log2()
}

/// The square-lattice Ising model, by heat-bath sweeps on a torus.
pub fn ising(count: usize, side: usize, temperature: f64, seed: u64) -> Vec<Square> {
    let (mut images, mut rng) = (
        independent(count, side, seed, |rng| f64::from(rng.random::<bool>())),
        rng(seed + 1),
    );
    let chances: Vec<f64> = (0..=4)
        .map(|up| 1.0 / (1.0 + (-2.0 * f64::from(2 * up - 4) / temperature).exp()))
        .collect();
    for spins in &mut images {
        for at in (0..150).flat_map(|_| 0..side * side) {
            let (row, column) = (at / side, at % side);
            let neighbours = [(1, 0), (side - 1, 0), (0, 1), (0, side - 1)]
                .map(|(down, across)| spins[(row + down) % side * side + (column + across) % side]);
            spins[at] =
                f64::from(rng.random::<f64>() < chances[neighbours.iter().sum::<f64>() as usize]);
        }
    }
    images
}

pub fn mapped(images: &[Square], map: impl Fn(f64) -> f64) -> Vec<Square> {
    images
        .iter()
        .map(|image| image.iter().map(|&value| map(value)).collect())
        .collect()
}

pub fn crop(image: &Square, side: usize, top: usize, left: usize) -> Square {
    image
        .chunks(image.len().isqrt())
        .skip(top)
        .take(side)
        .flat_map(|row| row[left..left + side].to_vec())
        .collect()
}
