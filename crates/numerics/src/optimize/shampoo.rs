//! Shampoo: each matrix of weights steps along its whitened gradient.
//!
//! With L and R the [`Factor`]s of the second moments of a gradient G:
//!
//! ```text
//! U = L^(−½) G R^(−½),    W ← W + rate · running mean of U / rms(U)
//! ```
//!
//! Adam whitens each weight on its own, and so crawls where inputs or units are correlated.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::{Factor, Optimiser, norm};
use crate::dense::{Write, product};
use crate::vectorized;

/// The factors take in each of the first gradients, and then one in every few.
const CLOSELY_SAMPLED_STEPS: usize = 64;
const SAMPLING_PERIOD: usize = 4;

/// A refresh takes eigendecompositions, so the wait for the next grows with the steps, up to a limit.
const FIRST_REFRESH: usize = 12;
const LONGEST_WAIT: usize = 256;

/// The share of the latest step in the running mean of U².
const ENERGY_SHARE: f32 = 0.05;

/// No step is longer than this many typical ones.
const MAX_STRIDE: f32 = 2.0;

/// Keeps a gradient of zero from dividing, and its running mean from becoming subnormal.
const FLOOR: f32 = 1e-16;

/// The optimiser of some column-major matrices, which follow each other among the parameters.
#[derive(Clone, Debug)]
pub struct Shampoo {
    matrices: Vec<MatrixState>,
    momentum: f32,
    steps: usize,
    next_refresh: usize,
    matrices_per_task: usize,
}

#[derive(Clone, Debug)]
struct MatrixState {
    /// L and R.
    factors: [Factor; 2],
    /// Its own multiple of the rate.
    pace: f32,
    mean: Vec<f32>,
    energy: f32,
    half_whitened: Vec<f32>,
    whitened: Vec<f32>,
}

impl Shampoo {
    /// Takes the factors of each matrix, and its own multiple of the rate.
    pub fn new(matrices: impl IntoIterator<Item = ([Factor; 2], f32)>, momentum: f32) -> Self {
        let states = matrices
            .into_iter()
            .map(|(factors, pace)| MatrixState::new(factors, pace));
        Self {
            matrices: states.collect(),
            momentum,
            steps: 0,
            next_refresh: FIRST_REFRESH,
            matrices_per_task: usize::MAX,
        }
    }

    /// Shares the matrices out among threads, for a caller whose other threads wait for the step.
    pub fn in_parallel(self) -> Self {
        Self {
            matrices_per_task: 1,
            ..self
        }
    }

    /// The factors of each matrix, for another optimiser to start from.
    pub fn into_factors(mut self) -> Vec<[Factor; 2]> {
        self.matrices.iter_mut().for_each(MatrixState::refresh);
        self.matrices
            .into_iter()
            .map(|matrix| matrix.factors)
            .collect()
    }
}

impl Optimiser for Shampoo {
    fn step(&mut self, mut parameters: &mut [f32], mut gradient: &[f32], scale: f32, rate: f32) {
        self.steps += 1;
        let takes_sample =
            self.steps < CLOSELY_SAMPLED_STEPS || self.steps.is_multiple_of(SAMPLING_PERIOD);
        let refreshes = self.steps == self.next_refresh;
        if refreshes {
            self.next_refresh += self.steps.min(LONGEST_WAIT);
        }
        let energy_share = ENERGY_SHARE.max((self.steps as f32).recip());

        let mut tasks = Vec::new();
        for matrix in &mut self.matrices {
            let entries = ..matrix.mean.len();
            let weights = parameters
                .split_off_mut(entries)
                .expect("the matrices are the parameters");
            let gradient = gradient
                .split_off(entries)
                .expect("each weight has a gradient");
            tasks.push((matrix, weights, gradient));
        }
        let tasks = tasks.into_par_iter().with_min_len(self.matrices_per_task);
        tasks.for_each(|(matrix, weights, gradient)| {
            matrix.whiten(gradient, takes_sample);
            let length = matrix.typical_length(scale, energy_share);
            vectorized!(_simd => matrix.advance(weights, scale / length, self.momentum, rate));
            if refreshes {
                matrix.refresh();
            }
        });
    }
}

impl MatrixState {
    fn new(factors: [Factor; 2], pace: f32) -> Self {
        let zeros = vec![0.0; factors[0].size() * factors[1].size()];
        Self {
            factors,
            pace,
            mean: zeros.clone(),
            energy: 0.0,
            half_whitened: zeros.clone(),
            whitened: zeros,
        }
    }

    fn whiten(&mut self, gradient: &[f32], takes_sample: bool) {
        let [left, right] = &mut self.factors;
        let rows = left.size();
        let columns = right.size();
        let gradient = MatRef::from_column_major_slice(gradient, rows, columns);
        let mut half = MatMut::from_column_major_slice_mut(&mut self.half_whitened, rows, columns);
        let mut whitened = MatMut::from_column_major_slice_mut(&mut self.whitened, rows, columns);
        product(half.as_mut(), Write::Replace, left.multiplier(), gradient);
        if takes_sample {
            product(
                whitened.as_mut(),
                Write::Replace,
                gradient,
                right.multiplier(),
            );
            left.add(whitened.as_ref());
            right.add(half.as_ref().transpose());
        }
        product(whitened, Write::Replace, half.as_ref(), right.multiplier());
    }

    /// The running root mean square of `scale` · U.
    fn typical_length(&mut self, scale: f32, share: f32) -> f32 {
        let energy = (scale * norm(&self.whitened)).powi(2) / self.whitened.len() as f32;
        self.energy += share * (energy + FLOOR - self.energy);
        self.energy.max(energy / MAX_STRIDE.powi(2)).sqrt()
    }

    #[inline(always)]
    fn advance(&mut self, weights: &mut [f32], scale: f32, momentum: f32, rate: f32) {
        let rate = rate * self.pace;
        let entries = self.mean.iter_mut().zip(&self.whitened);
        for (weight, (mean, whitened)) in weights.iter_mut().zip(entries) {
            *mean += (1.0 - momentum) * (whitened * scale + FLOOR - *mean);
            *weight += rate * *mean;
        }
    }

    fn refresh(&mut self) {
        self.factors.iter_mut().for_each(Factor::refresh);
    }
}
