//! Joint models that treat a patch's mean brightness (DC) apart from the rest.
//!
//! A rotation makes the first coordinate the constant component. It gets a one-dimensional
//! mixture of Gaussians, and another model gets the other n − 1.

use mirate_core::{Joint, Samples};
use mirate_numerics::dense::{self, Write};
use mirate_numerics::{Column, Matrix, log_sum_exp};
use rayon::prelude::*;

use crate::line_mixture::LineMixture;

/// Blocks that are enough for a one-dimensional density.
const FITTED_BLOCKS: usize = 32;

/// The rotation, and the density of the constant component.
#[derive(Clone, Debug)]
pub struct DcSplit {
    rotation: Vec<f32>,
    density: LineMixture,
}

/// The product of a density for the constant component and a joint model for the rest.
#[derive(Clone, Debug)]
pub struct DcApart<M> {
    /// The constant component's part.
    pub split: DcSplit,
    /// The model of the other coordinates.
    pub rest: M,
}

impl DcSplit {
    /// Fits the density of the constant component.
    pub fn fit(samples: &Samples) -> Self {
        let size = samples.size();
        // Helmert's matrix: column j contrasts variable j with those before it.
        let entry = |i: usize, j: usize| match j {
            0 => (size as f64).sqrt().recip(),
            _ => (f64::from(i < j) - j as f64 * f64::from(i == j)) / ((j * (j + 1)) as f64).sqrt(),
        };
        let rotation = Matrix::from_fn(size, size, entry).to_f32();
        let constants = samples
            .blocks
            .iter()
            .take(FITTED_BLOCKS)
            .flat_map(|block| *rotate(&rotation, block)[0]);
        Self {
            density: LineMixture::fit(constants.map(f64::from).collect()),
            rotation,
        }
    }

    /// The other coordinates of each sample.
    pub fn rest(&self, samples: &Samples) -> Samples {
        Samples {
            blocks: samples
                .blocks
                .par_iter()
                .map(|block| rotate(&self.rotation, block).split_off(1))
                .collect(),
        }
    }
}

impl<M: Joint> Joint for DcApart<M> {
    fn log_density(&self, x: &[Column]) -> Column {
        let rotated = rotate(&self.split.rotation, x);
        let rest = self.rest.log_density(&rotated[1..]);
        Column::from_fn(|row| {
            rest[row] + log_sum_exp(&self.split.density.terms(rotated[0][row].into())) as f32
        })
    }
}

fn rotate(rotation: &[f32], x: &[Column]) -> Vec<Column> {
    let mut rotated = Column::zeros(x.len());
    dense::forward(&mut rotated, Write::Replace, x, rotation);
    rotated
}
