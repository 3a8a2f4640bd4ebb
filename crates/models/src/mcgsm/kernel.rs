//! The MCGSM's score and gradient on one block.
//!
//! With E_c the gate's energy and D_c = E_c + exp(λ_c)(y − a_cᵀu)², both g and g + e are lines:
//!
//! ```text
//! g_cs = η_cs − ½ exp(α_cs) E_c,    g_cs + e_cs = η_cs + ½ (α_cs + λ_c − ln 2π) − ½ exp(α_cs) D_c
//! ```

use std::f32::consts::TAU;

use mirate_core::Block;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, combine, rows, softmax_rows, splat};
use mirate_numerics::{Column, ROWS, Triangular};

use super::McgsmShape;
use crate::ConditionalGsm;
use crate::scales::Logits;

/// The parameter vector, or its gradient, in parts.
pub(super) struct Parts<T> {
    /// The features b, then the predictors a, a column each.
    pub filters: T,
    pub beta: T,
    pub alpha: T,
    /// η − (d/4)α, which is learnt in place of η because a GSM's η grows with its α.
    pub bias: T,
    pub lambda: T,
}

impl McgsmShape {
    pub(super) fn lengths(self, neighbours: usize) -> [usize; 5] {
        let Self {
            components,
            scales,
            features,
        } = self;
        let experts = components * scales;
        [
            neighbours * (features + components),
            features * components,
            experts,
            experts,
            components,
        ]
    }

    pub(super) fn split(self, neighbours: usize, mut vector: &[f32]) -> Parts<&[f32]> {
        Parts::from(
            self.lengths(neighbours)
                .map(|length| vector.split_off(..length).unwrap_or_default()),
        )
    }

    pub(super) fn split_mut(self, neighbours: usize, mut vector: &mut [f32]) -> Parts<&mut [f32]> {
        Parts::from(
            self.lengths(neighbours)
                .map(|length| vector.split_off_mut(..length).unwrap_or_default()),
        )
    }
}

impl<T> From<[T; 5]> for Parts<T> {
    fn from([filters, beta, alpha, bias, lambda]: [T; 5]) -> Self {
        Self {
            filters,
            beta,
            alpha,
            bias,
            lambda,
        }
    }
}

/// The buffers for one block. On the way back, `filtered`, `squares` and `energies` hold slopes.
pub(super) struct Kernel {
    pub shape: McgsmShape,
    pub predictor: Vec<f32>,
    pub deviation: f32,
    whitener: Triangular,
    whitened: Vec<Column>,
    /// b_jᵀu, then a_cᵀu.
    filtered: Vec<Column>,
    squares: Vec<Column>,
    squared_beta: Vec<f32>,
    energies: Vec<Column>,
}

impl Kernel {
    pub fn new(base: &ConditionalGsm, shape: McgsmShape) -> Self {
        Self {
            shape,
            predictor: base.predictor_f32(),
            deviation: base.variance.sqrt() as f32,
            whitener: Triangular::new(&base.whitener),
            whitened: Column::zeros(base.predictor.len()),
            filtered: Column::zeros(shape.features + shape.components),
            squares: Column::zeros(shape.features),
            squared_beta: Vec::new(),
            energies: Column::zeros(shape.components),
        }
    }

    /// a_cᵀu for each component, after [`Self::gates`].
    pub fn means(&self) -> &[Column] {
        &self.filtered[self.shape.features..]
    }

