//! ICA and the Lp-spherical model: simple densities of z = Wx, for a learnt square W.
//!
//! ```text
//! ln p(x) = ln |det W| + ln f(z)
//! ```

mod fit;
mod sources;
#[cfg(test)]
mod tests;

use mirate_core::Joint;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::{Column, Matrix};

use sources::Sources;

/// A linear map followed by independent generalised Gaussians, or by an Lp-spherical density.
#[derive(Clone, Debug)]
pub struct Unmixed {
    /// Wᵀ: a column for each filter.
    filters: Vec<f32>,
    log_determinant: f32,
    sources: Sources,
    /// The parameters of `sources`.
    shape: Vec<f32>,
}

impl Unmixed {
    fn new(filters: &Matrix, sources: Sources, shape: &[f32]) -> Self {
        let (_, log_determinant) = filters.inverse_and_log_determinant();
        Self {
            filters: filters.to_f32(),
            log_determinant: log_determinant as f32,
            sources,
            shape: shape.to_vec(),
        }
    }

    /// The exponent p of the Lp-spherical model, or the mean of ICA's exponents.
    pub fn exponent(&self) -> f64 {
        let logs = match self.sources {
            Sources::Independent => &self.shape[..],
            Sources::Spherical => &self.shape[..1],
        };
        logs.iter().map(|log| f64::from(log.exp())).sum::<f64>() / logs.len() as f64
    }
}

impl Joint for Unmixed {
    fn log_density(&self, x: &[Column]) -> Column {
        let mut z = Column::zeros(x.len());
        dense::forward(&mut z, Write::Replace, x, &self.filters);
        let mut unused_gradient = vec![0.0; self.shape.len()];
        let log_density = self
            .sources
            .evaluate(&self.shape, &mut z, &mut unused_gradient);
        Column::from_fn(|row| log_density[row] + self.log_determinant)
    }
}
