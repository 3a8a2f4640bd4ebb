//! The reverse-Jensen bounds that conditional EM rests on.

use mirate_core::Seed;
use mirate_numerics::{dot, log_sum_exp, softmax};
use rand::RngExt;

use super::reference::reverse_jensen;
use super::{Plain, perturbed};
use crate::conditional_gsm::sweep::{Need, ScaleMeans, Sweep};
use crate::testing::{assert_all_close, known_gsm, plain_terms};
use crate::{ConditionalGsm, Gsm};

#[test]
fn the_reverse_jensen_function_has_its_known_values() {
    let arguments = [1.0 / 6.0 - 1e-12, 1.0 / 6.0 + 1e-12, 0.5, 0.01];
    let values = arguments.map(|g: f64| reverse_jensen(g.ln()));
    let expected = [0.355_838_4, 0.355_838_4, 0.689_171_7, 0.100_501_4];
    assert_all_close(&values, &expected, 1e-7);
}

#[test]
fn the_reverse_jensen_bounds_hold_near_and_far() {
    let mut rng = Seed::new(4).rng();
    for case in 0..6000 {
        // The bounds are tightest in few dimensions, so half of the cases have those.
        let d = match case % 2 {
            0 => 1 + case % 3,
            _ => 1 + case / 2 % 24,
        };
        let distance = [0.01, 0.2, 1.0][case / 48 % 3];
        let old = perturbed(&known_gsm(d + 1, 3).conditional(), 0.3, &mut rng);
        let new = perturbed(&old, distance, &mut rng);
        let size = 10f64.powf(rng.random_range(-1.5..1.0));
        let x: Vec<f64> = (0..=d)
            .map(|_| size * rng.random_range(-1.0..1.0))
            .collect();
        let u = &x[..d];

        let means = Plain(vec![x.clone()]).sweep(&old, Need::Gradient).scales;
        let posterior: Vec<f64> = means.iter().map(|means| means.r).collect();
        assert_all_close(&softmax(&marginal_terms(&old, u)), &posterior, 1e-9);
        assert!(covariance_slack(&old, &new, u, &means) >= -1e-9, "{case}");
        assert!(weight_slack(&old, &new, u, &means) >= -1e-9, "{case}");
    }
}

/// The bound less the true rise of ln p(u), when W and s move to those of `new`.
fn covariance_slack(
    old: &ConditionalGsm,
    new: &ConditionalGsm,
    u: &[f64],
    means: &[ScaleMeans],
) -> f64 {
    let mut moved = new.clone();
    moved.scales.weights = old.scales.weights.clone();
    let before = marginal_terms(old, u);
    let after = marginal_terms(&moved, u);
    let ratio = new.whitener.times(&old.whitener.lower_inverse());
    let d = u.len() as f64;
    let mut bound = 0.0;
    for (k, means) in means.iter().enumerate() {
        let growth = old.scales.variances[k] / new.scales.variances[k];
        let trace = growth * dot(ratio.values(), ratio.values());
        let divergence = 0.5 * (trace - d - d * growth.ln()) - ratio.log_diagonal();
        bound += means.r * (after[k] - before[k]) + (means.r + means.w) * divergence;
    }
    bound - (log_sum_exp(&after) - log_sum_exp(&before))
}

/// The same when λ moves.
fn weight_slack(
    old: &ConditionalGsm,
    new: &ConditionalGsm,
    u: &[f64],
    means: &[ScaleMeans],
) -> f64 {
    let mut moved = old.clone();
    moved.scales.weights = new.scales.weights.clone();
    let rise = log_sum_exp(&marginal_terms(&moved, u)) - log_sum_exp(&marginal_terms(old, u));
    let damping = 1.0 + means.iter().map(|means| means.v).sum::<f64>();
    let mut bound = 0.0;
    for (k, means) in means.iter().enumerate() {
        let weight = old.scales.weights[k];
        bound += (means.r - damping * weight) * (new.scales.weights[k] / weight).ln();
    }
    bound - rise
}

fn marginal_terms(model: &ConditionalGsm, u: &[f64]) -> Vec<f64> {
    plain_terms(&Gsm::new(model.whitener.clone(), model.scales.clone()), u)
}
