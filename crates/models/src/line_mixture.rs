//! A mixture of Gaussians in one dimension.

use std::f64::consts::TAU;

use mirate_numerics::softmax;

const COMPONENTS: usize = 8;
const ITERATIONS: usize = 60;

#[derive(Clone, Debug)]
pub(crate) struct LineMixture {
    /// The log weight, mean and log deviation of each component.
    pub components: Vec<[f64; 3]>,
}

impl LineMixture {
    /// EM, from means at equally spaced quantiles.
    pub fn fit(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let (count, range) = (
            values.len(),
            (values[values.len() - 1] - values[0]).max(1e-6),
        );
        let start = |k: usize| {
            [
                -(COMPONENTS as f64).ln(),
                values[(2 * k + 1) * count / (2 * COMPONENTS)],
                (range / 8.0).ln(),
            ]
        };
        let mut mixture = Self {
            components: (0..COMPONENTS).map(start).collect(),
        };
        for _ in 0..ITERATIONS {
            let mut moments = [[1e-12, 0.0, 0.0]; COMPONENTS];
            for &value in &values {
                for (sums, posterior) in moments.iter_mut().zip(softmax(&mixture.terms(value))) {
                    *sums = [
                        sums[0] + posterior,
                        sums[1] + posterior * value,
                        sums[2] + posterior * value * value,
                    ];
                }
            }
            let update = |[weight, sum, squares]: [f64; 3]| {
                let variance =
                    (squares / weight - (sum / weight).powi(2)).max((1e-3 * range).powi(2));
                [
                    (weight / count as f64).ln(),
                    sum / weight,
                    0.5 * variance.ln(),
                ]
            };
            mixture.components = moments.map(update).to_vec();
        }
        mixture
    }

    /// The log of each component's weighted density.
    pub fn terms(&self, value: f64) -> Vec<f64> {
        let term = |&[log_weight, mean, log_deviation]: &[f64; 3]| {
            log_weight
                - log_deviation
                - 0.5 * (TAU.ln() + ((value - mean) * (-log_deviation).exp()).powi(2))
        };
        self.components.iter().map(term).collect()
    }
}
