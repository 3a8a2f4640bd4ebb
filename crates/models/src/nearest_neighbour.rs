//! The entropy of patches from the distance d of each to its nearest among N others, after Kozachenko
//! and Leonenko, as Chandler and Field (2007) applied it to images:
//!
//! ```text
//! h ≈ mean of n ln d + ln Vₙ + ln N + γ,    Vₙ the volume of the unit ball
//! ```
//!
//! Its "density" does not integrate to 1, so it gives an estimate, and no bound.

use std::f64::consts::{EULER_GAMMA, PI};

use mirate_core::{Joint, Samples};
use mirate_numerics::dense::{self, Write};
use mirate_numerics::simd::{Select, Simd, SimdBase, rows, splat};
use mirate_numerics::{Column, Matrix, ROWS, Triangular, vectorized};
use rayon::prelude::*;

use crate::Whitened;

/// The patches of one product, whose result stays in cache.
const GROUP: usize = 48;

/// The groups that one task searches.
const GROUPS_PER_TASK: usize = 128;

/// The patches that others are held against.
#[derive(Clone, Debug)]
pub struct NearestNeighbour {
    /// Each patch b, followed by −½‖b‖². The nearest to a has the highest product with (a, 1).
    references: Vec<f32>,
    size: usize,
    whitener: Triangular,
    /// All of ln p that does not depend on d.
    log_constant: f64,
}

/// For each row of a block, the highest product so far and the group that has it.
#[derive(Clone, Copy)]
struct Best {
    product: Column,
    group: Column,
}

impl NearestNeighbour {
    /// Keeps `count` of the samples, which were drawn with replacement from `available` patches.
    ///
    /// If `whiten`, distances are taken after whitening, which leaves the limit as it is and comes
    /// closer to it.
    pub fn new(samples: Samples, count: usize, available: usize, whiten: bool) -> Self {
        let size = samples.size();
        let Whitened { samples, whitener } = match whiten {
            true => Whitened::new(samples),
            false => Whitened {
                samples,
                whitener: Matrix::identity(size),
            },
        };
        let mut references = Vec::with_capacity(count * (size + 1));
        for number in 0..count {
            let patch = samples.blocks[number / ROWS]
                .iter()
                .map(|column| column[number % ROWS]);
            references.extend(patch.clone());
            references.push(-0.5 * patch.map(|value| value * value).sum::<f32>());
        }
        let different = -(-(count as f64) / available as f64).exp_m1() * available as f64;
        let half_size = size as f64 / 2.0;
        let log_ball = half_size * PI.ln() - libm::lgamma(half_size + 1.0);
        Self {
            references,
            size,
            whitener: Triangular::new(&whitener),
            log_constant: whitener.log_diagonal() - log_ball - different.ln() - EULER_GAMMA,
        }
    }

    fn groups(&self) -> std::slice::Chunks<'_, f32> {
        self.references.chunks(GROUP * (self.size + 1))
    }

    /// Searches the groups of one task. `x` ends with a column of ones.
    fn search(&self, x: &[Column], task: usize) -> Best {
        let mut best = Best::NONE;
        let mut products = Column::zeros(GROUP);
        let groups = self.groups().enumerate().skip(task * GROUPS_PER_TASK);
        for (number, group) in groups.take(GROUPS_PER_TASK) {
            let products = &mut products[..group.len() / x.len()];
            dense::forward(products, Write::Replace, x, group);
            vectorized!(simd => best.take_in(simd, products, &Column::filled(number as f32)));
        }
        best
    }

    /// By differences, since the products lose a small distance to rounding.
    fn squared_distance(&self, x: &[Column], row: usize, group: usize) -> f32 {
        let patch: Vec<f32> = x[..self.size].iter().map(|column| column[row]).collect();
        let distance = |reference: &[f32]| {
            patch
                .iter()
                .zip(reference)
                .map(|(a, b)| (a - b) * (a - b))
                .sum()
        };
        let references = self
            .groups()
            .nth(group)
            .unwrap_or_default()
            .chunks(self.size + 1);
        references.map(distance).fold(f32::INFINITY, f32::min)
    }
}

