//! Optimisers. All of them maximise.
//!
//! [`Lbfgs`] and [`Qn2`] are [`Direction`] rules for one [`Ascent`], which takes a step at a time,
//! so that the caller decides when to stop. [`Adam`] takes noisy gradients.

mod adam;
mod ascent;
mod lbfgs;
mod line_search;
mod qn2;

pub use adam::Adam;
pub use ascent::{Ascent, Direction};
pub use lbfgs::Lbfgs;
pub use qn2::Qn2;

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