    /// Writes g for each component and scale.
    #[inline(always)]
    pub fn gates<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        neighbours: &[Column],
        gates: &mut [Column],
    ) {
        self.whitened.copy_from_slice(neighbours);
        self.whitener.apply(&mut self.whitened);
        dense::forward(
            &mut self.filtered,
            Write::Replace,
            &self.whitened,
            parts.filters,
        );
        for (square, response) in self.squares.iter_mut().zip(&self.filtered) {
            for row in rows(simd) {
                square.store(
                    simd,
                    row,
                    response.load(simd, row) * response.load(simd, row),
                );
            }
        }
        self.squared_beta = parts.beta.iter().map(|beta| beta * beta).collect();
        dense::forward(
            &mut self.energies,
            Write::Replace,
            &self.squares,
            &self.squared_beta,
        );
        for (component, gates) in gates.chunks_mut(self.shape.scales).enumerate() {
            self.lines(parts, component, false)
                .fill(simd, &self.energies[component], gates);
        }
    }

    /// Adds the gradient of a full block's summed log score, and returns that sum. `weights` is
    /// scratch space of two columns for each component and scale.
    #[inline(always)]
    pub fn add_gradient<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        block: &Block,
        weights: &mut [Column],
        slopes: Parts<&mut [f32]>,
    ) -> f64 {
        let McgsmShape {
            scales, features, ..
        } = self.shape;
        let (prior, posterior) = weights.split_at_mut(parts.alpha.len());
        self.gates(simd, parts, block.neighbours(), prior);
        let (linear, mut distances) = (
            combine(simd, &self.predictor, block.neighbours()),
            Column::ZERO,
        );
        for (component, logits) in posterior.chunks_mut(scales).enumerate() {
            // The means give way to the misses, in units of the component's own deviation.
            let (miss, sharpness) = (
                &mut self.filtered[features + component],
                (0.5 * parts.lambda[component]).exp(),
            );
            for row in rows(simd) {
                let y = (block.target().load(simd, row) - linear.load(simd, row))
                    * self.deviation.recip();
                let z = (y - miss.load(simd, row)) * sharpness;
                miss.store(simd, row, z);
                distances.store(
                    simd,
                    row,
                    z.mul_add(z, self.energies[component].load(simd, row)),
                );
            }
            self.lines(parts, component, true)
                .fill(simd, &distances, logits);
        }
        let [mut gate_total, mut total] = [Column::ZERO; 2];
        softmax_rows(simd, prior, &mut gate_total);
        softmax_rows(simd, posterior, &mut total);

        let mut slopes = slopes;
        for (component, (prior, posterior)) in prior
            .chunks(scales)
            .zip(posterior.chunks(scales))
            .enumerate()
        {
            self.back_through_scales(simd, parts, component, prior, posterior, &mut slopes);
        }
        self.back_through_filters(simd, parts, slopes);
        total.total(ROWS) - gate_total.total(ROWS) - ROWS as f64 * f64::from(self.deviation.ln())
    }

    /// Adds one component's slopes by α, η and λ, and leaves those by its energy and mean.
    #[inline(always)]
    fn back_through_scales<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        component: usize,
        prior: &[Column],
        posterior: &[Column],
        slopes: &mut Parts<&mut [f32]>,
    ) {
        let (energy, miss) = (
            &mut self.energies[component],
            &mut self.filtered[self.shape.features + component],
        );
        let [mut by_energy, mut precision_sum] = [Column::ZERO; 2];
        for (k, (r, t)) in (component * self.shape.scales..).zip(prior.iter().zip(posterior)) {
            let precision = parts.alpha[k].exp();
            let [mut shift, mut fit, mut contrast] = [splat(simd, 0.0); 3];
            for row in rows(simd) {
                let (t, z) = (t.load(simd, row), miss.load(simd, row));
                let change = t - r.load(simd, row);
                shift += change;
                fit = (z * z).mul_add(-precision, 1.0).mul_add(t, fit);
                contrast = change.mul_add(energy.load(simd, row), contrast);
                by_energy.store(
                    simd,
                    row,
                    change.mul_add(-0.5 * precision, by_energy.load(simd, row)),
                );
                precision_sum.store(
                    simd,
                    row,
                    t.mul_add(precision, precision_sum.load(simd, row)),
                );
            }
            let (shift, fit) = (shift.reduce_sum(), 0.5 * fit.reduce_sum());
            slopes.bias[k] += shift;
            slopes.alpha[k] += fit - 0.5 * precision * contrast.reduce_sum()
                + 0.25 * self.predictor.len() as f32 * shift;
            slopes.lambda[component] += fit;
        }
        *energy = by_energy;
        let sharpness = (0.5 * parts.lambda[component]).exp();
        for row in rows(simd) {
            miss.store(
                simd,
                row,
                miss.load(simd, row) * precision_sum.load(simd, row) * sharpness,
            );
        }
    }

    #[inline(always)]
    fn back_through_filters<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        slopes: Parts<&mut [f32]>,
    ) {
        let mut by_squared_beta = vec![0.0; parts.beta.len()];
        dense::add_outer(&mut by_squared_beta, &self.squares, &self.energies);
        for ((slope, beta), by_square) in
            slopes.beta.iter_mut().zip(parts.beta).zip(by_squared_beta)
        {
            *slope += 2.0 * beta * by_square;
        }
        dense::backward(
            &mut self.squares,
            Write::Replace,
            &self.energies,
            &self.squared_beta,
        );
        for (response, by_square) in self.filtered.iter_mut().zip(&self.squares) {
            for row in rows(simd) {
                response.store(
                    simd,
                    row,
                    response.load(simd, row) * by_square.load(simd, row) * 2.0,
                );
            }
        }
        dense::add_outer(slopes.filters, &self.whitened, &self.filtered);
    }

    /// The lines of one component's scales: g in E, or g + e in D.
    fn lines(&self, parts: &Parts<&[f32]>, component: usize, with_expert: bool) -> Logits {
        let line = |k: usize| {
            let alpha = parts.alpha[k];
            let expert = if with_expert {
                0.5 * (alpha + parts.lambda[component] - TAU.ln())
            } else {
                0.0
            };
            (
                parts.bias[k] + 0.25 * self.predictor.len() as f32 * alpha + expert,
                -0.5 * alpha.exp(),
            )
        };
        Logits(
            (component * self.shape.scales..)
                .take(self.shape.scales)
                .map(line)
                .collect(),
        )
    }
}
