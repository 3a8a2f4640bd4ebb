//! Each `f32` kernel against plain `f64` code, at every SIMD level, and the optimisers.

use mirate_numerics::dense::{self, Write};
use mirate_numerics::optimize::{
    Adam, Ascent, Damping, Evaluation, Factor, Lbfgs, Optimiser, Shampoo,
};
use mirate_numerics::simd::{self, Simd, at_each_level};
use mirate_numerics::{
    Column, Gram, Matrix, ROWS, Triangular, log_sum_exp, ordered_sum, vectorized,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn random_columns(count: usize, seed: u64) -> Vec<Column> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count)
        .map(|_| Column::from_fn(|_| rng.random_range(-1.0..1.0)))
        .collect()
}

fn as_matrix(columns: &[Column]) -> Matrix {
    Matrix::from_fn(ROWS, columns.len(), |i, j| columns[j][i].into())
}

#[track_caller]
fn assert_close(actual: &Matrix, expected: &Matrix, tolerance: f64) {
    assert_eq!(actual.values().len(), expected.values().len());
    for (actual, expected) in actual.values().iter().zip(expected.values()) {
        assert!(
            (actual - expected).abs() <= tolerance,
            "{actual} is not {expected}"
        );
    }
}

#[inline(always)]
fn exp_and_ln<S: Simd>(simd: S, x: &Column, positive: &Column) -> [Column; 2] {
    let mut exp = Column::ZERO;
    let mut ln = Column::ZERO;
    for row in simd::rows(simd) {
        exp.store(simd, row, simd::exp(simd, x.load(simd, row)));
        ln.store(simd, row, simd::ln(simd, positive.load(simd, row)));
    }
    [exp, ln]
}

#[test]
fn exp_and_ln_are_as_accurate_as_documented() {
    for (uniform, range) in random_columns(40, 1).iter().zip(1..) {
        let x = Column::from_fn(|i| uniform[i] * range as f32);
        let positive = Column::from_fn(|i| (2.0 * x[i]).exp());
        for [exp, ln] in at_each_level(|| vectorized!(simd => exp_and_ln(simd, &x, &positive))) {
            for i in 0..ROWS {
                let x = f64::from(x[i]);
                let exp_error = f64::from(exp[i]) / x.exp() - 1.0;
                assert!(exp_error.abs() < 4e-6 + 1e-7 * x.abs(), "exp {x}");
                let true_ln = f64::from(positive[i]).ln();
                let ln_error = f64::from(ln[i]) - true_ln;
                assert!(
                    ln_error.abs() < 2e-7 * true_ln.abs().max(1.0),
                    "ln at {true_ln}"
                );
            }
        }
    }
}

#[test]
fn softmax_survives_huge_logits() {
    let mut logits = random_columns(7, 2);
    for column in &mut logits {
        *column = Column::from_fn(|i| column[i] * i as f32);
    }
    at_each_level(|| {
        let mut weights = logits.clone();
        let mut totals = Column::ZERO;
        vectorized!(simd => simd::softmax_rows(simd, &mut weights, &mut totals));
        for i in 0..ROWS {
            let row: Vec<f64> = logits.iter().map(|column| column[i].into()).collect();
            let log_total = log_sum_exp(&row);
            assert!((f64::from(totals[i]) - log_total).abs() < 1e-4);
            assert!((f64::from(weights[3][i]) - (row[3] - log_total).exp()).abs() < 1e-4);
        }
    });
}

/// Every remainder of a panel and of a tile, and two sizes of real stencils.
fn sizes() -> impl Iterator<Item = usize> {
    (1..=13).chain([25, 42])
}

#[test]
fn triangular_kernels_match_dense_products_at_every_size() {
    for size in sizes() {
        let x = random_columns(size, 3);
        let lower = Matrix::from_fn(size, size, |i, j| {
            f64::from(j <= i) * ((3 * i + j) as f64).cos()
        });
        let expected = as_matrix(&x).times(&lower.transposed());
        let expected_norms = Matrix::from_fn(ROWS, 1, |i, _| {
            (0..size).map(|j| expected[(i, j)].powi(2)).sum()
        });
        let packed = Triangular::new(&lower);
        at_each_level(|| {
            let mut z = x.clone();
            packed.apply(&mut z);
            assert_close(&as_matrix(&z), &expected, 1e-5);
            assert_close(
                &as_matrix(&[packed.squared_norms(&x)]),
                &expected_norms,
                1e-3,
            );
        });
    }
}

#[test]
fn gram_sums_match_dense_products_at_every_size() {
    for size in sizes() {
        let x = random_columns(size, 3);
        let weights = random_columns(1, 4)[0];
        let weighted = Matrix::from_fn(size, ROWS, |j, i| {
            f64::from(x[j][i]) * f64::from(weights[i])
        });
        let expected = weighted.times(&as_matrix(&x));
        at_each_level(|| {
            let mut gram = Gram::new(size);
            gram.add_block(&weights, &x);
            assert_close(&gram.mean(1), &expected, 1e-4);
        });
    }
}

