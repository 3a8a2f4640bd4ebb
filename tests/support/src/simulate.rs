//! Images whose redundancy is known, and short ways to measure them.

use std::sync::Arc;

use mirate_analysis::{
    Array, Effort, Estimate, ModelKind, Options, Silent, Source, TransformChoice, estimate,
};
use mirate_core::Seed;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A square image, in raster order.
pub type Square = Vec<f64>;

/// The generator of all simulations.
pub type Rng = Xoshiro256PlusPlus;

/// A generator.
pub fn rng(seed: u64) -> Rng {
    Seed::new(seed).rng()
}

/// A draw from the standard normal distribution.
pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// Images whose pixels are independent draws.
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
    let mut images = independent(count, side, seed, normal);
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

/// The redundancy of those fields, in bits per pixel.
pub fn markov_rate([a, b]: [f64; 2]) -> f64 {
    -0.5 * ((1.0 - a * a) * (1.0 - b * b)).log2()
}

/// The square-lattice Ising model on a torus, with spins as 0 and 1.
pub fn ising(count: usize, side: usize, temperature: f64, seed: u64) -> Vec<Square> {
    const SWEEPS: usize = 150;
    let mut images = independent(count, side, seed, |rng| f64::from(rng.random::<bool>()));
    let mut rng = rng(seed + 1);
    let chance_of_up = [0.0, 1.0, 2.0, 3.0, 4.0].map(|neighbours_up: f64| {
        let field = 2.0 * neighbours_up - 4.0;
        1.0 / (1.0 + (-2.0 * field / temperature).exp())
    });
    for spins in &mut images {
        for _ in 0..SWEEPS {
            heat_bath_sweep(spins, chance_of_up, &mut rng);
        }
    }
    images
}

/// Draws each spin anew. `chance_of_up` is by the number of neighbours that are up.
fn heat_bath_sweep(spins: &mut Square, chance_of_up: [f64; 5], rng: &mut Rng) {
    let side = spins.len().isqrt();
    let at = |row: usize, column: usize| row % side * side + column % side;
    for row in 0..side {
        for column in 0..side {
            let vertical = spins[at(row + 1, column)] + spins[at(row + side - 1, column)];
            let horizontal = spins[at(row, column + 1)] + spins[at(row, column + side - 1)];
            let chance = chance_of_up[(vertical + horizontal) as usize];
            spins[at(row, column)] = f64::from(rng.random::<f64>() < chance);
        }
    }
}

/// The images with each value put through `map`.
pub fn mapped(images: &[Square], map: impl Fn(f64) -> f64) -> Vec<Square> {
    images
        .iter()
        .map(|image| image.iter().map(|&value| map(value)).collect())
        .collect()
}

/// The image with a `share` of each pixel taken from the one before it, rounded to whole values.
pub fn blurred(image: &Square, share: f64) -> Square {
    let blur = |at: usize| (1.0 - share) * image[at] + share * image[at.saturating_sub(1)];
    (0..image.len()).map(blur).map(f64::round).collect()
}

/// A square part of an image.
pub fn crop(image: &Square, side: usize, top: usize, left: usize) -> Square {
    image
        .chunks(image.len().isqrt())
        .skip(top)
        .take(side)
        .flat_map(|row| row[left..left + side].to_vec())
        .collect()
}

/// The images as arrays named `0.npy`, `1.npy` and so on.
pub fn sources(images: &[Square]) -> Vec<Source> {
    let mut sources = Vec::new();
    for (index, values) in images.iter().enumerate() {
        let side = values.len().isqrt();
        let array = Array::from_values(&[side, side], values).unwrap();
        sources.push(Source::Array(format!("{index}.npy"), Arc::new(array)));
    }
    sources
}

/// The estimate for some images.
pub fn measure(images: &[Square], options: &Options) -> Estimate {
    estimate(&sources(images), options, &Silent).unwrap()
}

/// The default options, at quick effort.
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
        transform: TransformChoice::None,
        ..quick()
    }
}
