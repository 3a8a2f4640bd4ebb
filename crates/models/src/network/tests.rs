use mirate_core::{Block, PatchSource, PlaneOffset, Seed, Silent};
use mirate_numerics::simd::at_each_level;
use mirate_numerics::{Column, Matrix, ROWS};
use rand::RngExt;

use super::pass::Pass;
use super::*;
use crate::minibatch::mean_score;
use crate::testing::{GsmSource, check_gradient, known_gsm};
use crate::{Gsm, Scales, Schedule, Training};

const NEIGHBOURS: usize = 12;

const SHAPE: NetworkShape = NetworkShape {
    width: 16,
    depth: 2,
    components: 3,
};

fn source() -> GsmSource {
    GsmSource(known_gsm(NEIGHBOURS + 1, 3))
}

fn blocks(source: &GsmSource, reading: Reading, count: usize) -> Vec<Block> {
    source.draw_blocks(&Stencil::nearest(NEIGHBOURS), reading, count, Seed::new(1))
}

fn trained(patches: usize) -> Network {
    let training = Training {
        stencil: &Stencil::nearest(NEIGHBOURS),
        patches: &source(),
        validation: &source(),
        seed: Seed::new(2),
    };
    let recipe = NetworkRecipe {
        shape: SHAPE,
        schedule: Schedule {
            patches,
            batch: 512,
            rate: 0.01,
        },
        adaptation: 0.0,
        surroundings: false,
        prior: false,
    };
    Network::fit(training, &source(), recipe, &Silent)
        .unwrap()
        .model
}

/// A block whose surroundings are noise, and in which some candidates have the target's level.
fn with_surroundings(stencil: &Stencil) -> Block {
    let source = GsmSource(known_gsm(stencil.size(), 3));
    let mut block = source
        .draw_blocks(stencil, Reading::Surroundings, ROWS, Seed::new(1))
        .remove(0);
    let mut rng = Seed::new(4).rng();
    let surroundings = block.surroundings.as_mut().unwrap();
    for column in surroundings
        .predictions
        .iter_mut()
        .chain(&mut surroundings.errors)
    {
        *column = Column::from_fn(|_| rng.random_range(-1.0..1.0));
    }
    for column in &mut surroundings.candidates {
        *column = Column::from_fn(|_| rng.random_range(-1..8i8).into());
    }
    block
}

#[test]
fn the_gradient_matches_central_differences_on_a_partial_block_with_end_cells() {
    let mut block =
        with_surroundings(&Stencil::nearest(NEIGHBOURS).with_planes(&[PlaneOffset::new(1, 0)]));
    let inputs = Inputs::fit(std::slice::from_ref(&block));
    block.len = 400;
    let ends = [-1.0, 1.0].repeat(30);
    block.cells.as_mut().unwrap().end[..60].copy_from_slice(&ends);

    let first = SHAPE.width * inputs.counts().total();
    let square = SHAPE.width * SHAPE.width;
    let last = SHAPE.width * SHAPE.output_count(&inputs);
    let mut weights = SHAPE.initial_weights(&inputs, Seed::new(3));
    // The last matrix starts so small that the others would have next to no gradient.
    for weight in weights.iter_mut().rev().take(last) {
        *weight *= 10.0;
    }
    at_each_level(|| {
        let mut pass = Pass::new(&inputs, SHAPE);
        let parts = [first, square, square, square, square, last];
        check_gradient(&weights, &parts, |weights, gradient| {
            pass.predict(weights, &block);
            pass.add_gradient(weights, &block, gradient)
        });
    });
}

#[test]
fn a_fit_comes_close_to_the_truth_and_not_past_it() {
    let model = trained(300_000);
    assert!(model.is_valid(&Stencil::nearest(NEIGHBOURS)));
    assert!(!model.is_valid(&Stencil::nearest(NEIGHBOURS - 1)));
    let exact = blocks(&source(), Reading::Dithered, 50_000);
    let centres = blocks(&source(), Reading::Centres, 50_000);
    let shortfall = mean_score(&exact, &source().0.conditional()) - mean_score(&centres, &model);
    assert!((0.0..0.03).contains(&shortfall), "{shortfall}");
}

#[test]
fn adapting_gains_on_data_unlike_the_training_data() {
    let model = trained(50_000);
    let white_noise = Gsm::new(Matrix::identity(NEIGHBOURS + 1), Scales::single());
    let blocks = blocks(&GsmSource(white_noise), Reading::Centres, 40 * ROWS);
    let fixed = scores_in_order(&model, &blocks);
    let adapting = scores_in_order(&model.with_adaptation(3e-3), &blocks);
    assert_eq!(fixed[0], adapting[0]);
    let gain = adapting[39] - fixed[39];
    assert!(gain > 0.05, "{gain}");
}

/// The mean score of each block, after learning from those before it.
fn scores_in_order(model: &Network, blocks: &[Block]) -> Vec<f64> {
    let mut scorer = model.scorer();
    let mut scores = Vec::new();
    for block in blocks {
        scores.push(scorer.predict(block).score(block).total(ROWS) / ROWS as f64);
        scorer.learn(block);
    }
    scores
}

#[test]
fn each_prior_fits_its_network() {
    for prior in Prior::ALL {
        let stencil = Stencil::half_disc(prior.radius);
        let inputs = Inputs::fit(&[with_surroundings(&stencil)]);
        let network = Network {
            parameters: Prior::of(prior.shape, &stencil)
                .unwrap()
                .weights_for(&inputs),
            curvature: prior.shape.flat_curvature(&inputs),
            inputs,
            shape: prior.shape,
            adaptation: 0.0,
        };
        assert!(
            network.is_valid(&stencil),
            "{}: run cargo xtask train-prior",
            prior.name
        );
        assert!(network.to_prior() == prior.bytes, "{}", prior.name);
    }
}
