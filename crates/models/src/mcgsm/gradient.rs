//! The MCGSM's score and gradient on one block.
//!
//! With the miss z_c = exp(λ_c/2)(y − a_cᵀu) and D_c = E_c + z_c², g + e is a line as g is:
//!
//! ```text
//! g_cs + e_cs = η_cs + ½ (α_cs + λ_c − ln 2π) − ½ exp(α_cs) D_c
//! ```
//!
//! The prior r is the softmax of g, and the posterior t that of g + e.

use std::f32::consts::TAU;

use mirate_core::Block;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, combine, rows, softmax_rows, splat};
use mirate_numerics::{Column, ROWS, vectorized};

use super::Mcgsm;
use super::kernel::Kernel;
use super::parts::Parts;

/// The buffers for the gradient of one block.
pub(super) struct Backward {
    kernel: Kernel,
    prior: Vec<Column>,
    posterior: Vec<Column>,
}

impl Backward {
    pub fn new(model: &Mcgsm) -> Self {
        let experts = model.shape.components * model.shape.scales;
        Self {
            kernel: Kernel::new(&model.base, model.shape),
            prior: Column::zeros(experts),
            posterior: Column::zeros(experts),
        }
    }

    /// Adds the gradient of a full block's summed log score, and returns that sum.
    pub fn add_gradient(&mut self, parameters: &[f32], block: &Block, gradient: &mut [f32]) -> f64 {
        let shape = self.kernel.shape;
        let parts = shape.split(block.neighbours().len(), parameters);
        let mut gradient = shape.split_mut(block.neighbours().len(), gradient);
        vectorized!(simd => {
            let score = self.score(simd, &parts, block);
            for component in 0..shape.components {
                self.back_through_scales(simd, &parts, component, &mut gradient);
            }
            self.back_through_filters(simd, &parts, &mut gradient);
            score
        })
    }

    /// The summed log score. Leaves r and t, and each z_c in the place of a_cᵀu.
    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, parts: &Parts<&[f32]>, block: &Block) -> f64 {
        let kernel = &mut self.kernel;
        let scales = kernel.shape.scales;
        kernel.gates(simd, parts, block.neighbours(), &mut self.prior);
        let linear = combine(simd, &kernel.predictor, block.neighbours());
        let precision = kernel.deviation.recip();
        let mut distances = Column::ZERO;
        for (component, logits) in self.posterior.chunks_mut(scales).enumerate() {
            let lambda = parts.lambda[component];
            let inverse_deviation = (0.5 * lambda).exp();
            let energy = &kernel.energies[component];
            let miss = &mut kernel.filtered[kernel.shape.features + component];
            for row in rows(simd) {
                let y = (block.target().load(simd, row) - linear.load(simd, row)) * precision;
                let z = (y - miss.load(simd, row)) * inverse_deviation;
                miss.store(simd, row, z);
                distances.store(simd, row, z.mul_add(z, energy.load(simd, row)));
            }
            let mut lines = kernel.gate_lines(parts, component);
            for (line, alpha) in lines.0.iter_mut().zip(&parts.alpha[component * scales..]) {
                line.intercept += 0.5 * (alpha + lambda - TAU.ln());
            }
            lines.fill(simd, &distances, logits);
        }
        let mut log_gates = Column::ZERO;
        let mut log_joint = Column::ZERO;
        softmax_rows(simd, &mut self.prior, &mut log_gates);
        softmax_rows(simd, &mut self.posterior, &mut log_joint);
        let log_jacobian = ROWS as f64 * f64::from(kernel.deviation.ln());
        log_joint.total(ROWS) - log_gates.total(ROWS) - log_jacobian
    }

    /// Adds one component's gradient by α, η and λ, and leaves those by its energy and its mean.
    #[inline(always)]
    fn back_through_scales<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        component: usize,
        gradient: &mut Parts<&mut [f32]>,
    ) {
        let shape = self.kernel.shape;
        let eta_per_alpha = self.kernel.eta_per_alpha();
        let energy = &mut self.kernel.energies[component];
        let miss = &mut self.kernel.filtered[shape.features + component];
        let mut by_energy = Column::ZERO;
        // Σ_s t exp(α).
        let mut mean_precision = Column::ZERO;
        for k in component * shape.scales..(component + 1) * shape.scales {
            let precision = parts.alpha[k].exp();
            let prior = &self.prior[k];
            let posterior = &self.posterior[k];
            let mut by_gate_sum = splat(simd, 0.0);
            let mut expert_sum = splat(simd, 0.0);
            let mut energy_sum = splat(simd, 0.0);
            for row in rows(simd) {
                let t = posterior.load(simd, row);
                let z = miss.load(simd, row);
                let by_gate = t - prior.load(simd, row);
                by_gate_sum += by_gate;
                expert_sum = (z * z).mul_add(-precision, 1.0).mul_add(t, expert_sum);
                energy_sum = by_gate.mul_add(energy.load(simd, row), energy_sum);
                let next = by_gate.mul_add(-0.5 * precision, by_energy.load(simd, row));
                by_energy.store(simd, row, next);
                let next = t.mul_add(precision, mean_precision.load(simd, row));
                mean_precision.store(simd, row, next);
            }
            // α acts through the expert, through the gate's slope, and through η.
            let by_eta = by_gate_sum.reduce_sum();
            let through_expert = 0.5 * expert_sum.reduce_sum();
            let through_slope = -0.5 * precision * energy_sum.reduce_sum();
            gradient.bias[k] += by_eta;
            gradient.alpha[k] += through_expert + through_slope + eta_per_alpha * by_eta;
            gradient.lambda[component] += through_expert;
        }
        *energy = by_energy;
        let inverse_deviation = (0.5 * parts.lambda[component]).exp();
        for row in rows(simd) {
            let by_miss = miss.load(simd, row) * mean_precision.load(simd, row);
            miss.store(simd, row, by_miss * inverse_deviation);
        }
    }

    /// Adds the gradient by β and by the filters.
    #[inline(always)]
    fn back_through_filters<S: Simd>(
        &mut self,
        simd: S,
        parts: &Parts<&[f32]>,
        gradient: &mut Parts<&mut [f32]>,
    ) {
        let kernel = &mut self.kernel;
        let mut by_squared_beta = vec![0.0; parts.beta.len()];
        dense::add_outer(&mut by_squared_beta, &kernel.squares, &kernel.energies);
        for (index, by_square) in by_squared_beta.into_iter().enumerate() {
            gradient.beta[index] += 2.0 * parts.beta[index] * by_square;
        }
        dense::backward(
            &mut kernel.squares,
            Write::Replace,
            &kernel.energies,
            &kernel.squared_beta,
        );
        for (response, by_square) in kernel.filtered.iter_mut().zip(&kernel.squares) {
            for row in rows(simd) {
                let by_response = response.load(simd, row) * by_square.load(simd, row) * 2.0;
                response.store(simd, row, by_response);
            }
        }
        dense::add_outer(gradient.filters, &kernel.whitened, &kernel.filtered);
    }
}
