use mirate_core::{Samples, Seed, Silent};
use mirate_numerics::ROWS;
use mirate_numerics::simd::at_each_level;
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::fit::Likelihood;
use super::*;
use crate::minibatch::Stochastic;
use crate::testing::{GsmSource, assert_close, check_gradient};
use crate::{DcApart, DcSplit, Gsm, Scales, Schedule, Whitened};

const SCHEDULE: Schedule = Schedule {
    patches: 400_000,
    batch: 512,
    rate: 0.02,
};

/// The shape of an Lp-spherical density with two radial components.
const SPHERICAL: [f32; 7] = [0.4, 0.3, -0.4, -0.7, -0.2, 0.3, -1.0];

/// Four Laplace sources under a mixing matrix of determinant 1.
fn mixed_laplace(seed: u64) -> Samples {
    let mut rng = Seed::new(seed).rng();
    let mut blocks = Vec::new();
    for _ in 0..60 {
        let mut x: Vec<Column> = (0..4).map(|_| laplace_column(&mut rng)).collect();
        for (target, source) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            x[target] = Column::from_fn(|row| x[target][row] + 0.6 * x[source][row]);
        }
        blocks.push(x);
    }
    Samples { blocks }
}

fn laplace_column(rng: &mut impl Rng) -> Column {
    Column::from_fn(|_| rng.sample::<f32, _>(Exp1) - rng.sample::<f32, _>(Exp1))
}

fn score(model: &dyn Joint, samples: &Samples) -> f64 {
    samples.mean(|x| model.log_density(x))
}

#[test]
fn both_densities_integrate_to_one() {
    let filters = Matrix::from_fn(2, 2, |i, j| [[1.2, 0.3], [-0.5, 0.9]][i][j]);
    for (sources, shape) in [
        (Sources::Independent, &[0.0, 0.5][..]),
        (Sources::Spherical, &SPHERICAL),
    ] {
        let model = Unmixed::new(&filters, sources, shape);
        at_each_level(|| assert_close(integral(&model), 1.0, 2e-3));
    }
}

/// Of a density in two dimensions, by the midpoint rule.
fn integral(model: &Unmixed) -> f64 {
    const STEP: f32 = 0.04;
    let axis = Column::from_fn(|i| (i as f32 - 255.5) * STEP);
    let mut integral = 0.0;
    for &y in axis.iter() {
        for log_density in *model.log_density(&[axis, Column::filled(y)]) {
            integral += f64::from(log_density.exp() * STEP * STEP);
        }
    }
    integral
}

#[test]
fn both_gradients_match_central_differences() {
    let data = Whitened::new(mixed_laplace(1));
    let filters = Matrix::from_fn(4, 4, |i, j| {
        f64::from(i == j) + 0.2 * ((3 * i + j) as f64).sin()
    });
    for (sources, shape) in [
        (Sources::Independent, &[0.5, 0.4, 0.6, 0.7][..]),
        (Sources::Spherical, &SPHERICAL),
    ] {
        let objective = Likelihood {
            data: &data,
            validation: data.samples(),
            sources,
        };
        let evaluate = |parameters: &[f32], gradient: &mut [f32]| {
            let mut workspace = objective.workspace();
            let of_block = objective.add_block(parameters, Seed::new(2), &mut workspace, gradient);
            of_block + objective.add_constant(parameters, ROWS, gradient)
        };
        let parameters = [&filters.to_f32(), shape].concat();
        at_each_level(|| check_gradient(&parameters, &[16, shape.len()], evaluate));
    }
}

#[test]
fn ica_finds_laplace_sources_and_the_lp_model_their_exponent() {
    let data = Whitened::new(mixed_laplace(3));
    let validation = mixed_laplace(4);
    let ica = Unmixed::fit_ica(&data, &validation, SCHEDULE, Seed::new(6), &Silent);
    let ica = ica.unwrap().model;
    let lp = ica.fit_lp_spherical(&data, &validation, SCHEDULE, Seed::new(7), &Silent);
    let entropy = 4.0 * (1.0 + 2f64.ln());
    // Independent Laplace sources are also L1-spherical.
    for model in [ica, lp.unwrap().model] {
        assert_close(score(&model, &mixed_laplace(5)), -entropy, 0.04);
        assert_close(model.exponent(), 1.0, 0.04);
    }
}

#[test]
fn setting_the_constant_component_apart_loses_nothing_on_white_noise() {
    let source = GsmSource(Gsm::new(Matrix::identity(6), Scales::single()));
    let samples = source.samples(20_000, 8);
    let split = DcSplit::fit(&samples);
    let data = Whitened::new(split.rest(&samples));
    let rest = Gsm::fit(&data, 1, &Silent).unwrap().model;
    let model = DcApart { split, rest };
    let test = source.samples(20_000, 9);
    assert_close(score(&model, &test), score(&source.0, &test), 0.003);
}
