//! The density, the sweep and the gradient, against plain code.

use mirate_core::{PatchSource, Reading, Seed, Stencil};
use mirate_numerics::log_sum_exp;
use mirate_numerics::simd::at_each_level;

use super::{Plain, perturbed, plain_data};
use crate::conditional_gsm::coordinates::Coordinates;
use crate::conditional_gsm::sweep::{Need, Statistics, Sweep};
use crate::minibatch::mean_score;
use crate::testing::{GsmSource, assert_all_close, assert_close, known_gsm, plain_terms, vectors};

#[test]
fn the_conditional_is_the_joint_over_the_marginal() {
    let joint = known_gsm(7, 4);
    for x in plain_data(7, 4, 100).0 {
        let log_joint = log_sum_exp(&plain_terms(&joint, &x));
        let log_marginal = log_sum_exp(&plain_terms(&joint.marginal(), &x[..6]));
        let statistics = Plain(vec![x]).sweep(&joint.conditional(), Need::Value);
        assert_close(statistics.value, log_joint - log_marginal, 1e-12);
    }
}

#[test]
fn the_sweep_and_the_scorer_match_plain_code() {
    for (size, components) in [(2, 2), (5, 4), (25, 6)] {
        let source = GsmSource(known_gsm(size, 3));
        let samples = source.samples(1024, 2);
        let stencil = Stencil::nearest(size - 1);
        let blocks = source.draw_blocks(&stencil, Reading::Dithered, 1024, Seed::new(2));
        let base = known_gsm(size, components).conditional();
        let model = perturbed(&base, 0.1, &mut Seed::new(2).rng());
        let variances = &model.scales.variances;
        let weighting: Vec<f64> = variances.iter().map(|s| 1.3 * s + 0.1).collect();
        let expected = Plain(vectors(&samples)).sweep(&model, Need::Bounds(&weighting));
        at_each_level(|| {
            let actual = samples.sweep(&model, Need::Bounds(&weighting));
            assert_all_close(&flattened(&actual), &flattened(&expected), 2e-4);
            assert_close(mean_score(&blocks, &model), expected.value, 2e-5);
        });
    }
}

fn flattened(statistics: &Statistics) -> Vec<f64> {
    let mut values = vec![statistics.value];
    for means in &statistics.scales {
        values.extend([means.t, means.r, means.distance, means.w.ln(), means.v.ln()]);
    }
    values.extend(&statistics.residual);
    values.extend(statistics.excess.values());
    values.extend(statistics.weighted.values());
    values
}

#[test]
fn the_gradient_matches_central_differences() {
    let data = plain_data(5, 3, 200);
    for (components, coordinates) in [
        (4, Coordinates::for_em(4)),
        (4, Coordinates::preconditioned(4)),
        (1, Coordinates::preconditioned(4)),
    ] {
        let base = known_gsm(5, components).conditional();
        let position = coordinates.pack(&perturbed(&base, 0.3, &mut Seed::new(3).rng()));
        let gradient = coordinates.evaluate(&data, &position).gradient;
        let expected = central_differences(&position, |at| coordinates.evaluate(&data, at).value);
        let largest = expected.iter().map(|x| x.abs()).fold(0.0, f64::max);
        assert_all_close(&gradient, &expected, 1e-7 * largest);

        // A shift of all logits changes nothing, and with one scale neither does W.
        let by_logits = &gradient[position.len() - components..];
        assert_close(by_logits.iter().sum(), 0.0, 1e-12);
        if components == 1 {
            assert_all_close(&gradient[..10], &[0.0; 10], 1e-12);
        }
    }
}

fn central_differences(position: &[f64], function: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    const STEP: f64 = 1e-5;
    let moved = |index: usize, step: f64| {
        let mut position = position.to_vec();
        position[index] += step;
        function(&position)
    };
    (0..position.len())
        .map(|index| (moved(index, STEP) - moved(index, -STEP)) / (2.0 * STEP))
        .collect()
}
