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
            let p_star = difference(
                &self.times(&change),
                &difference(&new.em_step, &old.em_step),
            );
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

    fn at(x: &[f64]) -> Evaluation {
        let gradient: Vec<f64> = x
            .iter()
            .zip(1..)
            .map(|(x, k)| -f64::from(k) * x - x.powi(3))
            .collect();
        Evaluation {
            value: 0.0,
            em_step: gradient.iter().map(|g| 0.01 * g.tanh()).collect(),
            gradient,
        }
    }

    #[test]
    fn product_form_equals_the_dense_matrix_and_meets_the_secant_condition() {
        let point = |step: usize| {
            (0..6)
                .map(|i| ((7 * step + i * i) as f64).sin())
                .collect::<Vec<_>>()
        };
        let (mut rule, mut dense) = (Qn2::default(), Matrix::zeros(6, 6));
        for step in 0..12 {
            let (old, new) = (at(&point(step)), at(&point(step + 1)));
            let p = difference(&point(step + 1), &point(step));
            let change = difference(&new.gradient, &old.gradient);
            let em_change = difference(&new.em_step, &old.em_step);
            let star = difference(&dense.transposed_times(&change), &em_change);
            let rho = dot(&change, &p);
            let c = 1.0 + dot(&change, &star) / rho;
            dense = Matrix::from_fn(6, 6, |i, j| {
                dense[(i, j)] + (c * p[i] * p[j] - star[i] * p[j] - p[i] * star[j]) / rho
            });
            rule.learn(p.clone(), &old, &new);

            let close = |a: &[f64], b: &[f64]| difference(a, b).iter().all(|gap| gap.abs() < 1e-10);
            assert!(close(
                &rule.times(&point(99)),
                &dense.transposed_times(&point(99))
            ));
            assert!(close(&difference(&rule.times(&change), &em_change), &p));
        }
    }
}
