//! Each `f32` kernel against plain `f64` code.

use mirate_numerics::dense::{self, Write};
use mirate_numerics::optimize::{Adam, Ascent, Evaluation, Lbfgs};
use mirate_numerics::simd::{self, Simd};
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
    let mut results = [Column::ZERO; 2];
    for row in simd::rows(simd) {
        results[0].store(simd, row, simd::exp(simd, x.load(simd, row)));
        results[1].store(simd, row, simd::ln(simd, positive.load(simd, row)));
    }
    results
}

#[test]
fn exp_and_ln_are_as_accurate_as_documented() {
    for (uniform, range) in random_columns(40, 1).iter().zip(1..) {
        let x = Column::from_fn(|i| uniform[i] * range as f32);
        let positive = Column::from_fn(|i| (2.0 * x[i]).exp());
        let [exp, ln] = vectorized!(simd => exp_and_ln(simd, &x, &positive));
        for i in 0..ROWS {
            let (x, truth) = (f64::from(x[i]), f64::from(positive[i]).ln());
            assert!(
                (f64::from(exp[i]) / x.exp() - 1.0).abs() < 4e-6 + 1e-7 * x.abs(),
                "exp {x}"
            );
            assert!(
                (f64::from(ln[i]) - truth).abs() < 2e-7 * truth.abs().max(1.0),
                "ln at {truth}"
            );
        }
    }
}

#[test]
fn softmax_survives_huge_logits() {
    let logits: Vec<_> = random_columns(7, 2)
        .iter()
        .map(|c| Column::from_fn(|i| c[i] * i as f32))
        .collect();
    let (mut weights, mut totals) = (logits.clone(), Column::ZERO);
    vectorized!(simd => simd::softmax_rows(simd, &mut weights, &mut totals));
    for i in 0..ROWS {
        let row: Vec<f64> = logits.iter().map(|column| column[i].into()).collect();
        assert!((f64::from(totals[i]) - log_sum_exp(&row)).abs() < 1e-4);
        assert!((f64::from(weights[3][i]) - (row[3] - log_sum_exp(&row)).exp()).abs() < 1e-4);
    }
}

#[test]
fn triangular_and_gram_kernels_match_dense_products_at_every_size() {
    for size in (1..=13).chain([25, 42]) {
        let (x, weights) = (random_columns(size, 3), random_columns(1, 4)[0]);
        let lower = Matrix::from_fn(size, size, |i, j| {
            if j <= i {
                ((3 * i + j) as f64).cos()
            } else {
                0.0
            }
        });
        let expected = as_matrix(&x).times(&lower.transposed());
        let mut z = x.clone();
        Triangular::new(&lower).apply(&mut z);
        assert_close(&as_matrix(&z), &expected, 1e-5);

        let norms = Matrix::from_fn(ROWS, 1, |i, _| {
            (0..size).map(|j| expected[(i, j)].powi(2)).sum()
        });
        assert_close(
            &as_matrix(&[Triangular::new(&lower).squared_norms(&x)]),
            &norms,
            1e-3,
        );

        let mut gram = Gram::new(size);
        gram.add_block(&weights, &x);
        let weighted = Matrix::from_fn(size, ROWS, |j, i| {
            f64::from(x[j][i]) * f64::from(weights[i])
        });
        assert_close(&gram.mean(1), &weighted.times(&as_matrix(&x)), 1e-4);
    }
}

#[test]
fn dense_layers_match_dense_products() {
    let (input, output) = (random_columns(5, 5), random_columns(3, 6));
    let weights = &random_columns(1, 7)[0][..15];
    let matrix = |values: &[f32]| Matrix::from_fn(5, 3, |i, j| values[5 * j + i].into());

    let (mut forward, mut backward, mut outer) = (Column::zeros(3), Column::zeros(5), [0.0; 15]);
    dense::forward(&mut forward, Write::Replace, &input, weights);
    dense::backward(&mut backward, Write::Add, &output, weights);
    dense::add_outer(&mut outer, &input, &output);
    assert_close(
        &as_matrix(&forward),
        &as_matrix(&input).times(&matrix(weights)),
        1e-5,
    );
    assert_close(
        &as_matrix(&backward),
        &as_matrix(&output).times(&matrix(weights).transposed()),
        1e-5,
    );
    assert_close(
        &matrix(&outer),
        &as_matrix(&input).transposed().times(&as_matrix(&output)),
        1e-4,
    );
}

#[test]
fn parallel_sums_round_alike_on_any_number_of_threads() {
    let terms: Vec<f32> = (1..10_000).map(|i| (i as f32).sin() * i as f32).collect();
    let sum_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            ordered_sum(
                &terms,
                || 0f32,
                |sum, term| *sum += term,
                |sum, part| *sum += part,
            )
        })
    };
    assert_eq!(sum_on(1).to_bits(), sum_on(5).to_bits());
}

#[test]
fn lbfgs_climbs_the_rosenbrock_ridge() {
    let mut ridge = |p: &[f64]| {
        let (miss, bend) = (1.0 - p[0], p[1] - p[0] * p[0]);
        let gradient = vec![2.0 * miss + 400.0 * bend * p[0], -200.0 * bend];
        Evaluation {
            value: -miss * miss - 100.0 * bend * bend,
            gradient,
            em_step: vec![],
        }
    };
    let mut ascent = Ascent::new(Lbfgs::default(), vec![-1.2, 1.0], &mut ridge);
    (0..60).take_while(|_| ascent.step(&mut ridge)).count();
    assert!(ascent.position().iter().all(|x| (x - 1.0).abs() < 1e-6));
}

#[test]
fn adam_finds_the_top_of_a_badly_scaled_bowl() {
    let (mut adam, mut position) = (Adam::new(2), [0.0f32; 2]);
    for step in 0..500 {
        let gradient = [1e3 * (1.0 - position[0]), 1e-3 * (-2.0 - position[1])];
        adam.step(
            &mut position,
            &gradient,
            1.0,
            0.05 * (1.0 - step as f32 / 500.0),
        );
    }
    assert!((position[0] - 1.0).abs() < 1e-3 && (position[1] + 2.0).abs() < 1e-3);
}