impl Joint for NearestNeighbour {
    fn log_density(&self, x: &[Column]) -> Column {
        let mut x = x.to_vec();
        self.whitener.apply(&mut x);
        x.push(Column::filled(1.0));
        let tasks = 0..self.groups().len().div_ceil(GROUPS_PER_TASK);
        let found: Vec<Best> = tasks
            .into_par_iter()
            .map(|task| self.search(&x, task))
            .collect();
        let mut best = Best::NONE;
        for other in &found {
            vectorized!(simd => best.take_in(simd, &[other.product], &other.group));
        }
        Column::from_fn(|row| {
            let squared = self.squared_distance(&x, row, best.group[row] as usize);
            (self.log_constant - self.size as f64 / 2.0 * f64::from(squared).ln()) as f32
        })
    }
}

impl Best {
    const NONE: Self = Self {
        product: Column::filled(f32::NEG_INFINITY),
        group: Column::ZERO,
    };

    #[inline(always)]
    fn take_in<S: Simd>(&mut self, simd: S, products: &[Column], group: &Column) {
        for row in rows(simd) {
            let mut highest = splat(simd, f32::NEG_INFINITY);
            for column in products {
                highest = highest.max(column.load(simd, row));
            }
            let record = self.product.load(simd, row);
            let is_better = highest.simd_gt(record);
            self.product
                .store(simd, row, is_better.select(highest, record));
            self.group.store(
                simd,
                row,
                is_better.select(group.load(simd, row), self.group.load(simd, row)),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use mirate_core::{Seed, Stencil};
    use mirate_numerics::simd::at_each_level;

    use super::*;
    use crate::testing::{GsmSource, known_gsm};

    fn draw(source: &GsmSource, side: usize, count: usize, seed: u64) -> Samples {
        Samples::draw(source, &Stencil::square(side), count, Seed::new(seed))
    }

    #[test]
    fn the_search_finds_what_a_plain_one_does() {
        const COUNT: usize = GROUP * GROUPS_PER_TASK + 101;
        let source = GsmSource(known_gsm(9, 3));
        let references = draw(&source, 3, COUNT, 1);
        let x = draw(&source, 3, ROWS, 2).blocks.remove(0);
        let model = NearestNeighbour::new(references.clone(), COUNT, 1 << 50, false);
        let nearest = |row: usize| {
            let distance = |number: usize| {
                let pairs = x.iter().zip(&references.blocks[number / ROWS]);
                pairs
                    .map(|(a, b)| f64::from(a[row] - b[number % ROWS]).powi(2))
                    .sum::<f64>()
                    .sqrt()
            };
            (0..COUNT).map(distance).fold(f64::INFINITY, f64::min)
        };
        let ball = 32.0 * PI.powi(4) / 945.0;
        let plain = Vec::from_iter(
            (0..ROWS).map(|row| -(nearest(row).powi(9) * ball * COUNT as f64).ln() - EULER_GAMMA),
        );
        at_each_level(|| {
            for (found, plain) in model.log_density(&x).iter().zip(&plain) {
                assert!(
                    (f64::from(*found) - plain).abs() < 0.01,
                    "{found} is not {plain}"
                );
            }
        });
    }

    #[test]
    fn gaussian_patches_have_their_analytic_entropy() {
        for side in [2, 3] {
            let source = GsmSource(known_gsm(side * side, 1));
            let model =
                NearestNeighbour::new(draw(&source, side, 1 << 15, 1), 1 << 15, 1 << 50, true);
            let test = draw(&source, side, 4096, 2);
            let error =
                test.mean(|x| model.log_density(x)) - test.mean(|x| source.0.log_density(x));
            let bits = error / (side * side) as f64 / std::f64::consts::LN_2;
            assert!(bits.abs() < 0.03, "{side}: {bits}");
        }
    }
}
