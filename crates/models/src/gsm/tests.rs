use mirate_core::{Samples, Silent};
use mirate_numerics::{log_sum_exp, softmax};

use super::*;
use crate::Whitened;
use crate::testing::{GsmSource, assert_close, known_gsm, plain_terms, vectors};

fn score(model: &Gsm, samples: &Samples) -> f64 {
    samples.mean(|x| model.log_density(x))
}

#[test]
fn a_pass_matches_plain_code() {
    for (size, components) in [(5, 4), (13, 3), (25, 10)] {
        let model = known_gsm(size, components);
        let samples = GsmSource(known_gsm(size, 2)).samples(1500, 1);
        let (mut value, mut covariance, count) =
            (0.0, Matrix::zeros(size, size), samples.count() as f64);
        for x in vectors(&samples) {
            let terms = plain_terms(&model, &x);
            let weight: f64 = softmax(&terms)
                .iter()
                .zip(&model.scales.variances)
                .map(|(t, s)| t / s)
                .sum();
            value += log_sum_exp(&terms) / count;
            covariance = Matrix::from_fn(size, size, |i, j| {
                covariance[(i, j)] + weight * x[i] * x[j] / count
            });
        }
        let pass = model.em_pass(&samples.blocks);
        assert_close(
            &[pass.log_likelihood, score(&model, &samples)],
            &[value; 2],
            2e-5,
        );
        assert_close(pass.covariance.values(), covariance.values(), 1e-4);
    }
}

#[test]
fn em_never_lowers_the_likelihood() {
    for (size, components) in [(5, 3), (13, 4), (3, 7)] {
        let samples = GsmSource(known_gsm(size, 5)).samples(4000, 2);
        let fit = Gsm::fit(&Whitened::new(samples.clone()), components, &Silent).unwrap();
        let scores: Vec<f64> = fit
            .trace
            .iter()
            .map(|step| step.training)
            .chain([score(&fit.model, &samples) + 1e-5])
            .collect();
        assert!(scores.len() > 2 && scores.is_sorted(), "{scores:?}");
    }
}

#[test]
fn one_component_is_the_second_moment_matrix() {
    let samples = GsmSource(known_gsm(6, 3)).samples(2000, 3);
    let all = vectors(&samples);
    let moments = Matrix::from_fn(6, 6, |i, j| {
        all.iter().map(|x| x[i] * x[j]).sum::<f64>() / all.len() as f64
    });
    assert_close(
        Gsm::fit(&Whitened::new(samples), 1, &Silent)
            .unwrap()
            .model
            .covariance()
            .values(),
        moments.values(),
        1e-5,
    );
}

#[test]
fn a_known_mixture_is_recovered() {
    let truth = known_gsm(5, 4);
    let samples = GsmSource(truth.clone()).samples(20_000, 4);
    let model = Gsm::fit(&Whitened::new(samples.clone()), 4, &Silent)
        .unwrap()
        .model;
    assert!(score(&model, &samples) >= score(&truth, &samples));
    assert!((model.scales.mean_variance() - 1.0).abs() < 1e-12);
    let ratios: Vec<f64> = (0..5)
        .map(|i| model.covariance()[(i, i)] / truth.covariance()[(i, i)])
        .collect();
    assert_close(&ratios, &[1.0; 5], 0.05);
    assert_close(
        model.covariance().values(),
        truth.covariance().values(),
        0.05 * truth.covariance()[(4, 4)],
    );
}

#[test]
fn flat_and_degenerate_patches_give_a_finite_model() {
    let mut samples = GsmSource(known_gsm(5, 2)).samples(4000, 5);
    samples.blocks[0].fill(Column::ZERO);
    samples
        .blocks
        .iter_mut()
        .for_each(|block| block[3] = block[1]);
    let model = Gsm::fit(&Whitened::new(samples.clone()), 4, &Silent)
        .unwrap()
        .model;
    assert!(score(&model, &samples).is_finite());
}
