//! The one-dimensional mixture that a conditional model predicts, and how it is scored.
//!
//! For dithered blocks the components are normal, and the score is the density at the target.
//! For cell centres they are logistic, and the score is the probability of the target's cell over
//! its width, with the two end cells open to infinity:
//!
//! ```text
//! σ(b) − σ(a) = σ(b) σ(−a) (1 − e^(a−b))
//! ```

use std::f32::consts::TAU;

use mirate_numerics::simd::{self, Select, Simd, SimdBase, SimdFloat, rows, softmax_rows, splat};
use mirate_numerics::{Column, vectorized};
use rand::{Rng, RngExt};
use rand_distr::{Open01, StandardNormal};

use crate::{Block, BlockCells, Reading};

/// Standard deviations past which a logistic tail is empty in `f32`.
const OPEN: f32 = 40.0;

/// A mixture for each row of a block, with one column for each component.
#[derive(Clone, Debug)]
pub struct Mixture {
    /// The log weights, up to a constant.
    pub logits: Vec<Column>,
    /// The centres.
    pub means: Vec<Column>,
    /// The logarithms of the standard deviations, or of the logistic scales.
    pub log_scales: Vec<Column>,
}

impl Mixture {
    /// Equal components of mean 0 and scale 1.
    pub fn new(components: usize) -> Self {
        let zeros = Column::zeros(components);
        Self {
            logits: zeros.clone(),
            means: zeros.clone(),
            log_scales: zeros,
        }
    }

    /// The log score of each target, as a density of the working variable.
    pub fn score(&self, block: &Block) -> Column {
        match &block.cells {
            None => vectorized!(simd => self.log_density(simd, block.target())),
            Some(cells) => {
                self.score_cells(block.target(), cells, &mut Self::new(self.logits.len()))
            }
        }
    }

    /// [`score`](Self::score) for cells. Each field of `slopes` gets the derivative by that field.
    pub fn score_cells(&self, centres: &Column, cells: &BlockCells, slopes: &mut Self) -> Column {
        vectorized!(simd => self.log_cell_density(simd, centres, cells, slopes))
    }

    /// A random value from the mixture in `row`.
    pub fn sample(&self, row: usize, reading: Reading, rng: &mut impl Rng) -> f32 {
        let peak = self
            .logits
            .iter()
            .map(|logit| logit[row])
            .fold(f32::MIN, f32::max);
        let weights = self.logits.iter().map(|logit| (logit[row] - peak).exp());
        let mut left = rng.random::<f32>() * weights.clone().sum::<f32>();
        let chosen = weights.take(self.logits.len() - 1).take_while(|weight| {
            left -= weight;
            left >= 0.0
        });
        let component = chosen.count();
        let noise = match reading {
            Reading::Dithered => rng.sample(StandardNormal),
            Reading::Centres => (1.0 / rng.sample::<f64, _>(Open01) - 1.0).ln() as f32,
        };
        self.means[component][row] + noise * self.log_scales[component][row].exp()
    }

    #[inline(always)]
    fn log_density<S: Simd>(&self, simd: S, target: &Column) -> Column {
        let (mut terms, mut normaliser, mut score) =
            (self.logits.clone(), Column::ZERO, Column::ZERO);
        softmax_rows(simd, &mut terms, &mut normaliser);
        for (k, term) in terms.iter_mut().enumerate() {
            let (logit, mean, log_scale) = (&self.logits[k], &self.means[k], &self.log_scales[k]);
            for row in rows(simd) {
                let log_scale = log_scale.load(simd, row);
                let z =
                    (target.load(simd, row) - mean.load(simd, row)) * simd::exp(simd, -log_scale);
                let log_weight = logit.load(simd, row) - normaliser.load(simd, row);
                term.store(
                    simd,
                    row,
                    (z * z).mul_add(-0.5, log_weight - log_scale - 0.5 * TAU.ln()),
                );
            }
        }
        softmax_rows(simd, &mut terms, &mut score);
        score
    }

    #[inline(always)]
    fn log_cell_density<S: Simd>(
        &self,
        simd: S,
        centres: &Column,
        cells: &BlockCells,
        slopes: &mut Self,
    ) -> Column {
        let (mut prior, mut normaliser, mut score) =
            (self.logits.clone(), Column::ZERO, Column::ZERO);
        softmax_rows(simd, &mut prior, &mut normaliser);
        for k in 0..prior.len() {
            for row in rows(simd) {
                let sharpness = simd::exp(simd, -self.log_scales[k].load(simd, row));
                let offset = (centres.load(simd, row) - self.means[k].load(simd, row)) * sharpness;
                let width = cells.width.load(simd, row) * sharpness;
                let [log_mass, by_offset, by_stretch] =
                    logistic_cell(simd, offset, width, cells.end.load(simd, row));
                slopes.logits[k].store(simd, row, self.logits[k].load(simd, row) + log_mass);
                slopes.means[k].store(simd, row, -by_offset * sharpness);
                slopes.log_scales[k].store(simd, row, -by_stretch);
            }
        }
        softmax_rows(simd, &mut slopes.logits, &mut score);
        for (k, prior) in prior.iter().enumerate() {
            for row in rows(simd) {
                let posterior = slopes.logits[k].load(simd, row);
                slopes.logits[k].store(simd, row, posterior - prior.load(simd, row));
                for slope in [&mut slopes.means[k], &mut slopes.log_scales[k]] {
                    slope.store(simd, row, slope.load(simd, row) * posterior);
                }
            }
        }
        for row in rows(simd) {
            score.add(
                simd,
                row,
                -normaliser.load(simd, row) - simd::ln(simd, cells.width.load(simd, row)),
            );
        }
        score
    }
}

/// The log mass of a standard logistic on a cell, its derivative by the cell's centre, and its
/// derivative by the log of a factor that stretches the centre and the width.
#[inline(always)]
fn logistic_cell<S: Simd>(simd: S, centre: S::f32s, width: S::f32s, end: S::f32s) -> [S::f32s; 3] {
    let one = splat(simd, 1.0);
    let lower = end
        .simd_lt(0.0)
        .select(one * -OPEN, width.mul_add(-0.5, centre));
    let upper = end
        .simd_gt(0.0)
        .select(one * OPEN, width.mul_add(0.5, centre));
    let width = end
        .simd_eq(0.0)
        .select(width, one * OPEN)
        .max(1e-30)
        .min(OPEN);

    let (lower_tail, upper_tail) = (
        simd::exp_nonpositive(simd, -lower.abs()),
        simd::exp_nonpositive(simd, -upper.abs()),
    );
    let (lower_share, upper_share) = (one / (lower_tail + 1.0), one / (upper_tail + 1.0));
    // 1 − e^(−width), by its series where the difference would cancel.
    let decay = simd::exp_nonpositive(simd, -width);
    let series = width
        .mul_add(1.0 / 120.0, -1.0 / 24.0)
        .mul_add(width, 1.0 / 6.0)
        .mul_add(width, -0.5);
    let spread = width
        .simd_lt(0.25)
        .select(series.mul_add(width, 1.0) * width, one - decay);

    let log_mass =
        simd::ln(simd, spread * lower_share * upper_share) + upper.min(0.0) - lower.max(0.0);
    let by_lower = -lower.simd_lt(0.0).select(lower_tail, one) * lower_share;
    let by_upper = upper.simd_gt(0.0).select(upper_tail, one) * upper_share;
    [
        log_mass,
        by_lower + by_upper,
        lower.mul_add(by_lower, upper.mul_add(by_upper, width * decay / spread)),
    ]
}

#[cfg(test)]
mod tests;
