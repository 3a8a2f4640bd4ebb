use mirate_core::{PatchSource, Seed, Silent, Stencil};
use mirate_numerics::ROWS;

use super::*;
use crate::minibatch::mean_score;
use crate::testing::{GsmSource, check_gradient, known_gsm};
use crate::{Gsm, Schedule, Training};

const SHAPE: NetworkShape = NetworkShape {
    width: 16,
    depth: 2,
    components: 3,
};

fn blocks(source: &GsmSource, reading: Reading, count: usize) -> Vec<Block> {
    source.draw_blocks(&Stencil::nearest(12), reading, count, Seed::new(1))
}

fn trained(source: &GsmSource, patches: usize) -> Network {
    let training = Training {
        stencil: &Stencil::nearest(12),
        patches: source,
        validation: source,
        seed: Seed::new(2),
    };
    Network::fit(
        training,
        SHAPE,
        Schedule {
            patches,
            batch: 512,
            rate: 0.01,
        },
        &Silent,
    )
    .unwrap()
    .model
}

#[test]
fn the_gradient_matches_central_differences_on_a_partial_block_with_end_cells() {
    let mut block = blocks(&GsmSource(known_gsm(13, 3)), Reading::Centres, ROWS).remove(0);
    let inputs = Inputs::fit(std::slice::from_ref(&block));
    block.len = 400;
    block.cells.as_mut().unwrap().end[..60]
        .iter_mut()
        .zip([-1.0, 1.0].iter().cycle())
        .for_each(|(end, side)| *end = *side);
    let mut weights = SHAPE.initial_weights(inputs.count(), Seed::new(3));
    weights
        .iter_mut()
        .rev()
        .take(16 * 9)
        .for_each(|weight| *weight *= 10.0);
    let mut pass = Pass::new(&inputs, SHAPE);
    check_gradient(
        &weights,
        &[16 * inputs.count(), 256, 256, 256, 256, 16 * 9],
        |weights, gradient| {
            pass.predict(weights, &block);
            pass.add_gradient(weights, &block, gradient)
        },
    );
}

#[test]
fn a_fit_comes_close_to_the_truth_and_not_past_it() {
    let source = GsmSource(known_gsm(13, 3));
    let (model, truth) = (trained(&source, 300_000), source.0.conditional());
    assert!(model.is_valid(12) && !model.is_valid(11));
    let [exact, centres] =
        [Reading::Dithered, Reading::Centres].map(|reading| blocks(&source, reading, 50_000));
    let shortfall = mean_score(&exact, || truth.scorer()) - mean_score(&centres, || model.scorer());
    assert!((0.0..0.03).contains(&shortfall), "{shortfall}");
}

#[test]
fn adapting_gains_on_data_unlike_the_training_data() {
    let model = trained(&GsmSource(known_gsm(13, 3)), 50_000);
    let foreign = GsmSource(Gsm::new(
        mirate_numerics::Matrix::identity(13),
        crate::Scales::single(),
    ));
    let blocks = blocks(&foreign, Reading::Centres, 40 * ROWS);
    let scan = |model: &Network| {
        let mut scorer = model.scorer();
        let score = |block| {
            (
                scorer.predict(block).score(block).total(ROWS),
                scorer.learn(block),
            )
                .0
                / ROWS as f64
        };
        blocks.iter().map(score).collect::<Vec<f64>>()
    };
    let (fixed, adapting) = (scan(&model), scan(&model.clone().with_adaptation(3e-3)));
    assert_eq!(fixed[0], adapting[0]);
    assert!(
        adapting[39] > fixed[39] + 0.05,
        "{} against {}",
        adapting[39],
        fixed[39]
    );
}
