//! Fitting ICA and the Lp-spherical model to whitened samples.

use mirate_core::{Interrupted, Joint, Progress, Samples, Seed};
use mirate_numerics::dense::{self, Write};
use mirate_numerics::optimize::Adam;
use mirate_numerics::{Column, Matrix, ROWS, add_to};

use super::Unmixed;
use super::sources::{Sources, log_radii};
use crate::line_mixture::LineMixture;
use crate::minibatch::{Stochastic, ascend};
use crate::{Fitted, Schedule, Whitened};

/// Where the Lp-spherical exponent starts: between ICA's and the Gaussian's.
const FIRST_EXPONENT: f32 = 1.2;

/// Blocks that the first radial density is fitted to.
const RADIAL_BLOCKS: usize = 16;

impl Unmixed {
    /// Fits ICA with a generalised Gaussian for each filter.
    pub fn fit_ica(
        data: &Whitened,
        validation: &Samples,
        schedule: Schedule,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let size = data.samples.size();
        let parameters = [Matrix::identity(size).to_f32(), vec![0.0; size]].concat();
        let objective = Likelihood {
            data,
            validation,
            sources: Sources::Independent,
        };
        objective.fit(parameters, schedule, seed, progress)
    }

    /// Fits the Lp-spherical model, starting from the filters of this one.
    pub fn fit_lp_spherical(
        &self,
        data: &Whitened,
        validation: &Samples,
        schedule: Schedule,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self>, Interrupted> {
        let size = data.samples.size();
        let to_whitened = data.whitener.lower_inverse().transposed();
        let filters = to_whitened.times(&square(size, &self.filters)).to_f32();
        let mut z = Column::zeros(size);
        let mut radii = Vec::new();
        for block in data.samples.blocks.iter().take(RADIAL_BLOCKS) {
            dense::forward(&mut z, Write::Replace, block, &filters);
            radii.extend(log_radii(&z, FIRST_EXPONENT));
        }
        let mut parameters = filters;
        parameters.push(FIRST_EXPONENT.ln());
        parameters.extend(LineMixture::fit(radii).parameters());
        let objective = Likelihood {
            data,
            validation,
            sources: Sources::Spherical,
        };
        objective.fit(parameters, schedule, seed, progress)
    }
}

/// The parameters are the filters in whitened coordinates, then the shape of the sources.
pub(super) struct Likelihood<'a> {
    pub data: &'a Whitened,
    pub validation: &'a Samples,
    pub sources: Sources,
}

impl Likelihood<'_> {
    fn fit(
        &self,
        parameters: Vec<f32>,
        schedule: Schedule,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Fitted<Unmixed>, Interrupted> {
        let mut adam = Adam::new(parameters.len());
        let fit = ascend(self, &mut adam, parameters, schedule, seed, progress)?;
        Ok(fit.map(|best| self.model(&best)))
    }

    fn model(&self, parameters: &[f32]) -> Unmixed {
        let size = self.data.samples.size();
        let from_whitened = self.data.whitener.transposed();
        let filters = from_whitened.times(&square(size, parameters));
        Unmixed::new(&filters, self.sources, &parameters[size * size..])
    }
}

impl Stochastic for Likelihood<'_> {
    type Workspace = Vec<Column>;

    fn workspace(&self) -> Vec<Column> {
        Column::zeros(self.data.samples.size())
    }

    fn add_block(
        &self,
        parameters: &[f32],
        seed: Seed,
        z: &mut Vec<Column>,
        gradient: &mut [f32],
    ) -> f64 {
        let x = &self.data.samples.blocks[seed.below(self.data.samples.blocks.len())];
        let (filters, shape) = parameters.split_at(z.len() * z.len());
        let (by_filters, by_shape) = gradient.split_at_mut(filters.len());
        dense::forward(z, Write::Replace, x, filters);
        let log_density = self.sources.evaluate(shape, z, by_shape);
        dense::add_outer(by_filters, x, z);
        log_density.total(ROWS)
    }

    fn add_constant(&self, parameters: &[f32], count: usize, gradient: &mut [f32]) -> f64 {
        let filters = square(self.data.samples.size(), parameters);
        let (inverse, log_determinant) = filters.inverse_and_log_determinant();
        let by_filters = inverse.transposed().scaled(count as f64);
        add_to(gradient, &by_filters.to_f32());
        count as f64 * (log_determinant + self.data.whitener.log_diagonal())
    }

    fn validate(&self, parameters: &[f32]) -> f64 {
        let model = self.model(parameters);
        self.validation.mean(|x| model.log_density(x))
    }
}

/// The square matrix whose columns `values` start with.
fn square(size: usize, values: &[f32]) -> Matrix {
    Matrix::from_fn(size, size, |i, j| values[j * size + i].into())
}
