//! What the network's inputs and outputs are relative to.
//!
//! ```text
//! m = aᵀ(u, predictions),    c² = mean of the nearest (u − m)² + floor²
//! s² = share² (½ mean of the local fit's errors² + ½ its spread²) + floor², or c² without surroundings
//! ```
//!
//! The weights a sum to 1 in the target's channel and to 0 in each other plane, so m follows any offset.
//! They know nothing of missing planes, so there m is the local fit's prediction, and the share is 1.
//! Where pixels are nearly independent, all weights are scaled down.

use mirate_core::{Block, NO_LEVEL, Offset, PlaneOffset, Stencil, Surroundings};
use mirate_numerics::simd::{
    self, Select, Simd, SimdBase, SimdFloat, add_scaled, combine, rows, splat,
};
use mirate_numerics::{Column, second_moments, vectorized};

use super::summary::GREY_CANDIDATES;

/// The limit on a ratio. A far edge beside a flat patch could be thousands of contrasts away.
const MAX_RATIO: f32 = 16.0;

/// On photographs, m leaves more than this share of the local fit's error.
const USUAL_ERROR_SHARE: f32 = 0.9;

/// If the target follows m by less than this, m is drawn towards the collection's mean.
const LEAST_SLOPE: f32 = 0.9;

/// The m, c and s of each patch.
pub(super) struct Anchor {
    pub mean: Column,
    pub inverse_contrast: Column,
    pub log_contrast: Column,
    pub scale: Column,
    pub inverse_scale: Column,
    pub log_scale: Column,
    pub floor: Column,
}

impl Anchor {
    pub const ZERO: Self = Self {
        mean: Column::ZERO,
        inverse_contrast: Column::ZERO,
        log_contrast: Column::ZERO,
        scale: Column::ZERO,
        inverse_scale: Column::ZERO,
        log_scale: Column::ZERO,
        floor: Column::ZERO,
    };

    #[inline(always)]
    fn allow_for_missing_planes<S: Simd>(
        &mut self,
        simd: S,
        surroundings: &Surroundings,
        stencil: &Stencil,
        shares: &mut Column,
    ) {
        let planes = Surroundings::copied_planes(stencil).len();
        for candidate in &surroundings.candidates[GREY_CANDIDATES..][..planes] {
            for row in rows(simd) {
                let is_missing = candidate.load(simd, row).simd_eq(NO_LEVEL);
                let mean = is_missing.select(
                    surroundings.predictions[0].load(simd, row),
                    self.mean.load(simd, row),
                );
                self.mean.store(simd, row, mean);
                shares.store(
                    simd,
                    row,
                    is_missing.select(splat(simd, 1.0), shares.load(simd, row)),
                );
            }
        }
    }

    /// Sets all but the floor. `nearest` are the neighbours that set the contrast.
    #[inline(always)]
    pub fn set<S: Simd>(
        &mut self,
        simd: S,
        predictor: &[f32],
        nearest: &[usize],
        error_share: f32,
        block: &Block,
    ) {
        let u = block.neighbours();
        self.mean = predict(simd, predictor, block);
        let mut shares = Column::filled(error_share);
        if let Some(surroundings) = &block.surroundings {
            self.allow_for_missing_planes(simd, surroundings, &block.stencil, &mut shares);
        }
        let one = splat(simd, 1.0);
        for row in rows(simd) {
            let floor = self.floor.load(simd, row);
            let mut energy = splat(simd, 0.0);
            for &index in nearest {
                let residual = u[index].load(simd, row) - self.mean.load(simd, row);
                energy = residual.mul_add(residual, energy);
            }
            let contrast = energy
                .mul_add((nearest.len() as f32).recip(), floor * floor)
                .sqrt();
            let share = shares.load(simd, row);
            let scale = match &block.surroundings {
                Some(surroundings) => floor
                    .mul_add(floor, share * share * error_energy(simd, surroundings, row))
                    .sqrt(),
                None => contrast,
            };
            self.inverse_contrast.store(simd, row, one / contrast);
            self.log_contrast.store(simd, row, simd::ln(simd, contrast));
            self.scale.store(simd, row, scale);
            self.inverse_scale.store(simd, row, one / scale);
            self.log_scale.store(simd, row, simd::ln(simd, scale));
        }
    }
}

#[inline(always)]
fn error_energy<S: Simd>(simd: S, surroundings: &Surroundings, row: usize) -> S::f32s {
    let mut sum = splat(simd, 0.0);
    for error in &surroundings.errors {
        sum = error.load(simd, row).mul_add(error.load(simd, row), sum);
    }
    let spread = surroundings.spreads[0].load(simd, row);
    sum.mul_add((surroundings.errors.len() as f32).recip(), spread * spread) * 0.5
}

