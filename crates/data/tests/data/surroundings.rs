//! The summaries of the wider past, against plain code.

use std::sync::Arc;

use mirate_core::{
    Block, COPIED_NEIGHBOURS, EarlierPlane, MISSING, NO_LEVEL, Plane, PlaneOffset, Reading,
    Stencil, Surroundings,
};
use mirate_data::{Gatherer, Wavefront};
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

/// All that a model reads of one patch.
fn inputs(block: &Block, patch: usize) -> Vec<f32> {
    let around = block.surroundings.as_ref().unwrap();
    let columns = [
        block.neighbours(),
        &around.predictions,
        &around.errors,
        &around.spreads,
        &around.phases,
        &around.candidates,
    ];
    columns
        .into_iter()
        .flatten()
        .map(|column| column[patch])
        .collect()
}

/// Drawing a plane again, pixel for pixel, must show a model what scoring it does.
fn assert_fronts_match_runs(whole: &Plane) {
    let planes: Vec<_> = whole.earlier.iter().map(|earlier| earlier.offset).collect();
    let stencil = Stencil::half_disc(4).with_planes(&planes);
    let mut whole = whole.clone();
    whole.recall = None;
    let mut drawn = whole.clone();
    Arc::make_mut(&mut drawn.levels).fill(MISSING);
    let wavefront = Wavefront::new(&drawn, &stencil, Reading::Surroundings);
    let mut gatherers = wavefront.gatherers(&stencil, 1);
    let mut runs = Gatherer::new(&stencil);
    let mut expected = Block::new(&stencil, Reading::Surroundings);
    for _ in 0..wavefront.steps() {
        let fronts: Vec<_> = gatherers.iter().map(|front| front.pixels()).collect();
        let places: Vec<usize> = (fronts.iter().flatten())
            .map(|pixel| pixel.row * whole.width + pixel.column)
            .collect();
        for &at in &places {
            assert_eq!(drawn.levels[at], MISSING);
            Arc::make_mut(&mut drawn.levels)[at] = 0;
        }
        for (gatherer, pixels) in gatherers.iter_mut().zip(&fronts) {
            let block = gatherer.advance(&drawn, pixels);
            for pixel in pixels {
                expected.len = 0;
                runs.append(
                    &whole,
                    pixel.row,
                    pixel.column..pixel.column + 1,
                    &mut expected,
                );
                assert_eq!(
                    inputs(block, pixel.patch),
                    inputs(&expected, 0),
                    "{pixel:?}"
                );
            }
        }
        for at in places {
            Arc::make_mut(&mut drawn.levels)[at] = whole.levels[at];
        }
    }
    assert!(drawn.levels == whole.levels);
}

#[test]
fn a_front_gathers_what_runs_do() {
    // One and two vectors of lanes, which must each take a second row.
    for (height, width) in [(40, 156), (36, 170), (3, 20)] {
        let images =
            load(&[0, 1].map(|seed| image(height, width, |y, x| noise(seed, y, x)))).images;
        let mut plane = images[0].plane.clone();
        at_each_level(|| assert_fronts_match_runs(&plane));
        plane.earlier = vec![
            EarlierPlane {
                offset: PlaneOffset::new(0, 1),
                plane: None,
            },
            EarlierPlane {
                offset: PlaneOffset::new(1, 0),
                plane: Some(images[1].plane.alone()),
            },
        ];
        assert_fronts_match_runs(&plane);
    }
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
