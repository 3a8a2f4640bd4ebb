use std::cell::Cell;
use std::f64::consts::LN_2;

use mirate_core::{PatchSource, Seed, Silent, Stencil};
use mirate_numerics::{log_sum_exp, softmax};
use rand::{Rng, RngExt};

use super::coordinates::Coordinates;
use super::fit::steps;
use super::reference::{Plain, reverse_jensen};
use super::sweep::{Need, Statistics, Sweep};
use super::*;
use crate::testing::{GsmSource, assert_close, known_gsm, plain_terms, vectors};
use crate::{Gsm, Whitened};

/// `base` with every coordinate moved by up to `distance`.
fn perturbed(base: &ConditionalGsm, distance: f64, rng: &mut impl Rng) -> ConditionalGsm {
    let coordinates = Coordinates {
        neighbours: base.predictor.len(),
        for_em: true,
    };
    coordinates.unpack(
        &coordinates
            .pack(base)
            .iter()
            .map(|value| value + distance * rng.random_range(-1.0..1.0))
            .collect::<Vec<_>>(),
    )
}

fn plain_data(size: usize, components: usize, count: usize) -> Plain {
    Plain(vectors(
        &GsmSource(known_gsm(size, components)).samples(count, 1),
    ))
}

#[test]
fn the_conditional_is_the_joint_over_the_marginal() {
    let joint = known_gsm(7, 4);
    for x in plain_data(7, 4, 100).0 {
        let expected = log_sum_exp(&plain_terms(&joint, &x))
            - log_sum_exp(&plain_terms(&joint.marginal(), &x[..6]));
        assert_close(
            &[Plain(vec![x])
                .sweep(&joint.conditional(), Need::Value)
                .value],
            &[expected],
            1e-12,
        );
    }
}

#[test]
fn the_sweep_and_the_scorer_match_plain_code() {
    let flat = |statistics: Statistics| {
        let scales = statistics
            .scales
            .iter()
            .flat_map(|means| [means.t, means.r, means.distance, means.w.ln(), means.v.ln()]);
        [
            &[statistics.value][..],
            &scales.collect::<Vec<_>>(),
            &statistics.residual,
            statistics.excess.values(),
            statistics.weighted.values(),
        ]
        .concat()
    };
    for (size, components) in [(2, 2), (5, 4), (25, 6)] {
        let (source, mut rng) = (GsmSource(known_gsm(size, 3)), Seed::new(2).rng());
        let (samples, model) = (
            source.samples(1024, 2),
            perturbed(&known_gsm(size, components).conditional(), 0.1, &mut rng),
        );
        let weighting: Vec<f64> = model
            .scales
            .variances
            .iter()
            .map(|variance| 1.3 * variance + 0.1)
            .collect();
        let expected = Plain(vectors(&samples)).sweep(&model, Need::Bounds(&weighting));
        let blocks = source.draw_blocks(
            &Stencil::nearest(size - 1),
            Reading::Dithered,
            1024,
            Seed::new(2),
        );
        assert_close(
            &[crate::minibatch::mean_score(&blocks, || model.scorer())],
            &[expected.value],
            2e-5,
        );
        assert_close(
            &flat(samples.sweep(&model, Need::Bounds(&weighting))),
            &flat(expected),
            2e-4,
        );
    }
}

#[test]
fn the_gradient_matches_central_differences() {
    let data = plain_data(5, 3, 200);
    for (components, for_em) in [(4, true), (4, false), (1, false)] {
        let coordinates = Coordinates {
            neighbours: 4,
            for_em,
        };
        let position = coordinates.pack(&perturbed(
            &known_gsm(5, components).conditional(),
            0.3,
            &mut Seed::new(3).rng(),
        ));
        let gradient = coordinates.evaluate(&data, &position).gradient;
        let moved = |index: usize, step: f64| {
            let mut position = position.clone();
            position[index] += step;
            coordinates.evaluate(&data, &position).value
        };
        let expected: Vec<f64> = (0..position.len())
            .map(|index| (moved(index, 1e-5) - moved(index, -1e-5)) / 2e-5)
            .collect();
        assert_close(
            &gradient,
            &expected,
            1e-7 * expected
                .iter()
                .fold(0f64, |largest, slope| largest.max(slope.abs())),
        );
        assert_close(
            &[gradient[position.len() - components..].iter().sum()],
            &[0.0],
            1e-12,
        );
        if components == 1 {
            assert_close(&gradient[..10], &[0.0; 10], 1e-12);
        }
    }
}

#[test]
fn the_reverse_jensen_function_has_its_known_values() {
    let values =
        [1.0 / 6.0 - 1e-12, 1.0 / 6.0 + 1e-12, 0.5, 0.01].map(|g: f64| reverse_jensen(g.ln()));
    assert_close(
        &values,
        &[0.355_838_4, 0.355_838_4, 0.689_171_7, 0.100_501_4],
        1e-7,
    );
}