/// Writes (`value` − `origin`) · `factor`, within limits.
#[inline(always)]
pub(super) fn write_ratio<S: Simd>(
    simd: S,
    value: &Column,
    origin: &Column,
    factor: &Column,
    ratio: &mut Column,
) {
    for row in rows(simd) {
        let unlimited = (value.load(simd, row) - origin.load(simd, row)) * factor.load(simd, row);
        ratio.store(simd, row, unlimited.max(-MAX_RATIO).min(MAX_RATIO));
    }
}

#[inline(always)]
fn predict<S: Simd>(simd: S, predictor: &[f32], block: &Block) -> Column {
    let u = block.neighbours();
    let mut mean = combine(simd, predictor, u);
    for (&weight, prediction) in predictor[u.len()..].iter().zip(predictions(block)) {
        add_scaled(simd, &mut mean, weight, prediction);
    }
    mean
}

/// The share of the local fit's error that m leaves, where that is clearly less than all of it. So it
/// is in very smooth data, and in films that move farther than the local fit looks.
pub(super) fn fit_error_share(blocks: &[Block], predictor: &[f32]) -> f32 {
    let total_error = |prediction: &Column, block: &Block| -> f32 {
        prediction
            .iter()
            .zip(block.target().iter())
            .map(|(predicted, target)| (predicted - target).abs())
            .sum()
    };
    let mut of_mean = 0.0;
    let mut of_local_fit = 0.0;
    for block in blocks {
        of_mean += total_error(&vectorized!(simd => predict(simd, predictor, block)), block);
        of_local_fit += predictions(block)
            .first()
            .map_or(0.0, |local| total_error(local, block));
    }
    (of_mean / of_local_fit / USUAL_ERROR_SHARE).min(1.0)
}

fn predictions(block: &Block) -> &[Column] {
    block
        .surroundings
        .as_ref()
        .map_or(&[], |surroundings| &surroundings.predictions)
}

/// The least-squares weights a, by regression on differences from a pivot in each plane. That of the
/// target's channel is the neighbour `own_pivot`.
pub(super) fn fit_predictor(blocks: &[Block], own_pivot: usize) -> Vec<f32> {
    let stencil = &blocks[0].stencil;
    let pivot_of = |offset: &Offset| match offset.plane {
        PlaneOffset { channels: 0, .. } => own_pivot,
        plane => stencil
            .position(plane.at((0, 0)))
            .expect("a window has its centre"),
    };
    let mut pivots: Vec<usize> = stencil.neighbours().iter().map(pivot_of).collect();
    pivots.extend(predictions(&blocks[0]).iter().map(|_| own_pivot));
    let free: Vec<usize> = (0..pivots.len())
        .filter(|&number| pivots[number] != number)
        .collect();

    let mut differences = Vec::new();
    for block in blocks {
        let variables: Vec<&Column> = block
            .neighbours()
            .iter()
            .chain(predictions(block))
            .collect();
        let pairs = free
            .iter()
            .map(|&number| (variables[number], pivots[number]));
        let mut columns = Vec::new();
        for (variable, pivot) in pairs.chain([(block.target(), own_pivot)]) {
            vectorized!(simd => add_scaled(simd, columns.push_mut(*variable), -1.0, variables[pivot]));
        }
        differences.push(columns);
    }
    let factor = second_moments(&differences).ridged_cholesky(1e-7);
    let mut weights = vec![0.0; pivots.len()];
    weights[own_pivot] = 1.0;
    for (&number, weight) in free.iter().zip(factor.lower_inverse().last_regression()) {
        weights[number] = weight;
        weights[pivots[number]] -= weight;
    }
    let predictor = weights.into_iter().map(|weight| weight as f32).collect();
    shrunk(predictor, blocks)
}

/// Where pixels are nearly independent, weights that sum to 1 add the noise of the neighbours. They
/// are then scaled by the regression of the target on m.
fn shrunk(predictor: Vec<f32>, blocks: &[Block]) -> Vec<f32> {
    let with_target = |block: &Block| {
        vec![
            vectorized!(simd => predict(simd, &predictor, block)),
            *block.target(),
        ]
    };
    let moments = second_moments(&Vec::from_iter(blocks.iter().map(with_target)));
    let slope = (moments[(1, 0)] / moments[(0, 0)]) as f32;
    let factor = if slope < LEAST_SLOPE {
        slope.max(0.0)
    } else {
        1.0
    };
    predictor.iter().map(|weight| factor * weight).collect()
}
