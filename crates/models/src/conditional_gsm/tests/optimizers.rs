//! Where each optimiser goes.

use std::f64::consts::LN_2;

use mirate_core::{Seed, Silent};
use mirate_numerics::Matrix;

use super::{perturbed, plain_data};
use crate::conditional_gsm::coordinates::Coordinates;
use crate::conditional_gsm::sweep::{Need, Sweep};
use crate::testing::{GsmSource, assert_all_close, assert_close, known_gsm};
use crate::{ConditionalGsm, ConditionalOptions, Gsm, Optimizer, Whitened};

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
        let data = plain_data(size, 3, 500);
        let base = known_gsm(size, components).conditional();
        let iterates = Optimizer::Cem.iterates(perturbed(&base, distance, &mut rng), &data);
        let scores: Vec<f64> = iterates.take(40).map(|iterate| iterate.score).collect();
        assert_eq!(scores.len(), 40);
        assert!(scores.is_sorted_by(|a, b| *a <= b + 1e-10), "{scores:?}");
        assert!(scores[39] > scores[0], "{scores:?}");
    }
}

#[test]
fn qn2_and_lbfgs_find_one_optimum_where_conditional_em_rests() {
    let data = plain_data(5, 2, 2000);
    let coordinates = Coordinates::for_em(4);
    let [qn2, lbfgs] = [Optimizer::Qn2, Optimizer::Lbfgs].map(|optimizer| {
        let iterates = optimizer.iterates(known_gsm(5, 2).conditional(), &data);
        iterates.take(120).last().unwrap()
    });
    assert_close(qn2.score / LN_2, lbfgs.score / LN_2, 1e-8);
    for model in [qn2.model, lbfgs.model] {
        let position = coordinates.pack(&model);
        let gradient = coordinates.evaluate(&data, &position).gradient;
        assert_all_close(&gradient, &vec![0.0; position.len()], 1e-6);
        let (next, _) = model.cem_step(&data).unwrap();
        assert_all_close(&coordinates.pack(&next), &position, 1e-8);
    }
}

#[test]
fn every_optimiser_improves_on_a_poor_joint_model() {
    let source = GsmSource(known_gsm(5, 3));
    let test = source.samples(20_000, 7);
    let score = |model: &ConditionalGsm| test.sweep(model, Need::Value).value;
    let truth = score(&source.0.conditional());
    let poor = Gsm::new(Matrix::identity(5), known_gsm(5, 3).scales);
    let first_shortfall = truth - score(&poor.conditional());
    for (optimizer, allowed) in [
        (Optimizer::Cem, 0.5 * first_shortfall),
        (Optimizer::Qn2, 0.005),
        (Optimizer::Lbfgs, 0.005),
    ] {
        let data = Whitened::new(source.samples(10_000, 6));
        let validation = source.samples(5000, 8);
        let options = ConditionalOptions {
            optimizer,
            max_passes: 60,
        };
        let fit = ConditionalGsm::fit(&poor, data, validation, options, &Silent).unwrap();
        let shortfall = truth - score(&fit.model);
        assert!(shortfall < allowed, "{optimizer:?}: {shortfall}");
    }
}
