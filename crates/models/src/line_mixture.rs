//! A mixture of Gaussians in one dimension.

use std::f64::consts::TAU;

use mirate_numerics::{log_sum_exp, softmax};

const COMPONENTS: usize = 8;
const ITERATIONS: usize = 60;

/// The least deviation of a component, as a share of the range of the values.
const MIN_DEVIATION: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(crate) struct LineMixture {
    pub components: Vec<Component>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Component {
    pub log_weight: f64,
    pub mean: f64,
    pub log_deviation: f64,
}

impl LineMixture {
    /// EM, from means at equally spaced quantiles.
    pub fn fit(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let count = values.len();
        let range = (values[count - 1] - values[0]).max(1e-6);
        let components = (0..COMPONENTS).map(|k| Component {
            log_weight: -(COMPONENTS as f64).ln(),
            mean: values[(2 * k + 1) * count / (2 * COMPONENTS)],
            log_deviation: (range / COMPONENTS as f64).ln(),
        });
        let mut mixture = Self {
            components: components.collect(),
        };
        for _ in 0..ITERATIONS {
            mixture.em_step(&values, (MIN_DEVIATION * range).powi(2));
        }
        mixture
    }

    /// From each component's logit, mean and log deviation in turn.
    pub fn from_parameters(parameters: &[f32]) -> Self {
        let triples: &[[f32; 3]] = parameters.as_chunks().0;
        let logits: Vec<f64> = triples.iter().map(|&[logit, ..]| logit.into()).collect();
        let log_total = log_sum_exp(&logits);
        let components = triples
            .iter()
            .map(|&[logit, mean, log_deviation]| Component {
                log_weight: f64::from(logit) - log_total,
                mean: mean.into(),
                log_deviation: log_deviation.into(),
            });
        Self {
            components: components.collect(),
        }
    }

    /// The inverse of [`Self::from_parameters`].
    pub fn parameters(&self) -> impl Iterator<Item = f32> {
        self.components
            .iter()
            .flat_map(|component| {
                [
                    component.log_weight,
                    component.mean,
                    component.log_deviation,
                ]
            })
            .map(|value| value as f32)
    }

    /// The log of each component's weighted density.
    pub fn terms(&self, value: f64) -> Vec<f64> {
        self.components
            .iter()
            .map(|component| component.term(value))
            .collect()
    }

    fn em_step(&mut self, values: &[f64], min_variance: f64) {
        // A component that loses all its values must not divide by zero.
        let mut counts = [1e-12; COMPONENTS];
        let mut sums = [0.0; COMPONENTS];
        let mut squares = [0.0; COMPONENTS];
        for &value in values {
            for (k, posterior) in softmax(&self.terms(value)).into_iter().enumerate() {
                counts[k] += posterior;
                sums[k] += posterior * value;
                squares[k] += posterior * value * value;
            }
        }
        for (k, component) in self.components.iter_mut().enumerate() {
            let mean = sums[k] / counts[k];
            let variance = squares[k] / counts[k] - mean.powi(2);
            *component = Component {
                log_weight: (counts[k] / values.len() as f64).ln(),
                mean,
                log_deviation: 0.5 * variance.max(min_variance).ln(),
            };
        }
    }
}

impl Component {
    fn term(&self, value: f64) -> f64 {
        let z = (value - self.mean) * (-self.log_deviation).exp();
        self.log_weight - self.log_deviation - 0.5 * (TAU.ln() + z.powi(2))
    }
}
