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
        let offsets = blocks[0].stencil.neighbours();
        let mut nearest: Vec<usize> = (0..offsets.len()).collect();
        nearest.sort_by_key(|&index| offsets[index].0.pow(2) + offsets[index].1.pow(2));
        let texture = Texture::new(offsets, &nearest);
        nearest.truncate(NEAREST);
        let cells = blocks.iter().filter_map(|block| block.cells.as_ref());
        let mut widths: Vec<f32> = cells
            .flat_map(|cells| cells.width.iter().copied())
            .collect();
        let middle = widths.len() / 2;
        let floor = 0.5 * *widths.select_nth_unstable_by(middle, f32::total_cmp).1;

        let size = offsets.len() + texture.count() + EXTRAS - 1;
        let mut inputs = Self {
            predictor: unbiased_predictor(blocks, nearest[0]),
            nearest,
            texture,
            floor,
            whitener: Matrix::identity(size),
        };
        let unwhitened = |block: &Block| {
            let mut x = Column::zeros(inputs.count());
            vectorized!(simd => inputs.fill_unwhitened(simd, block, &mut x));
            x.truncate(size);
            x
        };
        let mut moments = second_moments(&blocks.iter().map(unwhitened).collect::<Vec<_>>());
        (1..size).for_each(|index| moments[(index, index)] += RIDGE);
        inputs.whitener = moments.ridged_cholesky(1e-12).lower_inverse();
        inputs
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
        let (u, cells) = (
            block.neighbours(),
            block.cells.as_ref().expect("a network reads cell centres"),
        );
        let mean = combine(simd, &self.predictor, u);
        let [mut contrast, mut log_contrast, mut inverse, mut log_width] = [Column::ZERO; 4];
        for row in rows(simd) {
            let mut energy = splat(simd, 0.0);
            for &index in &self.nearest {
                let residual = u[index].load(simd, row) - mean.load(simd, row);
                energy = residual.mul_add(residual, energy);
            }
            let s = energy
                .mul_add((self.nearest.len() as f32).recip(), self.floor * self.floor)
                .sqrt();
            contrast.store(simd, row, s);
            inverse.store(simd, row, splat(simd, 1.0) / s);
            log_contrast.store(simd, row, simd::ln(simd, s));
            log_width.store(
                simd,
                row,
                simd::ln(
                    simd,
                    cells.previous_width.load(simd, row) * self.floor.recip(),
                ),
            );
        }
        // The constant comes first, so that whitening also centres the others.
        x[0] = Column::filled(1.0);
        for (input, neighbour) in x[1..].iter_mut().zip(u) {
            for row in rows(simd) {
                let ratio =
                    (neighbour.load(simd, row) - mean.load(simd, row)) * inverse.load(simd, row);
                // A far edge beside a flat patch could be thousands of contrasts away.
                input.store(simd, row, ratio.max(-16.0).min(16.0));
            }
        }
        let is_end = Column::from_fn(|row| cells.previous_end[row].abs());
        let (texture, rest) = x[1 + u.len()..].split_at_mut(self.texture.count());
        self.texture.fill(simd, u, &inverse, texture);
        rest.copy_from_slice(&[log_contrast, mean, log_width, is_end]);
        Anchor {
            mean,
            contrast,
            log_contrast,
        }
    }
}

/// The least-squares weights that sum to 1, by regression on differences from the `pivot` neighbour.
fn unbiased_predictor(blocks: &[Block], pivot: usize) -> Vec<f32> {
    let differences = |block: &Block| {
        let mut columns = block.pixels.clone();
        let origin = columns.remove(pivot);
        vectorized!(simd => for column in &mut columns {
            add_scaled(simd, column, -1.0, &origin);
        });
        columns
    };
    let moments = second_moments(&blocks.iter().map(differences).collect::<Vec<_>>());
    let mut weights = moments
        .ridged_cholesky(1e-7)
        .lower_inverse()
        .last_regression();
    weights.insert(pivot, 1.0 - weights.iter().sum::<f64>());
    weights.into_iter().map(|weight| weight as f32).collect()
}
