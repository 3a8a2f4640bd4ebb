//! The sweep in plain double-precision code, one sample at a time.

use std::f64::consts::{LN_2, TAU};

use mirate_numerics::{Matrix, dot, log_sum_exp};

use crate::ConditionalGsm;
use crate::conditional_gsm::sweep::{Need, ScaleMeans, Statistics, Sweep};

pub struct Plain(pub Vec<Vec<f64>>);

impl Sweep for Plain {
    fn sweep(&self, model: &ConditionalGsm, need: Need) -> Statistics {
        let d = model.predictor.len();
        let mut means = Statistics {
            value: 0.0,
            scales: vec![ScaleMeans::default(); model.scales.count()],
            residual: vec![0.0; d + 1],
            excess: Matrix::zeros(d, d),
            weighted: Matrix::zeros(d + 1, d + 1),
        };
        let weighting = match need {
            Need::Bounds(variances) => variances,
            _ => &model.scales.variances,
        };
        let share = 1.0 / self.0.len() as f64;
        for x in &self.0 {
            add_sample(&mut means, share, x, model, weighting);
        }
        means
    }
}

fn add_sample(
    means: &mut Statistics,
    share: f64,
    x: &[f64],
    model: &ConditionalGsm,
    weighting: &[f64],
) {
    let d = model.predictor.len();
    let scales = &model.scales;
    let whitened = model.whitener.transposed().transposed_times(&x[..d]);
    let q = dot(&whitened, &whitened);
    let e = x[d] - dot(&model.predictor, &x[..d]);

    let mut priors = Vec::new();
    let mut joints = Vec::new();
    for (weight, s) in scales.weights.iter().zip(&scales.variances) {
        let prior = weight.ln() - 0.5 * d as f64 * s.ln() - q / (2.0 * s);
        let variance = s * model.variance;
        priors.push(prior);
        joints.push(prior - 0.5 * (TAU * variance).ln() - e * e / (2.0 * variance));
    }
    let prior_total = log_sum_exp(&priors);
    let joint_total = log_sum_exp(&joints);
    means.value += share * (joint_total - prior_total);

    let mut alpha = 0.0;
    let mut beta = 0.0;
    for (k, sums) in means.scales.iter_mut().enumerate() {
        let r = (priors[k] - prior_total).exp();
        let t = (joints[k] - joint_total).exp();
        let z = q / scales.variances[k];
        let g = reverse_jensen(priors[k] - prior_total - LN_2);
        alpha += t / weighting[k];
        beta += r / weighting[k];
        sums.t += share * t;
        sums.r += share * r;
        sums.distance += share * (t * (q + e * e / model.variance) - r * q);
        sums.w += share * (2.0 * g * ((z - 1.0).powi(2) + d as f64 - 1.0) + r * (z - 1.0).max(0.0));
        sums.v += share * (4.0 * g + r) * (1.0 / scales.weights[k] - 1.0);
    }
    for i in 0..=d {
        means.residual[i] += share * alpha * e * if i < d { x[i] } else { e };
        for j in 0..=d {
            means.weighted[(i, j)] += share * alpha * x[i] * x[j];
            if i < d && j < d {
                means.excess[(i, j)] += share * (alpha - beta) * x[i] * x[j];
            }
        }
    }
}

/// Jebara's G, from ln g.
pub fn reverse_jensen(log_g: f64) -> f64 {
    let g = log_g.exp();
    let log_6 = 6f64.ln();
    if g >= 1.0 / 6.0 {
        g + 1.0 / (4.0 * log_6) + 25.0 / (36.0 * log_6 * log_6) - 1.0 / 6.0
    } else {
        (g - 1.0).powi(2) / log_g.powi(2) - 1.0 / (4.0 * log_g)
    }
}