#[test]
fn the_reverse_jensen_bounds_hold_near_and_far() {
    let mut rng = Seed::new(4).rng();
    for case in 0..6000 {
        let (d, distance) = (
            if case % 2 == 0 {
                1 + case % 3
            } else {
                1 + case / 2 % 24
            },
            [0.01, 0.2, 1.0][case / 48 % 3],
        );
        let old = perturbed(&known_gsm(d + 1, 3).conditional(), 0.3, &mut rng);
        let new = perturbed(&old, distance, &mut rng);
        let size = 10f64.powf(rng.random_range(-1.5..1.0));
        let x: Vec<f64> = (0..=d)
            .map(|_| size * rng.random_range(-1.0..1.0))
            .collect();
        let means = Plain(vec![x.clone()]).sweep(&old, Need::Gradient).scales;
        let terms = |whitener: &Matrix, variances: &[f64], weights: &[f64]| {
            plain_terms(
                &Gsm::new(
                    whitener.clone(),
                    Scales {
                        variances: variances.to_vec(),
                        weights: weights.to_vec(),
                    },
                ),
                &x[..d],
            )
        };
        let before = terms(&old.whitener, &old.scales.variances, &old.scales.weights);

        let after = terms(&new.whitener, &new.scales.variances, &old.scales.weights);
        let ratio = new.whitener.times(&old.whitener.lower_inverse());
        let covariance_bound = (0..3).map(|k| {
            let growth = old.scales.variances[k] / new.scales.variances[k];
            let trace = growth
                * ratio
                    .values()
                    .iter()
                    .map(|entry| entry * entry)
                    .sum::<f64>();
            let divergence =
                0.5 * (trace - d as f64 - d as f64 * growth.ln()) - ratio.log_diagonal();
            means[k].r * (after[k] - before[k]) + (means[k].r + means[k].w) * divergence
        });
        assert!(
            log_sum_exp(&after) - log_sum_exp(&before) <= covariance_bound.sum::<f64>() + 1e-9,
            "case {case}"
        );

        let after = terms(&old.whitener, &old.scales.variances, &new.scales.weights);
        let damping = 1.0 + means.iter().map(|means| means.v).sum::<f64>();
        let weight_bound = (0..3).map(|k| {
            (means[k].r - damping * old.scales.weights[k])
                * (new.scales.weights[k] / old.scales.weights[k]).ln()
        });
        assert!(
            log_sum_exp(&after) - log_sum_exp(&before) <= weight_bound.sum::<f64>() + 1e-9,
            "case {case}"
        );
        assert_close(
            &softmax(&before),
            &means.iter().map(|means| means.r).collect::<Vec<_>>(),
            1e-9,
        );
    }
}

#[test]
fn conditional_em_never_steps_down_even_from_poor_starts() {
    let mut rng = Seed::new(5).rng();
    for (size, components, distance) in [
        (2, 2, 2.0),
        (3, 4, 1.5),
        (5, 3, 1.0),
        (5, 4, 0.1),
        (13, 4, 0.5),
    ] {
        let (data, start) = (
            plain_data(size, 3, 500),
            perturbed(
                &known_gsm(size, components).conditional(),
                distance,
                &mut rng,
            ),
        );
        let values: Vec<f64> = steps(start, &data, Optimizer::Cem, &Cell::new(0))
            .take(40)
            .map(|step| step.1)
            .collect();
        assert_eq!(values.len(), 40);
        assert!(
            values.is_sorted_by(|a, b| *a <= b + 1e-10) && values[39] > values[0],
            "{values:?}"
        );
    }
}

#[test]
fn qn2_and_lbfgs_find_one_optimum_where_conditional_em_rests() {
    let (data, coordinates) = (
        plain_data(5, 2, 2000),
        Coordinates {
            neighbours: 4,
            for_em: true,
        },
    );
    let [qn2, lbfgs] = [Optimizer::Qn2, Optimizer::Lbfgs].map(|optimizer| {
        steps(
            known_gsm(5, 2).conditional(),
            &data,
            optimizer,
            &Cell::new(0),
        )
        .take(120)
        .last()
        .unwrap()
    });
    assert_close(&[qn2.1 / LN_2], &[lbfgs.1 / LN_2], 1e-8);
    for (model, _) in [qn2, lbfgs] {
        let position = coordinates.pack(&model);
        assert_close(
            &coordinates.evaluate(&data, &position).gradient,
            &vec![0.0; position.len()],
            1e-6,
        );
        assert_close(
            &coordinates.pack(&model.cem_step(&data).unwrap().0),
            &position,
            1e-8,
        );
    }
}

#[test]
fn every_optimiser_improves_on_a_poor_joint_model() {
    let source = GsmSource(known_gsm(5, 3));
    let (data, test) = (
        Whitened::new(source.samples(10_000, 6)),
        source.samples(20_000, 7),
    );
    let poor = Gsm::new(Matrix::identity(5), known_gsm(5, 3).scales);
    let score = |model: &ConditionalGsm| test.sweep(model, Need::Value).value;
    for optimizer in [Optimizer::Cem, Optimizer::Qn2, Optimizer::Lbfgs] {
        let fit = ConditionalGsm::fit(
            &poor,
            &data,
            source.samples(5000, 8),
            ConditionalOptions {
                optimizer,
                max_passes: 60,
            },
            &Silent,
        )
        .unwrap();
        let (shortfall, at_first) = [&fit.model, &poor.conditional()]
            .map(|model| score(&source.0.conditional()) - score(model))
            .into();
        assert!(
            shortfall
                < if optimizer == Optimizer::Cem {
                    0.5 * at_first
                } else {
                    0.005
                },
            "{optimizer:?}: {shortfall} of {at_first}"
        );
    }
}
