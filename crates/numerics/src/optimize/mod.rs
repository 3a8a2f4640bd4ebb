//! Optimisers. All of them maximise.
//!
//! [`Lbfgs`] and [`Qn2`] are [`Direction`] rules for one [`Ascent`], which takes a step at a time,
//! so that the caller decides when to stop. [`Adam`] and [`Shampoo`] take noisy gradients.

mod adam;
mod ascent;
mod factor;
mod lbfgs;
mod line_search;
mod qn2;
mod shampoo;

pub use adam::Adam;
pub use ascent::{Ascent, Direction};
pub use factor::{Damping, Factor};
pub use lbfgs::Lbfgs;
pub use qn2::Qn2;
pub use shampoo::Shampoo;

/// A rule for steps along noisy gradients.
pub trait Optimiser {
    /// Moves `parameters` up `scale · gradient`, each by about `rate`.
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], scale: f32, rate: f32);

    /// A step along the mean gradient of `count` samples, shortened to a norm of 1 if it is longer.
    /// A gradient that is not finite is passed over.
    fn clipped_step(&mut self, parameters: &mut [f32], gradient: &[f32], count: usize, rate: f32) {
        let norm = norm(gradient);
        if norm.is_finite() {
            self.step(parameters, gradient, norm.max(count as f32).recip(), rate);
        }
    }
}

/// A function to maximise.
pub trait Objective {
    /// The value and gradient at `position`. The value is not finite outside the domain.
    fn evaluate(&mut self, position: &[f64]) -> Evaluation;
}

impl<F: FnMut(&[f64]) -> Evaluation> Objective for F {
    fn evaluate(&mut self, position: &[f64]) -> Evaluation {
        self(position)
    }
}

/// What an [`Objective`] knows at one position.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// The value of the function.
    pub value: f64,
    /// Its gradient.
    pub gradient: Vec<f64>,
    /// The step that an EM algorithm would take from here. Only [`Qn2`] needs it.
    pub em_step: Vec<f64>,
}

/// a − b, entry by entry.
pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn add_scaled(sum: &mut [f64], factor: f64, vector: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(vector) {
        *sum += factor * value;
    }
}

fn norm(vector: &[f32]) -> f32 {
    // Separate sums let the compiler vectorise.
    let (groups, rest) = vector.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for group in groups {
        for (sum, value) in sums.iter_mut().zip(group) {
            *sum += value * value;
        }
    }
    let rest = rest.iter().map(|value| value * value);
    sums.into_iter().chain(rest).sum::<f32>().sqrt()
}
