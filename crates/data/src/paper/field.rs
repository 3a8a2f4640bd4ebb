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
    let invalid = || {
        DataError::Collection(format!(
            "the autocovariance is not positive definite on {side}×{side} pixels"
        ))
    };
    let factor = Triangular::new(&covariance.of_square(side).cholesky().ok_or_else(invalid)?);
    let mut values = vec![0f32; count * side * side];
    values
        .par_chunks_mut(ROWS * side * side)
        .enumerate()
        .for_each(|(index, squares)| {
            let mut rng = seed.index(index as u64).rng();
            let mut block: Vec<Column> = (0..side * side)
                .map(|_| Column::from_fn(|_| rng.sample(StandardNormal)))
                .collect();
            factor.apply(&mut block);
            for (row, square) in squares.chunks_mut(side * side).enumerate() {
                square
                    .iter_mut()
                    .zip(&block)
                    .for_each(|(value, column)| *value = column[row]);
            }
        });
    let number = Number::native('f', 4).map_err(DataError::Collection)?;
    Ok(Array::new(
        &[count, side, side],
        number,
        bytemuck::cast_slice(&values).to_vec(),
    )?)
}
