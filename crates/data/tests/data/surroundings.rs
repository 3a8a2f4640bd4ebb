//! The summaries of the wider past, against plain code.

use mirate_core::{Block, COPIED_NEIGHBOURS, NO_LEVEL, Plane, Reading, Stencil, Surroundings};
use mirate_data::Gatherer;
use mirate_numerics::simd::at_each_level;
use mirate_numerics::{Matrix, dot};

use crate::{image, load, noise};

const WIDTH: usize = 150;

fn surroundings(plane: &Plane, row: usize, columns: std::ops::Range<usize>) -> Surroundings {
    let stencil = Stencil::half_disc(4);
    let mut block = Block::new(&stencil, Reading::Surroundings);
    Gatherer::new(&stencil).append(plane, row, columns, &mut block);
    *block.surroundings.unwrap()
}

fn plain_prediction(plane: &Plane, row: i32, column: i32) -> f64 {
    let value = |row: i32, column: i32| {
        f64::from(plane.cells[usize::from(plane.row(row as usize)[column as usize])].centre())
    };
    let base = |row, column| (value(row, column - 1) + value(row - 1, column)) / 2.0;
    let mut lags = Stencil::nearest(12).lags();
    lags.remove(1);
    let variables = |row, column| -> Vec<f64> {
        lags.iter()
            .map(|(down, across)| value(row + down, column + across) - base(row, column))
            .collect()
    };
    let floor = f64::from(plane.cells[plane.cells.len() / 2].width()) / 2.0;
    let mut sums = Matrix::from_fn(12, 12, |i, j| 0.3 * f64::from(i == j));
    for (down, across) in itertools::iproduct!(-6..=0, -8..=8).filter(|&lag| lag < (0, 0)) {
        let x = variables(row + down, column + across);
        let energy = floor * floor + dot(&x[..11], &x[..11]) / 11.0 + 0.3 * x[11] * x[11];
        let weight = 0.8f64.powi(across.abs() - down) / energy;
        sums = Matrix::from_fn(12, 12, |i, j| sums[(i, j)] + weight * x[i] * x[j]);
    }
    let beta = sums.cholesky().unwrap().lower_inverse().last_regression();
    base(row, column) + dot(&beta, &variables(row, column)[..11])
}

#[test]
fn the_local_fit_matches_plain_least_squares_in_runs_of_any_length() {
    let texture = |y: usize, x: usize| {
        (60.0 * ((x + 2 * y) as f64 / 3.0).sin() + noise(0, y, x) / 16.0).round()
    };
    let plane = &load(&[image(30, WIDTH, texture)]).images[0].plane;
    at_each_level(|| {
        let whole_row = surroundings(plane, 20, 0..WIDTH);
        for column in (10..WIDTH - 10).step_by(7) {
            let expected = plain_prediction(plane, 20, column as i32);
            assert!(
                (f64::from(whole_row.predictions[0][column]) - expected).abs() < 1e-3,
                "{column}"
            );
            let alone = surroundings(plane, 20, column..column + 1);
            assert_eq!(alone.predictions[0][0], whole_row.predictions[0][column]);
        }
    });
}

#[test]
fn a_context_recalls_its_level_only_after_it_has_occurred() {
    let plane = &load(&[image(40, 60, |y, x| noise(0, y % 20, x))]).images[0].plane;
    let recalled =
        |row| surroundings(plane, row, 0..60).candidates[COPIED_NEIGHBOURS][..60].to_vec();
    assert!(recalled(10).iter().all(|&level| level == NO_LEVEL));
    let levels: Vec<f32> = plane.row(30).iter().map(|&level| level.into()).collect();
    assert_eq!(recalled(30), levels);
}

#[test]
fn the_roughness_of_a_band_is_the_mean_mixed_difference_of_its_present_squares() {
    let with_hole = |y: usize, x: usize| {
        if (y, x) == (19, 60) {
            f64::NAN
        } else {
            noise(0, y, x)
        }
    };
    let plane = &load(&[image(40, WIDTH, with_hole)]).images[0].plane;
    let value = |row: usize, column: usize| {
        let level = *plane.row(row).get(column)?;
        Some(plane.cells.get(usize::from(level))?.centre())
    };
    let mixed = |(row, column): (usize, usize)| {
        let step = |row| Some(value(row, column + 1)? - value(row, column)?);
        Some((step(row)? - step(row - 1)?).abs())
    };
    let whole_row = surroundings(plane, 39, 0..WIDTH);
    for (band, rows, aside) in [(2, [31, 27], 8), (3, [19, 7], 24)] {
        for column in (0..WIDTH).step_by(5) {
            let tile = column / 8 * 8;
            let squares = itertools::iproduct!(rows, tile.saturating_sub(aside)..tile + 8 + aside);
            let differences: Vec<f32> = squares.filter_map(mixed).collect();
            let expected = differences.iter().sum::<f32>() / differences.len() as f32;
            let found = whole_row.spreads[band][column];
            assert!((found - expected).abs() < 1e-5, "{column}");
            assert_eq!(
                surroundings(plane, 39, column..column + 1).spreads[band][0],
                found
            );
        }
    }
}