#[test]
fn dense_layers_match_dense_products() {
    let input = random_columns(5, 5);
    let output = random_columns(3, 6);
    let weights = &random_columns(1, 7)[0][..15];
    let matrix = |values: &[f32]| Matrix::from_fn(5, 3, |i, j| values[5 * j + i].into());

    let mut forward = Column::zeros(3);
    dense::forward(&mut forward, Write::Replace, &input, weights);
    let expected = as_matrix(&input).times(&matrix(weights));
    assert_close(&as_matrix(&forward), &expected, 1e-5);

    let mut backward = Column::zeros(5);
    dense::backward(&mut backward, Write::Add, &output, weights);
    let expected = as_matrix(&output).times(&matrix(weights).transposed());
    assert_close(&as_matrix(&backward), &expected, 1e-5);

    let mut outer = [0.0; 15];
    dense::add_outer(&mut outer, &input, &output);
    let expected = as_matrix(&input).transposed().times(&as_matrix(&output));
    assert_close(&matrix(&outer), &expected, 1e-4);
}

#[test]
fn parallel_sums_round_alike_on_any_number_of_threads() {
    let terms: Vec<f32> = (1..10_000).map(|i| (i as f32).sin() * i as f32).collect();
    let add = |sum: &mut f32, term: &f32| *sum += term;
    let [alone, in_parallel] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap()
            .install(|| ordered_sum(&terms, || 0.0, add, add))
    });
    assert_eq!(alone.to_bits(), in_parallel.to_bits());
}

fn rosenbrock_ridge(position: &[f64]) -> Evaluation {
    let miss = 1.0 - position[0];
    let bend = position[1] - position[0] * position[0];
    Evaluation {
        value: -miss * miss - 100.0 * bend * bend,
        gradient: vec![2.0 * miss + 400.0 * bend * position[0], -200.0 * bend],
        em_step: Vec::new(),
    }
}

#[test]
fn lbfgs_climbs_the_rosenbrock_ridge() {
    let mut ascent = Ascent::new(Lbfgs::default(), vec![-1.2, 1.0], &mut rosenbrock_ridge);
    for _ in 0..60 {
        ascent.step(&mut rosenbrock_ridge);
    }
    assert!(ascent.position().iter().all(|x| (x - 1.0).abs() < 1e-6));
}

#[test]
fn adam_finds_the_top_of_a_badly_scaled_bowl() {
    at_each_level(|| {
        let mut adam = Adam::new(2);
        let mut position = [0.0f32; 2];
        for step in 0..500 {
            let gradient = [1e3 * (1.0 - position[0]), 1e-3 * (-2.0 - position[1])];
            let rate = 0.05 * (1.0 - step as f32 / 500.0);
            adam.step(&mut position, &gradient, 1.0, rate);
        }
        assert!((position[0] - 1.0).abs() < 1e-3);
        assert!((position[1] + 2.0).abs() < 1e-3);
    });
}

/// The squared error that is left of a regression on inputs that are almost the same.
fn error_after_steps(mut optimiser: impl Optimiser) -> f64 {
    const STEPS: usize = 400;
    let truth: Vec<f32> = (0..8 * 4).map(|entry| (entry as f32).sin()).collect();
    let mut weights = vec![0.0; truth.len()];
    let mut errors = Column::zeros(4);
    for step in 0..STEPS {
        let mut x = random_columns(8, step as u64);
        let common = x[0];
        for column in &mut x[1..] {
            *column = Column::from_fn(|row| common[row] + 0.05 * column[row]);
        }
        let miss: Vec<f32> = truth
            .iter()
            .zip(&weights)
            .map(|(truth, weight)| truth - weight)
            .collect();
        dense::forward(&mut errors, Write::Replace, &x, &miss);
        let mut gradient = vec![0.0; truth.len()];
        dense::add_outer(&mut gradient, &x, &errors);
        let rate = 0.01 * (1.0 - step as f32 / STEPS as f32);
        optimiser.clipped_step(&mut weights, &gradient, ROWS, rate);
    }
    as_matrix(&errors)
        .values()
        .iter()
        .map(|error| error * error)
        .sum()
}

#[test]
fn shampoo_outruns_adam_where_inputs_are_correlated() {
    let damping = Damping {
        ridge: 1e-4,
        power: 0.5,
    };
    let shampoo = || Shampoo::new([([8, 4].map(|size| Factor::new(size, damping)), 1.0)], 0.9);
    at_each_level(|| {
        let error = error_after_steps(shampoo());
        let of_adam = error_after_steps(Adam::new(8 * 4));
        assert!(error < 0.5 * of_adam, "{error} against {of_adam}");
        assert_eq!(error, error_after_steps(shampoo().in_parallel()));
    });
}
