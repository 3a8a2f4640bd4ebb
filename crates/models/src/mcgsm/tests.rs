use mirate_core::{PatchSource, Seed, Silent, Stencil};
use mirate_numerics::ROWS;

use super::*;
use crate::minibatch::mean_score;
use crate::testing::{GsmSource, assert_close, check_gradient, known_gsm};
use crate::{Schedule, Training};

const SHAPE: McgsmShape = McgsmShape {
    components: 3,
    scales: 2,
    features: 5,
};

fn blocks(count: usize) -> Vec<Block> {
    GsmSource(known_gsm(7, 3)).draw_blocks(
        &Stencil::nearest(6),
        Reading::Dithered,
        count,
        Seed::new(1),
    )
}

#[test]
fn the_gradient_matches_central_differences_and_its_score_the_predicted_mixture() {
    let (model, blocks) = (
        Mcgsm::initial(known_gsm(7, 1).conditional(), SHAPE, Seed::new(2)),
        blocks(ROWS),
    );
    assert!(model.is_valid(6) && !model.is_valid(5));
    assert_close(
        &[model.gradient(&blocks).0 / ROWS as f64],
        &[mean_score(&blocks, || model.scorer())],
        2e-5,
    );
    check_gradient(
        &model.parameters,
        &SHAPE.lengths(6),
        |parameters, gradient| {
            let (score, slopes) = Mcgsm {
                parameters: parameters.to_vec(),
                ..model.clone()
            }
            .gradient(&blocks);
            gradient.copy_from_slice(&slopes);
            score
        },
    );
}

#[test]
fn one_component_is_the_conditional_gsm() {
    let (gsm, shape) = (
        known_gsm(7, 3).conditional(),
        McgsmShape {
            components: 1,
            scales: 3,
            features: 6,
        },
    );
    let mut parameters = vec![0.0; shape.lengths(6).iter().sum()];
    let parts = shape.split_mut(6, &mut parameters);
    (0..6).for_each(|feature| parts.filters[7 * feature] = 1.0);
    parts.beta.fill(1.0);
    for k in 0..3 {
        parts.alpha[k] = -gsm.scales.variances[k].ln() as f32;
        parts.bias[k] = gsm.scales.weights[k].ln() as f32 + 1.5 * parts.alpha[k];
    }
    let (model, blocks) = (
        Mcgsm {
            base: gsm.clone(),
            shape,
            parameters,
        },
        blocks(ROWS),
    );
    assert_close(
        &[mean_score(&blocks, || model.scorer())],
        &[mean_score(&blocks, || gsm.scorer())],
        1e-5,
    );
}

#[test]
fn a_fit_comes_close_to_the_truth_and_not_past_it() {
    let (source, blocks) = (GsmSource(known_gsm(7, 3)), blocks(50_000));
    let training = Training {
        stencil: &Stencil::nearest(6),
        patches: &source,
        validation: &source,
        seed: Seed::new(3),
    };
    let shape = McgsmShape {
        scales: 3,
        features: 6,
        ..SHAPE
    };
    let model = Mcgsm::fit(
        training,
        shape,
        Schedule {
            patches: 400_000,
            batch: 512,
            rate: 0.02,
        },
        &Silent,
    )
    .unwrap()
    .model;
    let truth = source.0.conditional();
    let shortfall = mean_score(&blocks, || truth.scorer()) - mean_score(&blocks, || model.scorer());
    assert!((-0.001..0.01).contains(&shortfall), "{shortfall}");
}
