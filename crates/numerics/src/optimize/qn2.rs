//! QN2, the quasi-Newton acceleration of EM by Jamshidian and Jennrich.
//!
//! The direction is g̃ − Sg, for the gradient g and the EM step g̃. After a step p,
//!
//! ```text
//! p* = −Δg̃ + SΔg,   ρ = Δgᵀp,   c = 1 + Δgᵀp*/ρ,   S ← S + (c ppᵀ − p*pᵀ − pp*ᵀ)/ρ
//! ```
//!
//! S is kept as its list of updates, since a dense S would take 0.9 GB at 145 pixels.

use super::{Direction, Evaluation, add_scaled, difference};
use crate::dot;

/// Each p* depends on all earlier updates, so the history is dropped whole or not at all.
const MAX_UPDATES: usize = 1000;

/// The QN2 direction. The objective must fill in [`Evaluation::em_step`].
#[derive(Debug, Default)]
pub struct Qn2 {
    updates: Vec<Update>,
}

#[derive(Debug)]
struct Update {
    p: Vec<f64>,
    p_star: Vec<f64>,
    rho: f64,
    c: f64,
}

impl Qn2 {
    /// S · `vector`.
    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; vector.len()];
        for Update { p, p_star, rho, c } in &self.updates {
            let along = dot(p, vector);
            add_scaled(&mut product, (c * along - dot(p_star, vector)) / rho, p);
            add_scaled(&mut product, -along / rho, p_star);
        }
        product
    }
}

impl Direction for Qn2 {
    fn propose(&self, here: &Evaluation) -> Vec<f64> {
        difference(&here.em_step, &self.times(&here.gradient))
    }

    fn learn(&mut self, p: Vec<f64>, old: &Evaluation, new: &Evaluation) {
        if self.updates.len() == MAX_UPDATES {
            self.updates.clear();
        }
        let change = difference(&new.gradient, &old.gradient);
        let rho = dot(&change, &p);
        if rho < 0.0 {
            let em_change = difference(&new.em_step, &old.em_step);
            let p_star = difference(&self.times(&change), &em_change);
            let c = 1.0 + dot(&change, &p_star) / rho;
            self.updates.push(Update { p, p_star, rho, c });
        }
    }

    fn reset(&mut self) -> bool {
        !std::mem::take(&mut self.updates).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;

    const SIZE: usize = 6;

    fn point(step: usize) -> Vec<f64> {
        (0..SIZE)
            .map(|i| ((7 * step + i * i) as f64).sin())
            .collect()
    }

    /// A concave function's gradient, and a made-up EM step.
    fn evaluation(step: usize) -> Evaluation {
        let mut evaluation = Evaluation::default();
        for (x, k) in point(step).into_iter().zip(1..) {
            let gradient = -f64::from(k) * x - x.powi(3);
            evaluation.gradient.push(gradient);
            evaluation.em_step.push(0.01 * gradient.tanh());
        }
        evaluation
    }

    #[track_caller]
    fn assert_close(a: &[f64], b: &[f64]) {
        assert!(difference(a, b).iter().all(|gap| gap.abs() < 1e-10));
    }

    #[test]
    fn product_form_equals_the_dense_matrix_and_meets_the_secant_condition() {
        let mut rule = Qn2::default();
        let mut dense = Matrix::zeros(SIZE, SIZE);
        for step in 0..12 {
            let old = evaluation(step);
            let new = evaluation(step + 1);
            let p = difference(&point(step + 1), &point(step));
            let change = difference(&new.gradient, &old.gradient);
            let em_change = difference(&new.em_step, &old.em_step);
            let star = difference(&dense.transposed_times(&change), &em_change);
            let rho = dot(&change, &p);
            let c = 1.0 + dot(&change, &star) / rho;
            dense = Matrix::from_fn(SIZE, SIZE, |i, j| {
                dense[(i, j)] + (c * p[i] * p[j] - star[i] * p[j] - p[i] * star[j]) / rho
            });
            rule.learn(p.clone(), &old, &new);

            let probe = point(99);
            assert_close(&rule.times(&probe), &dense.transposed_times(&probe));
            assert_close(&difference(&rule.times(&change), &em_change), &p);
        }
    }
}
