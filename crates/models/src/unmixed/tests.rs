use mirate_core::{Samples, Seed, Silent};
use mirate_numerics::ROWS;
use rand::RngExt;
use rand_distr::Exp1;

use super::fit::Likelihood;
use super::*;
use crate::minibatch::Stochastic;
use crate::testing::{GsmSource, assert_close, check_gradient, known_gsm};
use crate::{DcApart, DcSplit, Gsm, Schedule, Whitened};

const SCHEDULE: Schedule = Schedule {
    patches: 400_000,
    batch: 512,
    rate: 0.02,
};

const SPHERICAL: [f32; 7] = [0.4, 0.3, -0.4, -0.7, -0.2, 0.3, -1.0];

/// Four Laplace sources under a mixing matrix of determinant 1.
fn mixed_laplace(seed: u64) -> Samples {
    let mut rng = Seed::new(seed).rng();
    let block = |_| {
        let mut x: Vec<Column> = (0..4)
            .map(|_| Column::from_fn(|_| rng.sample::<f32, _>(Exp1) - rng.sample::<f32, _>(Exp1)))
            .collect();
        for (target, source) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            x[target] = Column::from_fn(|row| x[target][row] + 0.6 * x[source][row]);
        }
        x
    };
    Samples {
        blocks: (0..60).map(block).collect(),
    }
}

#[test]
fn both_densities_integrate_to_one() {
    let filters = Matrix::from_fn(2, 2, |i, j| [[1.2, 0.3], [-0.5, 0.9]][i][j]);
    for (sources, shape) in [
        (Sources::Independent, &[0.0, 0.5][..]),
        (Sources::Spherical, &SPHERICAL),
    ] {
        let (model, step) = (Unmixed::new(&filters, sources, shape), 0.04);
        let axis = Column::from_fn(|i| (i as f32 - 255.5) * step);
        let line = |&y: &f32| {
            model
                .log_density(&[axis, Column::filled(y)])
                .iter()
                .map(|log| f64::from(log.exp() * step * step))
                .sum::<f64>()
        };
        assert_close(&[axis.iter().map(line).sum()], &[1.0], 2e-3);
    }
}

#[test]
fn both_gradients_match_central_differences() {
    let data = Whitened::new(mixed_laplace(1));
    for (sources, shape) in [
        (Sources::Independent, &[0.5, 0.4, 0.6, 0.7][..]),
        (Sources::Spherical, &SPHERICAL),
    ] {
        let objective = Likelihood {
            data: &data,
            validation: data.samples(),
            sources,
        };
        let filters = Matrix::from_fn(4, 4, |i, j| {
            f64::from(i == j) + 0.2 * ((3 * i + j) as f64).sin()
        })
        .to_f32();
        check_gradient(
            &[&filters, shape].concat(),
            &[16, shape.len()],
            |parameters, gradient| {
                objective.add_block(
                    parameters,
                    Seed::new(2),
                    &mut objective.workspace(),
                    gradient,
                ) + objective.add_constant(parameters, ROWS, gradient)
            },
        );
    }
}

#[test]
fn ica_finds_laplace_sources_and_the_lp_model_their_exponent() {
    let (data, validation, test) = (
        Whitened::new(mixed_laplace(3)),
        mixed_laplace(4),
        mixed_laplace(5),
    );
    let ica = Unmixed::fit_ica(&data, &validation, SCHEDULE, Seed::new(6), &Silent)
        .unwrap()
        .model;
    let lp = ica
        .fit_lp_spherical(&data, &validation, SCHEDULE, Seed::new(7), &Silent)
        .unwrap()
        .model;
    // Independent Laplace sources are also L1-spherical.
    for model in [ica, lp] {
        assert_close(
            &[test.mean(|x| model.log_density(x)), model.exponent()],
            &[-4.0 * (1.0 + 2f64.ln()), 1.0],
            0.04,
        );
    }
}

#[test]
fn setting_the_constant_component_apart_loses_nothing_on_white_noise() {
    let source = GsmSource(Gsm::new(Matrix::identity(6), known_gsm(6, 1).scales));
    let (samples, test) = (source.samples(20_000, 8), source.samples(20_000, 9));
    let split = DcSplit::fit(&samples);
    let model = DcApart {
        rest: Gsm::fit(&Whitened::new(split.rest(&samples)), 1, &Silent)
            .unwrap()
            .model,
        split,
    };
    assert_close(
        &[test.mean(|x| model.log_density(x))],
        &[test.mean(|x| source.0.log_density(x))],
        0.003,
    );
}
