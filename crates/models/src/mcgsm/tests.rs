use mirate_core::{PatchSource, Seed, Silent, Stencil};
use mirate_numerics::ROWS;
use mirate_numerics::simd::at_each_level;

use super::*;
use crate::minibatch::mean_score;
use crate::testing::{GsmSource, assert_close, check_gradient, known_gsm};
use crate::{Schedule, Training};

const NEIGHBOURS: usize = 6;

const SHAPE: McgsmShape = McgsmShape {
    components: 3,
    scales: 2,
    features: 5,
};

fn source() -> GsmSource {
    GsmSource(known_gsm(NEIGHBOURS + 1, 3))
}

fn blocks(count: usize) -> Vec<Block> {
    let stencil = Stencil::nearest(NEIGHBOURS);
    source().draw_blocks(&stencil, Reading::Dithered, count, Seed::new(1))
}

#[test]
fn the_gradient_matches_central_differences_and_its_score_the_predicted_mixture() {
    let base = known_gsm(NEIGHBOURS + 1, 1).conditional();
    let model = Mcgsm::initial(base, SHAPE, Seed::new(2));
    assert!(model.is_valid(&Stencil::nearest(NEIGHBOURS)));
    assert!(!model.is_valid(&Stencil::nearest(NEIGHBOURS - 1)));
    let blocks = blocks(ROWS);
    let evaluate = |parameters: &[f32], gradient: &mut [f32]| {
        let (score, values) = model.with_parameters(parameters).gradient(&blocks);
        gradient.copy_from_slice(&values);
        score
    };
    at_each_level(|| {
        let (score, _) = model.gradient(&blocks);
        assert_close(score / ROWS as f64, mean_score(&blocks, &model), 2e-5);
        check_gradient(&model.parameters, &SHAPE.lengths(NEIGHBOURS), evaluate);
    });
}

#[test]
fn one_component_is_the_conditional_gsm() {
    let gsm = source().0.conditional();
    let shape = McgsmShape {
        components: 1,
        scales: 3,
        features: NEIGHBOURS,
    };
    let mut parameters = vec![0.0; shape.lengths(NEIGHBOURS).iter().sum()];
    let parts = shape.split_mut(NEIGHBOURS, &mut parameters);
    for feature in 0..NEIGHBOURS {
        parts.filters[feature * NEIGHBOURS + feature] = 1.0;
    }
    parts.beta.fill(1.0);
    for k in 0..shape.scales {
        parts.alpha[k] = -gsm.scales.variances[k].ln() as f32;
        parts.bias[k] = gsm.scales.weights[k].ln() as f32 + 1.5 * parts.alpha[k];
    }
    let model = Mcgsm {
        base: gsm.clone(),
        shape,
        parameters,
    };
    let blocks = blocks(ROWS);
    assert_close(mean_score(&blocks, &model), mean_score(&blocks, &gsm), 1e-5);
}

#[test]
fn a_fit_comes_close_to_the_truth_and_not_past_it() {
    let source = source();
    let training = Training {
        stencil: &Stencil::nearest(NEIGHBOURS),
        patches: &source,
        validation: &source,
        seed: Seed::new(3),
    };
    let shape = McgsmShape {
        scales: 3,
        features: NEIGHBOURS,
        ..SHAPE
    };
    let schedule = Schedule {
        patches: 400_000,
        batch: 512,
        rate: 0.02,
    };
    let fit = Mcgsm::fit(training, shape, schedule, &Silent).unwrap();
    let blocks = blocks(50_000);
    let shortfall = mean_score(&blocks, &source.0.conditional()) - mean_score(&blocks, &fit.model);
    assert!((-0.001..0.01).contains(&shortfall), "{shortfall}");
}
