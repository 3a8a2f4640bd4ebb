//! Causal pre-whitening: Y(p) = X(p) − Σⱼ aⱼ X(p + offsetⱼ).
//!
//! The predictor is strictly causal and the pixel's own coefficient is 1, so X → Y is triangular
//! with unit determinant, and a bound for Y carries over to X.

use std::sync::Arc;

use mirate_core::{Cells, MISSING, Plane, Samples, Stencil};
use mirate_numerics::{Matrix, second_moments, vectorized};
use rayon::prelude::*;

use crate::Region;

/// A causal linear predictor whose residual replaces the image.
#[derive(Clone, Debug)]
pub struct Prewhitener {
    stencil: Stencil,
    /// The weight of each neighbour.
    pub coefficients: Vec<f64>,
}

impl Prewhitener {
    /// The least-squares filter for patches of `stencil`.
    pub fn fit(stencil: Stencil, samples: &Samples) -> Self {
        Self::from_covariance(stencil, &second_moments(&samples.blocks))
    }

    /// The least-squares filter for patches with the given covariance.
    pub fn from_covariance(stencil: Stencil, covariance: &Matrix) -> Self {
        Self {
            stencil,
            coefficients: covariance
                .ridged_cholesky(1e-12)
                .lower_inverse()
                .last_regression(),
        }
    }

    /// The residuals of dithered images, missing wherever the neighbourhood is incomplete.
    ///
    /// They are held on a grid of 65,535 levels. That adds a trace of noise, which lowers a bound.
    pub fn apply(&self, images: &[Plane]) -> Vec<Plane> {
        let largest = |image| {
            self.residuals(image)
                .iter()
                .fold(0f32, |largest, value| largest.max(value.abs()))
        };
        let reach = images
            .par_iter()
            .map(largest)
            .reduce(|| f32::MIN_POSITIVE, f32::max);
        let step = 2.0 * f64::from(reach) / f64::from(MISSING - 1);
        let cells = Arc::new(Cells::new(
            (0..=MISSING).map(|edge| (f64::from(edge) - 0.5) * step - f64::from(reach)),
        ));
        let whiten = |image: &Plane| {
            let level = |value: f32| {
                if value.is_nan() {
                    MISSING
                } else {
                    (f64::from(value + reach) / step + 0.5) as u16
                }
            };
            let levels = Arc::new(self.residuals(image).into_iter().map(level).collect());
            Plane {
                levels,
                has_holes: true,
                cells: cells.clone(),
                dither: image.dither.child("residual"),
                ..*image
            }
        };
        images.par_iter().map(whiten).collect()
    }

    fn residuals(&self, image: &Plane) -> Vec<f32> {
        let (width, values) = (image.width, image.dithered());
        let mut residuals = vec![f32::NAN; values.len()];
        Region::full_width(0, image, 0..image.height()).for_each_run(image, self.stencil.extent(), |row, columns| {
            let start = row * width + columns.start;
            let residuals = &mut residuals[start..][..columns.len()];
            residuals.copy_from_slice(&values[start..][..columns.len()]);
            vectorized!(_simd => {
                for (&(down, across), &weight) in self.stencil.neighbours().iter().zip(&self.coefficients) {
                    let neighbours = &values[start.wrapping_add_signed(down as isize * width as isize + across as isize)..];
                    residuals.iter_mut().zip(neighbours).for_each(|(residual, value)| *residual -= weight as f32 * value);
                }
            });
        });
        residuals
    }
}
