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
        let rotation = helmert(size).to_f32();
        let mut constants = Vec::new();
        for block in samples.blocks.iter().take(FITTED_BLOCKS) {
            constants.extend(rotate(&rotation, block)[0].map(f64::from));
        }
        Self {
            density: LineMixture::fit(constants),
            rotation,
        }
    }

    /// The other coordinates of each sample.
    pub fn rest(&self, samples: &Samples) -> Samples {
        let blocks = samples.blocks.par_iter();
        let rests = blocks.map(|block| rotate(&self.rotation, block).split_off(1));
        Samples {
            blocks: rests.collect(),
        }
    }
}

impl<M: Joint> Joint for DcApart<M> {
    fn log_density(&self, x: &[Column]) -> Column {
        let rotated = rotate(&self.split.rotation, x);
        let rest = self.rest.log_density(&rotated[1..]);
        Column::from_fn(|row| {
            let terms = self.split.density.terms(rotated[0][row].into());
            rest[row] + log_sum_exp(&terms) as f32
        })
    }
}

/// Helmert's matrix. Column 0 is constant, and column j contrasts variable j with those before it.
fn helmert(size: usize) -> Matrix {
    Matrix::from_fn(size, size, |i, j| {
        if j == 0 {
            return (size as f64).sqrt().recip();
        }
        let contrast = f64::from(i < j) - j as f64 * f64::from(i == j);
        contrast / ((j * (j + 1)) as f64).sqrt()
    })
}

fn rotate(rotation: &[f32], x: &[Column]) -> Vec<Column> {
    let mut rotated = Column::zeros(x.len());
    dense::forward(&mut rotated, Write::Replace, x, rotation);
    rotated
}
