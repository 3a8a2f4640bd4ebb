//! The model as a vector θ = (lower triangle of W, b, ln γ, ln s, η) with λ = softmax η, and the
//! gradient by θ:
//!
//! ```text
//! ∂/∂W = −W (α − β) uuᵀ           ∂/∂b = α e u/γ         ∂/∂ln γ = ½ (α e²/γ − 1)
//! ∂/∂ln s_k = ½ ( (t_k Q − r_k q)/s_k − n t_k + d r_k )   ∂/∂η_k = t_k − r_k
//! ```

use mirate_numerics::optimize::{Evaluation, difference};
use mirate_numerics::{Matrix, softmax};

use super::ConditionalGsm;
use super::sweep::{Need, Statistics, Sweep};
use crate::Scales;

#[derive(Clone, Copy, Debug)]
pub(super) struct Coordinates {
    neighbours: usize,
    /// Whether the EM step is wanted. W's diagonal is then logged, so that the step is well defined.
    for_em: bool,
    /// The change in an entry of W for a step of 1 in its coordinate.
    whitener_unit: f64,
    /// The same for η.
    logit_unit: f64,
}

impl Coordinates {
    /// For QN2, whose EM step already suits each parameter.
    pub fn for_em(neighbours: usize) -> Self {
        Self {
            neighbours,
            for_em: true,
            whitener_unit: 1.0,
            logit_unit: 1.0,
        }
    }

    /// For L-BFGS, which reaches a singular W sooner with a free diagonal.
    ///
    /// The units are a diagonal preconditioner. Since q sums d terms, the likelihood is far flatter
    /// along W and η than along b. Without units, a large stencil takes several times as many steps,
    /// and each step amplifies the rounding errors of those before. The factors are empirical.
    pub fn preconditioned(neighbours: usize) -> Self {
        let root = (neighbours as f64).sqrt();
        Self {
            neighbours,
            for_em: false,
            whitener_unit: 0.7 * root,
            logit_unit: 2.0 * root,
        }
    }

    /// The likelihood and its gradient at `position`, and the EM step if that is wanted.
    pub fn evaluate(self, data: &dyn Sweep, position: &[f64]) -> Evaluation {
        let model = self.unpack(position);
        let need = match self.for_em {
            true => Need::Bounds(&model.scales.variances),
            false => Need::Gradient,
        };
        let statistics = data.sweep(&model, need);
        let gradient = self.gradient(&model, &statistics);
        let em_step = match self.for_em {
            true => self.em_step(&model, &statistics),
            false => Vec::new(),
        };
        let is_finite = gradient.iter().chain(&em_step).all(|x| x.is_finite());
        let value = if is_finite {
            statistics.value
        } else {
            f64::NAN
        };
        Evaluation {
            value,
            gradient,
            em_step,
        }
    }

    pub fn pack(self, model: &ConditionalGsm) -> Vec<f64> {
        let mut position = Vec::new();
        for entry in self.triangle() {
            position.push(match self.is_logged(entry) {
                true => model.whitener[entry].ln(),
                false => model.whitener[entry] / self.whitener_unit,
            });
        }
        position.extend(&model.predictor);
        position.push(model.variance.ln());
        position.extend(model.scales.variances.iter().map(|variance| variance.ln()));
        let log_weights = model.scales.weights.iter().map(|weight| weight.ln());
        let mean = log_weights.clone().sum::<f64>() / model.scales.count() as f64;
        position.extend(log_weights.map(|log_weight| (log_weight - mean) / self.logit_unit));
        position
    }

    pub fn unpack(self, position: &[f64]) -> ConditionalGsm {
        let d = self.neighbours;
        let (triangle, rest) = position.split_at(d * (d + 1) / 2);
        let (predictor, rest) = rest.split_at(d);
        let (log_variance, rest) = rest.split_at(1);
        let (log_variances, logits) = rest.split_at(rest.len() / 2);

        let mut whitener = Matrix::zeros(d, d);
        for (entry, &value) in self.triangle().zip(triangle) {
            whitener[entry] = match self.is_logged(entry) {
                true => value.exp(),
                false => value * self.whitener_unit,
            };
        }
        let logits: Vec<f64> = logits.iter().map(|logit| logit * self.logit_unit).collect();
        ConditionalGsm {
            whitener,
            predictor: predictor.to_vec(),
            variance: log_variance[0].exp(),
            scales: Scales {
                variances: log_variances.iter().map(|value| value.exp()).collect(),
                weights: softmax(&logits),
            },
        }
    }

    fn gradient(self, model: &ConditionalGsm, statistics: &Statistics) -> Vec<f64> {
        let d = self.neighbours;
        let mut gradient = Vec::new();
        let descent = model.whitener.times(&statistics.excess);
        for entry in self.triangle() {
            let unit = match self.is_logged(entry) {
                true => model.whitener[entry],
                false => self.whitener_unit,
            };
            gradient.push(-descent[entry] * unit);
        }
        for mean in &statistics.residual[..d] {
            gradient.push(mean / model.variance);
        }
        gradient.push(0.5 * (statistics.residual[d] / model.variance - 1.0));
        for (means, variance) in statistics.scales.iter().zip(&model.scales.variances) {
            let distance = means.distance / variance;
            gradient.push(0.5 * (distance - (d + 1) as f64 * means.t + d as f64 * means.r));
        }
        for means in &statistics.scales {
            gradient.push((means.t - means.r) * self.logit_unit);
        }
        gradient
    }

    /// Zero where the samples allow no step.
    fn em_step(self, model: &ConditionalGsm, statistics: &Statistics) -> Vec<f64> {
        let next = model.simultaneous_step(statistics);
        let next = next.as_ref().unwrap_or(model);
        difference(&self.pack(next), &self.pack(model))
    }

    /// The row and column of each entry in W's lower triangle.
    fn triangle(self) -> impl Iterator<Item = (usize, usize)> {
        let d = self.neighbours;
        (0..d).flat_map(move |column| (column..d).map(move |row| (row, column)))
    }

    fn is_logged(self, (row, column): (usize, usize)) -> bool {
        self.for_em && row == column
    }
}
