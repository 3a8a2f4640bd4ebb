//! Fields whose rates are known, and the theorems that hold for every field.

use mirate_core::{Bits, Lag};
use mirate_estimators::gaussian::{incremental, rate, square_information};
use mirate_estimators::{Estimator, PixelEntropy};

fn separable((i, j): Lag) -> f64 {
    0.9f64.powi(i.abs()) * 0.8f64.powi(j.abs())
}

fn moving_average((i, j): Lag) -> f64 {
    let along = |lag: i32| [1.25, 0.5, 0.0][lag.abs().min(2) as usize];
    along(i) * along(j)
}

fn diagonal((i, j): Lag) -> f64 {
    if i == -j { 0.8f64.powi(i.abs()) } else { 0.0 }
}

fn every_fourth((i, j): Lag) -> f64 {
    if i == 0 && j % 4 == 0 {
        0.9f64.powi(j.abs() / 4)
    } else {
        0.0
    }
}

/// The cumulative bounds for one size of square.
struct Square {
    side: f64,
    plain: f64,
    star: f64,
}

/// I_cum and I_cum* for sides 2 to `max_side`.
fn cumulative(field: fn(Lag) -> f64, max_side: usize) -> Vec<Square> {
    let informations = square_information(&field, max_side).unwrap();
    let mut squares = Vec::new();
    for (information, side) in informations[1..].iter().zip(2..) {
        let side = f64::from(side);
        squares.push(Square {
            side,
            plain: information.0 / (side * side),
            star: information.0 / (side * side - 1.0),
        });
    }
    squares
}

fn is_rising(values: impl IntoIterator<Item = f64>) -> bool {
    values.into_iter().is_sorted_by(|a, b| *a <= b + 1e-9)
}

#[test]
fn the_separable_markov_field_has_its_closed_forms() {
    const RATE: f64 = 1.934_929_932_3;
    for bound in incremental(&separable, 4).unwrap() {
        assert!((bound.0 - RATE).abs() < 1e-9);
    }
    for Square { side, plain, star } in cumulative(separable, 8) {
        assert!((plain - RATE * (side - 1.0) / side).abs() < 1e-9);
        assert!((star - RATE * side / (side + 1.0)).abs() < 1e-9);
    }
    // Lags of up to 256 leave out less than 0.9²⁵⁶ of the spectrum.
    assert!((rate(&separable, 512).unwrap().0 - RATE).abs() < 1e-10);
}

#[test]
fn a_field_that_is_not_markov_converges_to_its_rate() {
    let values = incremental(&moving_average, 8).unwrap();
    for (radius, expected) in [
        (1, 0.251_539),
        (2, 0.304_855),
        (3, 0.317_691),
        (8, 0.321_924),
    ] {
        assert!((values[radius - 1].0 - expected).abs() < 1e-6);
    }
    assert!((rate(&moving_average, 64).unwrap().0 - 1.25f64.log2()).abs() < 1e-10);
}

#[test]
fn the_upper_right_neighbour_counts() {
    assert!((incremental(&diagonal, 1).unwrap()[0].0 - 0.736_966).abs() < 1e-6);
    assert!((rate(&diagonal, 256).unwrap().0 - 0.736_966).abs() < 1e-6);
}

#[test]
fn the_theorems_hold() {
    for field in [separable, moving_average, diagonal, every_fourth] {
        let squares = cumulative(field, 13);
        let increments = incremental(&field, 12).unwrap();
        let limit = rate(&field, 512).unwrap().0 + 1e-3;
        assert!(is_rising(squares.iter().map(|square| square.plain)));
        assert!(is_rising(squares.iter().map(|square| square.star)));
        assert!(is_rising(increments.iter().map(|bits| bits.0)));
        for (square, increment) in squares.iter().zip(&increments) {
            assert!(is_rising([
                0.0,
                square.plain,
                square.star,
                increment.0,
                limit
            ]));
        }
    }
}

#[test]
fn at_equal_size_the_cumulative_bound_can_win() {
    assert!(incremental(&every_fourth, 3).unwrap()[2].0.abs() < 1e-12);
    assert!((cumulative(every_fourth, 5)[3].star - 0.249_576).abs() < 1e-6);
}

#[test]
fn an_invalid_covariance_has_no_values() {
    let invalid = |lag: Lag| if lag == (0, 0) { 1.0 } else { -0.9 };
    assert!(incremental(&invalid, 1).is_none());
    assert!(square_information(&invalid, 2).is_none());
    assert!(rate(&invalid, 8).is_none());
}

#[test]
fn the_star_applies_to_the_residual_alone() {
    let entropy = PixelEntropy {
        original: 3.0,
        modelled: 1.0,
    };
    let total = |estimator: Estimator| estimator.total(entropy, -1.0, 4);
    for (estimator, nats) in [
        (Estimator::Incremental, 2.0),
        (Estimator::Cumulative, 2.75),
        (Estimator::CumulativeStar, 3.0),
    ] {
        assert!((total(estimator) - Bits::from_nats(nats)).0.abs() < 1e-12);
    }
}
