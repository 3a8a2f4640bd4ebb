//! Values that stand for missing pixels, named or not.

use mirate_analysis::{Estimate, ModelKind, Nodata, Options, Warning};
use rand::RngExt;

use crate::known_answers::assert_no_model_exceeds;
use crate::simulate::*;

const SIDE: usize = 96;

/// Noise in a round field of view, with `fill` of each image's number outside it.
fn round_noise(deviation: f64, fill: impl Fn(usize) -> f64) -> Vec<Square> {
    let mut images = independent(6, SIDE, 1, |rng| (deviation * normal(rng)).round());
    let is_outside =
        |at: usize| (at / SIDE).abs_diff(48).pow(2) + (at % SIDE).abs_diff(48).pow(2) > 48 * 48;
    for (number, image) in images.iter_mut().enumerate() {
        for at in (0..SIDE * SIDE).filter(|&at| is_outside(at)) {
            image[at] = fill(number);
        }
    }
    images
}

fn measure_with(images: &[Square], nodata: Nodata) -> Estimate {
    let mut options = Options {
        models: vec![ModelKind::Gsm],
        ..quick()
    };
    options.read.nodata = nodata;
    measure(images, &options)
}

fn fill_values(result: &Estimate) -> Vec<f64> {
    let value = |warning: &Warning| match warning {
        Warning::FillValue(value) => Some(*value),
        _ => None,
    };
    result.warnings.iter().filter_map(value).collect()
}

#[test]
fn a_far_value_that_fills_regions_is_missing_and_is_named() {
    for fills in [
        &[-2000.0][..],
        &[65_535.0],
        &[-9e33],
        &[-9999.0, -9998.0],
        &[-500.0, 500.0],
    ] {
        let result = measure_with(
            &round_noise(10.0, |number| fills[number % fills.len()]),
            Nodata::Auto,
        );
        assert_eq!(fill_values(&result), fills);
        assert_no_model_exceeds("filled", &result, 0.0);
    }
    // As in CT, where the padding lies less than a span below the air.
    let deep = measure_with(&round_noise(400.0, |_| -2600.0), Nodata::Auto);
    assert_eq!(fill_values(&deep), [-2600.0]);
}

#[test]
fn scattered_far_values_and_labels_are_data() {
    let hits = independent(6, SIDE, 2, |rng| {
        if rng.random_bool(0.7) {
            0.0
        } else {
            (1000.0 + 10.0 * normal(rng)).round()
        }
    });
    let labels = round_noise(0.5, |_| 255.0);
    for images in [hits, labels] {
        assert_eq!(fill_values(&measure_with(&images, Nodata::Auto)), [0.0; 0]);
    }
}

#[test]
fn none_keeps_the_fill_and_points_out_the_border() {
    let result = measure_with(&round_noise(10.0, |_| -2000.0), Nodata::None);
    assert_eq!(result.data.pixels as usize, 6 * SIDE * SIDE);
    let [Warning::ConstantBorder(border)] = &result.warnings[..] else {
        panic!("{result}");
    };
    assert_eq!(border.value, -2000.0);
    assert!((border.share - (1.0 - std::f64::consts::FRAC_PI_4)).abs() < 0.02);
}

#[test]
fn a_named_value_that_matches_nothing_is_pointed_out() {
    let result = measure_with(
        &round_noise(10.0, |_| 77.0),
        Nodata::Values(vec![77.0, -999.0]),
    );
    assert_eq!(result.warnings, [Warning::UnmatchedNodata(-999.0)]);
    assert_no_model_exceeds("named", &result, 0.0);
}
