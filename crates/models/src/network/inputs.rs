//! What the network sees: the neighbours without their brightness and contrast, and those apart.
//!
//! ```text
//! m = aᵀu with Σ a = 1,    r = u − m,    s² = mean of the nearest r² + floor²
//! x = whitened (1, r/s, texture, ln s, m, ln of the previous cell's width), and if that is an end cell
//! ```

use mirate_core::Block;
use mirate_numerics::simd::{self, Simd, SimdBase, SimdFloat, add_scaled, combine, rows, splat};
use mirate_numerics::{Column, Matrix, Triangular, second_moments, vectorized};
use serde::{Deserialize, Serialize};

use super::texture::Texture;

/// Neighbours that set the contrast.
const NEAREST: usize = 12;

/// Inputs beside the neighbours and the texture.
const EXTRAS: usize = 5;

/// The limit on |r/s|. A far edge beside a flat patch could be thousands of contrasts away.
const MAX_RATIO: f32 = 16.0;

/// Added to each input's variance, since the r of a patch are linearly dependent.
const RIDGE: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Inputs {
    predictor: Vec<f32>,
    nearest: Vec<usize>,
    texture: Texture,
    /// Half of a typical cell.
    floor: f32,
    /// For all inputs but the last.
    pub whitener: Matrix,
}

/// The m and s of each patch.
pub(super) struct Anchor {
    pub mean: Column,
    pub contrast: Column,
    pub log_contrast: Column,
}

impl Inputs {
    /// Fits the predictor and the whitening to full blocks of cell centres.
    pub fn fit(blocks: &[Block]) -> Self {
        let stencil = &blocks[0].stencil;
        let offsets = stencil.neighbours();
        let mut nearest: Vec<usize> = (0..offsets.len())
            .filter(|&index| offsets[index].is_own())
            .collect();
        nearest.sort_by_key(|&index| offsets[index].squared_length());
        let texture = Texture::new(stencil, &nearest);
        nearest.truncate(NEAREST);
        let mut inputs = Self {
            predictor: unbiased_predictor(blocks, nearest[0]),
            nearest,
            texture,
            floor: 0.5 * median_cell_width(blocks),
            whitener: Matrix::identity(0),
        };
        inputs.whitener = inputs.fit_whitener(blocks);
        inputs
    }

    fn fit_whitener(&self, blocks: &[Block]) -> Matrix {
        let size = self.count() - 1;
        let mut unwhitened = Vec::new();
        for block in blocks {
            let mut x = Column::zeros(self.count());
            vectorized!(simd => self.fill_unwhitened(simd, block, &mut x));
            x.truncate(size);
            unwhitened.push(x);
        }
        let mut moments = second_moments(&unwhitened);
        for index in 1..size {
            moments[(index, index)] += RIDGE;
        }
        moments.ridged_cholesky(1e-12).lower_inverse()
    }

    pub fn count(&self) -> usize {
        self.predictor.len() + self.texture.count() + EXTRAS
    }

    /// The count for a stencil that fills every ring of the texture.
    pub fn max_count(neighbours: usize) -> usize {
        neighbours + Texture::MAX_COUNT + EXTRAS
    }

    pub fn is_valid(&self, neighbours: usize) -> bool {
        self.predictor.len() == neighbours
            && self.whitener.is_square_of(self.count() - 1)
            && !self.nearest.is_empty()
            && self.nearest.iter().all(|&index| index < neighbours)
            && self.texture.is_valid(neighbours)
            && self.floor > 0.0
    }

    /// Writes the inputs of a block. `whitener` is this one's, packed.
    pub fn fill(&self, whitener: &Triangular, block: &Block, x: &mut [Column]) -> Anchor {
        let anchor = vectorized!(simd => self.fill_unwhitened(simd, block, x));
        whitener.apply(x);
        anchor
    }

    #[inline(always)]
    fn fill_unwhitened<S: Simd>(&self, simd: S, block: &Block, x: &mut [Column]) -> Anchor {
        let u = block.neighbours();
        let cells = block.cells.as_ref().expect("a network reads cell centres");
        let anchor = self.anchor(simd, u);
        let mut inverse_contrast = Column::ZERO;
        let mut log_width = Column::ZERO;
        for row in rows(simd) {
            let inverse = splat(simd, 1.0) / anchor.contrast.load(simd, row);
            inverse_contrast.store(simd, row, inverse);
            let width = cells.previous_width.load(simd, row) * self.floor.recip();
            log_width.store(simd, row, simd::ln(simd, width));
        }
        let is_end = Column::from_fn(|row| cells.previous_end[row].abs());

        // The constant comes first, so that whitening also centres the others.
        x[0] = Column::filled(1.0);
        let (ratios, rest) = x[1..].split_at_mut(u.len());
        let (texture, extras) = rest.split_at_mut(self.texture.count());
        for (input, neighbour) in ratios.iter_mut().zip(u) {
            for row in rows(simd) {
                let residual = neighbour.load(simd, row) - anchor.mean.load(simd, row);
                let ratio = residual * inverse_contrast.load(simd, row);
                input.store(simd, row, ratio.max(-MAX_RATIO).min(MAX_RATIO));
            }
        }
        self.texture.fill(simd, u, &inverse_contrast, texture);
        extras.copy_from_slice(&[anchor.log_contrast, anchor.mean, log_width, is_end]);
        anchor
    }

    #[inline(always)]
    fn anchor<S: Simd>(&self, simd: S, u: &[Column]) -> Anchor {
        let mean = combine(simd, &self.predictor, u);
        let share = (self.nearest.len() as f32).recip();
        let mut contrast = Column::ZERO;
        let mut log_contrast = Column::ZERO;
        for row in rows(simd) {
            let mut energy = splat(simd, 0.0);
            for &index in &self.nearest {
                let residual = u[index].load(simd, row) - mean.load(simd, row);
                energy = residual.mul_add(residual, energy);
            }
            let s = energy.mul_add(share, self.floor * self.floor).sqrt();
            contrast.store(simd, row, s);
            log_contrast.store(simd, row, simd::ln(simd, s));
        }
        Anchor {
            mean,
            contrast,
            log_contrast,
        }
    }
}

fn median_cell_width(blocks: &[Block]) -> f32 {
    let cells = blocks.iter().filter_map(|block| block.cells.as_ref());
    let mut widths: Vec<f32> = cells.flat_map(|cells| *cells.width).collect();
    let middle = widths.len() / 2;
    let (_, median, _) = widths.select_nth_unstable_by(middle, f32::total_cmp);
    *median
}

/// The least-squares weights that sum to 1, by regression on differences from the `pivot` neighbour.
fn unbiased_predictor(blocks: &[Block], pivot: usize) -> Vec<f32> {
    let mut differences = Vec::new();
    for block in blocks {
        let mut columns = block.pixels.clone();
        let origin = columns.remove(pivot);
        vectorized!(simd => for column in &mut columns {
            add_scaled(simd, column, -1.0, &origin);
        });
        differences.push(columns);
    }
    let factor = second_moments(&differences).ridged_cholesky(1e-7);
    let mut weights = factor.lower_inverse().last_regression();
    weights.insert(pivot, 1.0 - weights.iter().sum::<f64>());
    weights.into_iter().map(|weight| weight as f32).collect()
}
