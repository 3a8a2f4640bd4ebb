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
    const SWEEPS: usize = 80;
    let mut rng = rng(seed);
    let bond_chance = 1.0 - (-2.0 / temperature).exp();
    let mut images = vec![vec![0.0; side * side]; count];
    for spins in &mut images {
        for _ in 0..SWEEPS {
            *spins = swendsen_wang_sweep(spins, bond_chance, &mut rng);
        }
    }
    images
}

/// Binds equal neighbours by chance, and gives each cluster a new spin. Unlike single flips, this
/// settles quickly at the critical temperature too.
fn swendsen_wang_sweep(spins: &Square, bond_chance: f64, rng: &mut Rng) -> Square {
    let side = spins.len().isqrt();
    let steps = [(0, 1), (0, side - 1), (1, 0), (side - 1, 0)];
    let mut new_spins = vec![f64::NAN; spins.len()];
    let mut frontier = Vec::new();
    for origin in 0..spins.len() {
        if new_spins[origin].is_nan() {
            new_spins[origin] = f64::from(rng.random::<bool>());
            frontier.push(origin);
        }
        while let Some(site) = frontier.pop() {
            for (down, right) in steps {
                let next = (site / side + down) % side * side + (site + right) % side;
                let can_bind = new_spins[next].is_nan() && spins[next] == spins[site];
                if can_bind && rng.random_bool(bond_chance) {
                    new_spins[next] = new_spins[site];
                    frontier.push(next);
                }
            }
        }
    }
    new_spins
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
