//! Stationary Gaussian fields.

use mirate_core::Seed;
use mirate_numerics::{Column, ROWS, Triangular};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::{Autocovariance, DataError};
use mirate_formats::{Array, Number};

/// A stack of `count` independent squares of a Gaussian field: white noise times the Cholesky
/// factor of the square's covariance.
pub fn gaussian_field(
    covariance: &Autocovariance,
    side: usize,
    count: usize,
    seed: Seed,
) -> Result<Array, DataError> {
    let factor = covariance.of_square(side).cholesky();
    let factor = Triangular::new(&factor.ok_or(DataError::NotPositiveDefinite(side))?);
    let area = side * side;
    let mut values = vec![0f32; count * area];
    let blocks = values.par_chunks_mut(ROWS * area).enumerate();
    blocks.for_each(|(number, squares)| {
        draw_squares(&factor, area, seed.index(number as u64), squares)
    });
    let float = Number::native('f', 4).expect("f32 is a number type");
    let bytes = bytemuck::cast_slice(&values).to_vec();
    Ok(Array::new(&[count, side, side], float, bytes)?)
}

/// Fills up to one block of squares.
fn draw_squares(factor: &Triangular, area: usize, seed: Seed, squares: &mut [f32]) {
    let mut rng = seed.rng();
    let noise = |_| Column::from_fn(|_| rng.sample(StandardNormal));
    let mut block: Vec<Column> = (0..area).map(noise).collect();
    factor.apply(&mut block);
    for (row, square) in squares.chunks_mut(area).enumerate() {
        for (value, column) in square.iter_mut().zip(&block) {
            *value = column[row];
        }
    }
}
