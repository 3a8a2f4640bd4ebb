//! Causal pre-whitening: Y(p) = X(p) − Σⱼ aⱼ X(p + offsetⱼ).
//!
//! The predictor is strictly causal and the pixel's own coefficient is 1, so X → Y is triangular
//! with unit determinant, and a bound for Y carries over to X.

use std::sync::Arc;

use mirate_core::{Cells, MISSING, Plane, Samples, Stencil};
use mirate_numerics::{Matrix, second_moments, vectorized};
use rayon::prelude::*;

use crate::{Dataset, Image, Levels, Placement, Region};

/// The grid of residuals is as fine as their counts allow, within limits.
const PIXELS_PER_LEVEL: usize = 64;
const MIN_LEVELS: usize = 8192;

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
        let whitener = covariance.ridged_cholesky(1e-12).lower_inverse();
        Self {
            stencil,
            coefficients: whitener.last_regression(),
        }
    }

    /// The residuals of the dithered images, missing wherever the neighbourhood is incomplete.
    ///
    /// They are held on an even grid. That adds a trace of noise, which lowers a bound.
    pub fn apply(&self, dataset: &Dataset) -> Dataset {
        let largest = |image: &Image| {
            self.residuals(image)
                .into_iter()
                .map(f32::abs)
                .fold(0.0, f32::max)
        };
        let reach = dataset
            .images
            .par_iter()
            .map(largest)
            .reduce(|| f32::MIN_POSITIVE, f32::max);
        let levels = (dataset.area() / PIXELS_PER_LEVEL).clamp(MIN_LEVELS, MISSING.into()) as u16;
        let step = 2.0 * f64::from(reach) / f64::from(levels - 1);
        let table = Arc::new(Levels::even(-f64::from(reach), step, levels));
        let cells = Arc::new(Cells::new(table.edges.iter().copied()));
        let level = |residual: f32| match residual.is_nan() {
            true => MISSING,
            false => (f64::from(residual + reach) / step + 0.5) as u16,
        };

        let mut whitened = dataset.clone();
        whitened.images.par_iter_mut().for_each(|image| {
            image.plane = Plane {
                levels: Arc::new(self.residuals(image).into_iter().map(level).collect()),
                has_holes: true,
                cells: cells.clone(),
                dither: image.plane.dither.child("residual"),
                ..image.plane.alone()
            };
            image.table = table.clone();
            image.has_own_table = false;
            image.placement = Placement {
                table_cells: cells.clone(),
                ..Placement::unplaced()
            };
        });
        whitened
    }

    fn residuals(&self, image: &Image) -> Vec<f32> {
        let plane = &image.plane;
        let values = plane.dithered();
        let mut residuals = vec![f32::NAN; values.len()];
        let all_rows = Region::whole(0, image).with_rows(0..plane.height());
        all_rows.for_each_run(plane, self.stencil.extent(), |row, columns| {
            let start = row * plane.width + columns.start;
            let run = &mut residuals[start..][..columns.len()];
            vectorized!(_simd => self.filter_run(&values, plane.width, start, run));
        });
        residuals
    }

    /// Writes the residuals of the run that begins at `start` among `values`.
    #[inline(always)]
    fn filter_run(&self, values: &[f32], width: usize, start: usize, residuals: &mut [f32]) {
        residuals.copy_from_slice(&values[start..][..residuals.len()]);
        for (offset, &weight) in self.stencil.neighbours().iter().zip(&self.coefficients) {
            let shift = offset.row as isize * width as isize + offset.column as isize;
            let neighbours = &values[start.wrapping_add_signed(shift)..];
            for (residual, neighbour) in residuals.iter_mut().zip(neighbours) {
                *residual -= weight as f32 * neighbour;
            }
        }
    }
}
