//! A Gaussian field in place of the images, and its exact information.

use std::sync::Arc;

use mirate_core::{Bits, Seed};
use mirate_data::{Autocovariance, DataError, Dataset, gaussian_field};
use mirate_estimators::gaussian;
use mirate_formats::{ReadOptions, Source};

use crate::Shape;
use crate::config::Field;

/// A field whose covariance is known.
pub(crate) struct GaussianField {
    covariance: Autocovariance,
    side: usize,
    count: usize,
}

/// The information in a field's stencils.
pub(crate) struct Analytic {
    /// J of each square, from side 1 up.
    of_squares: Vec<Bits>,
    /// I_inc of each radius, from 1 up.
    of_radii: Vec<Bits>,
}

impl GaussianField {
    /// The field with the autocovariance of `images`, or else with the config's correlations.
    pub fn new(field: Field, images: Option<&Dataset>) -> Self {
        let side = field.side.0;
        let [vertical, horizontal] = field.correlation.unwrap_or_default();
        let separable =
            |(row, column): (i32, i32)| vertical.powi(row.abs()) * horizontal.powi(column.abs());
        let covariance = match images {
            Some(dataset) => Autocovariance::measure(&dataset.images, side),
            None => Autocovariance::from_fn(side, separable),
        };
        Self {
            covariance,
            side,
            count: field.count.0,
        }
    }

    /// A stack of independent squares, to be read with [`Self::read_options`].
    pub fn draw(&self, seed: Seed) -> Result<Source, DataError> {
        let squares = gaussian_field(&self.covariance, self.side, self.count, seed)?;
        Ok(Source::Array("the field".into(), Arc::new(squares)))
    }

    pub fn read_options() -> ReadOptions {
        ReadOptions {
            axes: "nyx".parse().ok(),
            ..ReadOptions::default()
        }
    }

    pub fn analytic(&self) -> Result<Analytic, DataError> {
        let at = |lag| self.covariance.at(lag);
        let not_positive = || DataError::NotPositiveDefinite(self.side);
        Ok(Analytic {
            of_squares: gaussian::square_information(&at, self.side).ok_or_else(not_positive)?,
            of_radii: gaussian::incremental(&at, (self.side - 1) / 2).ok_or_else(not_positive)?,
        })
    }
}

impl Analytic {
    /// That of a square, or of a causal neighbourhood.
    pub fn information(&self, shape: &Shape) -> Bits {
        match shape {
            Shape::Square(side) => self.of_squares[side - 1],
            _ => self.of_radii[shape.stencil().extent().up - 1],
        }
    }
}
