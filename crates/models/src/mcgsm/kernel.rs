//! The MCGSM's prediction for one block.
//!
//! With E_c = Σ_j β_cj² (b_jᵀu)² the gate's energy, g is a line: g_cs = η_cs − ½ exp(α_cs) E_c.

use mirate_core::{Block, Mixture};
use mirate_numerics::dense::{self, Write};
use mirate_numerics::simd::{Simd, add_scaled, combine, rows};
use mirate_numerics::{Column, Triangular};

use super::McgsmShape;
use super::parts::Parts;
use crate::ConditionalGsm;
use crate::scales::{Line, Logits};

/// The buffers for one block. The backward pass overwrites `filtered`, `squares` and `energies`
/// with the gradients by them.
pub(super) struct Kernel {
    pub shape: McgsmShape,
    /// The linear prediction that y is the residual of, and the deviation that standardises it.
    pub predictor: Vec<f32>,
    pub deviation: f32,
    whitener: Triangular,
    pub whitened: Vec<Column>,
    /// b_jᵀu, then a_cᵀu.
    pub filtered: Vec<Column>,
    /// (b_jᵀu)².
    pub squares: Vec<Column>,
    pub squared_beta: Vec<f32>,
    pub energies: Vec<Column>,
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

    /// Writes the logits and the means of `mixture`.
    #[inline(always)]
    pub fn predict<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        block: &Block,
        mixture: &mut Mixture,
    ) {
        self.gates(simd, parts, block.neighbours(), &mut mixture.logits);
        let linear = combine(simd, &self.predictor, block.neighbours());
        let offsets = &self.filtered[self.shape.features..];
        for (means, offset) in mixture.means.chunks_mut(self.shape.scales).zip(offsets) {
            let mut mean = linear;
            add_scaled(simd, &mut mean, self.deviation, offset);
            means.fill(mean);
        }
    }

    /// Fills the buffers, and writes g for each component and scale.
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
                let response = response.load(simd, row);
                square.store(simd, row, response * response);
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
            let lines = self.gate_lines(parts, component);
            lines.fill(simd, &self.energies[component], gates);
        }
    }

    /// g as a line in E, for each scale of one component.
    pub fn gate_lines(&self, parts: &Parts<&[f32]>, component: usize) -> Logits {
        let first = component * self.shape.scales;
        let lines = (first..first + self.shape.scales).map(|k| Line {
            intercept: parts.bias[k] + self.eta_per_alpha() * parts.alpha[k],
            slope: -0.5 * parts.alpha[k].exp(),
        });
        Logits(lines.collect())
    }

    /// The d/4 in [`Parts::bias`].
    pub fn eta_per_alpha(&self) -> f32 {
        0.25 * self.predictor.len() as f32
    }
}
