//! The model as a vector θ = (lower triangle of W, b, ln γ, ln s, η) with λ = softmax η, and the
//! gradient by θ:
//!
//! ```text
//! ∂/∂W = −W (α − β) uuᵀ           ∂/∂b = α e u/γ         ∂/∂ln γ = ½ (α e²/γ − 1)
//! ∂/∂ln s_k = ½ ( (t_k Q − r_k q)/s_k − n t_k + d r_k )   ∂/∂η_k = t_k − r_k
//! ```

use mirate_numerics::optimize::Evaluation;
use mirate_numerics::{Matrix, softmax};

use super::ConditionalGsm;
use super::sweep::{Need, Statistics, Sweep};
use crate::Scales;

#[derive(Clone, Copy, Debug)]
pub(super) struct Coordinates {
    pub neighbours: usize,
    /// QN2 needs the EM step, and the logarithm of W's diagonal so that the step is well defined.
    /// L-BFGS needs neither, and reaches a singular W sooner with a free diagonal.
    pub for_em: bool,
}

impl Coordinates {
    /// The likelihood and its gradient at `position`, and the EM step if that is wanted.
    pub fn evaluate(self, data: &dyn Sweep, position: &[f64]) -> Evaluation {
        let model = self.unpack(position);
        let statistics = data.sweep(
            &model,
            if self.for_em {
                Need::Bounds(&model.scales.variances)
            } else {
                Need::Gradient
            },
        );
        let mut evaluation = Evaluation {
            value: statistics.value,
            gradient: self.gradient(&model, &statistics),
            em_step: vec![],
        };
        if self.for_em {
            let next = model
                .simultaneous_step(&statistics)
                .unwrap_or_else(|| model.clone());
            evaluation.em_step = self
                .pack(&next)
                .iter()
                .zip(self.pack(&model))
                .map(|(new, old)| new - old)
                .collect();
        }
        if !evaluation
            .gradient
            .iter()
            .chain(&evaluation.em_step)
            .all(|value| value.is_finite())
        {
            evaluation.value = f64::NAN;
        }
        evaluation
    }

    pub fn pack(self, model: &ConditionalGsm) -> Vec<f64> {
        let entry = |at| {
            if self.is_logged(at) {
                model.whitener[at].ln()
            } else {
                model.whitener[at]
            }
        };
        let log_weights = model.scales.weights.iter().map(|weight| weight.ln());
        let mean = log_weights.clone().sum::<f64>() / model.scales.count() as f64;
        (self
            .triangle()
            .map(entry)
            .chain(model.predictor.iter().copied()))
        .chain(
            [&model.variance]
                .into_iter()
                .chain(&model.scales.variances)
                .map(|variance| variance.ln()),
        )
        .chain(log_weights.map(|log_weight| log_weight - mean))
        .collect()
    }

    pub fn unpack(self, position: &[f64]) -> ConditionalGsm {
        let d = self.neighbours;
        let mut whitener = Matrix::zeros(d, d);
        for (at, &value) in self.triangle().zip(position) {
            whitener[at] = if self.is_logged(at) {
                value.exp()
            } else {
                value
            };
        }
        let (predictor, rest) = position[d * (d + 1) / 2..].split_at(d);
        let (log_variances, logits) = rest[1..].split_at(rest.len() / 2);
        let scales = Scales {
            variances: log_variances.iter().map(|value| value.exp()).collect(),
            weights: softmax(logits),
        };
        ConditionalGsm {
            whitener,
            predictor: predictor.to_vec(),
            variance: rest[0].exp(),
            scales,
        }
    }

    fn gradient(self, model: &ConditionalGsm, statistics: &Statistics) -> Vec<f64> {
        let (d, pull) = (self.neighbours, model.whitener.times(&statistics.excess));
        let by_entry = |at| {
            -pull[at]
                * if self.is_logged(at) {
                    model.whitener[at]
                } else {
                    1.0
                }
        };
        let by_variances =
            statistics
                .scales
                .iter()
                .zip(&model.scales.variances)
                .map(|(means, variance)| {
                    0.5 * (means.distance / variance - (d + 1) as f64 * means.t
                        + d as f64 * means.r)
                });
        (self.triangle().map(by_entry).chain(
            statistics.residual[..d]
                .iter()
                .map(|mean| mean / model.variance),
        ))
        .chain([0.5 * (statistics.residual[d] / model.variance - 1.0)])
        .chain(by_variances)
        .chain(statistics.scales.iter().map(|means| means.t - means.r))
        .collect()
    }

    fn triangle(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.neighbours)
            .flat_map(move |column| (column..self.neighbours).map(move |row| (row, column)))
    }

    fn is_logged(self, (row, column): (usize, usize)) -> bool {
        self.for_em && row == column
    }
}
