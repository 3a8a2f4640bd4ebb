use mirate_core::{Samples, Silent};
use mirate_numerics::simd::at_each_level;
use mirate_numerics::{dot, log_sum_exp, softmax};

use super::*;
use crate::Whitened;
use crate::testing::{GsmSource, assert_all_close, assert_close, known_gsm, plain_terms, vectors};

fn score(model: &Gsm, samples: &Samples) -> f64 {
    samples.mean(|x| model.log_density(x))
}

fn fitted(samples: &Samples, components: usize) -> Gsm {
    let data = Whitened::new(samples.clone());
    Gsm::fit(&data, components, &Silent).unwrap().model
}

#[test]
fn a_pass_matches_plain_code() {
    for (size, components) in [(5, 4), (13, 3), (25, 10)] {
        let model = known_gsm(size, components);
        let precisions: Vec<f64> = model.scales.variances.iter().map(|s| s.recip()).collect();
        let samples = GsmSource(known_gsm(size, 2)).samples(1500, 1);
        let count = samples.count() as f64;
        let mut log_likelihood = 0.0;
        let mut covariance = Matrix::zeros(size, size);
        for x in vectors(&samples) {
            let terms = plain_terms(&model, &x);
            let weight = dot(&softmax(&terms), &precisions);
            log_likelihood += log_sum_exp(&terms) / count;
            covariance = Matrix::from_fn(size, size, |i, j| {
                covariance[(i, j)] + weight * x[i] * x[j] / count
            });
        }
        at_each_level(|| {
            let pass = model.em_pass(&samples.blocks);
            assert_close(pass.log_likelihood, log_likelihood, 2e-5);
            assert_close(score(&model, &samples), log_likelihood, 2e-5);
            assert_all_close(pass.covariance.values(), covariance.values(), 1e-4);
        });
    }
}

/// A fit keeps only the steps that rise, so its trace proves nothing. This takes every step.
#[test]
fn each_m_step_raises_the_likelihood_until_it_is_that_of_a_fit() {
    for (size, components) in [(5, 3), (13, 4), (3, 7)] {
        let samples = GsmSource(known_gsm(size, components)).samples(4000, 2);
        let mut model = Gsm::new(Matrix::identity(size), known_gsm(size, components).scales);
        let mut scores = vec![score(&model, &samples)];
        for _ in 0..20 {
            let covariance = model.em_pass(&samples.blocks).covariance;
            model = Gsm::with_covariance(&covariance, model.scales);
            scores.push(score(&model, &samples));

            let radial = model.em_pass(&samples.blocks).radial;
            model = Gsm::new(model.whitener, radial.refit(model.scales, size));
            scores.push(score(&model, &samples));
        }
        assert!(scores.is_sorted_by(|a, b| *a <= b + 1e-5), "{scores:?}");
        let of_fit = score(&fitted(&samples, components), &samples);
        assert_close(scores[scores.len() - 1], of_fit, 0.005);
        assert!(of_fit > scores[0] + 0.1, "{scores:?}");
    }
}

#[test]
fn one_pass_after_a_warm_up_leaves_nothing_to_gain() {
    let size = 25;
    let samples = GsmSource(known_gsm(size, 4)).samples(70_000, 6);
    let fit = Gsm::fit(&Whitened::new(samples.clone()), 4, &Silent).unwrap();
    assert_eq!(fit.trace.len(), 1);

    let mut converged = fit.model.clone();
    for _ in 0..10 {
        let covariance = converged.em_pass(&samples.blocks).covariance;
        converged = Gsm::with_covariance(&covariance, converged.scales);
        let radial = converged.em_pass(&samples.blocks).radial;
        converged = Gsm::new(converged.whitener, radial.refit(converged.scales, size));
    }
    // The warm-up alone is about 0.02 short.
    let shortfall = score(&converged, &samples) - score(&fit.model, &samples);
    assert!(shortfall < 5e-4, "{shortfall}");
}

#[test]
fn a_warm_up_that_is_unlike_the_rest_takes_more_passes() {
    let truth = known_gsm(5, 4);
    let mut samples = GsmSource(truth).samples(70_000, 7);
    for block in &mut samples.blocks[..20] {
        block.swap(0, 4);
    }
    let misled = score(&fitted(&samples, 4), &samples);
    samples.blocks.reverse();
    assert_close(misled, score(&fitted(&samples, 4), &samples), 5e-4);
}

#[test]
fn one_component_is_the_second_moment_matrix() {
    let samples = GsmSource(known_gsm(6, 3)).samples(2000, 3);
    let all = vectors(&samples);
    let moments = Matrix::from_fn(6, 6, |i, j| {
        all.iter().map(|x| x[i] * x[j]).sum::<f64>() / all.len() as f64
    });
    let covariance = fitted(&samples, 1).covariance();
    assert_all_close(covariance.values(), moments.values(), 1e-5);
}

#[test]
fn a_known_mixture_is_recovered() {
    let truth = known_gsm(5, 4);
    let samples = GsmSource(truth.clone()).samples(20_000, 4);
    let model = fitted(&samples, 4);
    assert!(score(&model, &samples) >= score(&truth, &samples));
    assert_close(model.scales.mean_variance(), 1.0, 1e-12);
    let actual = model.covariance();
    let expected = truth.covariance();
    for i in 0..5 {
        assert_close(actual[(i, i)] / expected[(i, i)], 1.0, 0.05);
    }
    assert_all_close(actual.values(), expected.values(), 0.05 * expected[(4, 4)]);
}

#[test]
fn flat_and_degenerate_patches_give_a_finite_model() {
    let mut samples = GsmSource(known_gsm(5, 2)).samples(4000, 5);
    samples.blocks[0].fill(Column::ZERO);
    for block in &mut samples.blocks {
        block[3] = block[1];
    }
    assert!(score(&fitted(&samples, 4), &samples).is_finite());
}
