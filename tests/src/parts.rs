//! The entropy rate, the higher-order part, and other people's models.

use std::f64::consts::{E, TAU};

use mirate_analysis::{Error, ModelKind, Options, Raster, ScoreOptions, Silent, evaluate, fit};

use crate::simulate::*;

const FIELD: [f64; 2] = [0.8, 0.5];
const DEVIATION: f64 = 12.0;

fn fields(count: usize, seed: u64) -> Vec<Square> {
    mapped(&markov(count, 96, FIELD, seed), |value| {
        (DEVIATION * value).round()
    })
}

fn pixel_entropy() -> f64 {
    (DEVIATION * (TAU * E).sqrt()).log2()
}

/// The code lengths of a Gaussian that knows only the pixel to the left.
fn code_from_the_left(image: &Square) -> Raster {
    let variance = DEVIATION.powi(2) * (1.0 - FIELD[1].powi(2));
    let bits = |at: usize| match at % 96 {
        0 => f64::NAN,
        _ => {
            0.5 * (TAU * variance).log2()
                + (image[at] - FIELD[1] * image[at - 1]).powi(2) / (2.0 * variance) * E.log2()
        }
    };
    Raster::grey(96, (0..image.len()).map(|at| bits(at) as f32).collect())
}

#[test]
fn the_entropy_of_a_pixel_is_what_is_saved_and_what_is_left() {
    let result = measure(&fields(16, 1), &quick());
    let entropy = result.pixel_entropy.unwrap();
    let rate = result.entropy_rate.unwrap();
    assert!((entropy.0 - pixel_entropy()).abs() < 0.02, "{result}");
    assert!(
        (-0.01..0.04).contains(&(rate.0 - pixel_entropy() + markov_rate(FIELD))),
        "{result}"
    );
    assert!((entropy - result.redundancy - rate).0.abs() < 1e-9);
    assert_eq!(
        measure(&markov(4, 64, FIELD, 2), &gaussian_only()).entropy_rate,
        None
    );
}

#[test]
fn the_entropy_per_site_of_the_ising_model_is_onsagers() {
    for (temperature, exact) in [(2.5, 0.6304), (3.0, 0.7840)] {
        let result = measure(&ising(8, 160, temperature, 3), &quick());
        assert!(
            (result.entropy_rate.unwrap().0 - exact).abs() < 0.01,
            "{result}"
        );
        assert!(
            result.entropy_rate_interval.unwrap()[1].0 > exact,
            "{result}"
        );
    }
}

#[test]
fn gaussian_images_of_different_contrasts_have_no_higher_order_within_images() {
    let options = Options {
        models: vec![ModelKind::Gsm],
        radius: Some(3),
        ..gaussian_only()
    };
    let mut images = markov(12, 96, FIELD, 4);
    for (number, image) in images.iter_mut().enumerate() {
        image
            .iter_mut()
            .for_each(|value| *value *= 1.0 + 0.3 * number as f64);
    }
    let result = measure(&images, &options);
    assert!(result.higher_order.0 > 0.1, "{result}");
    assert!(
        result.within_image_higher_order.unwrap().0 < 0.01,
        "{result}"
    );

    // With a contrast that changes within each image, a GSM finds what no Gaussian can.
    for (at, value) in images
        .iter_mut()
        .flat_map(|image| image.iter_mut().enumerate())
    {
        *value *= if at < 48 * 96 { 1.0 } else { 3.0 };
    }
    let gain = 0.5 * 5f64.log2() - 0.5 * 3f64.log2();
    let result = measure(&images, &options);
    assert!(
        (-0.15..0.01).contains(&(result.within_image_higher_order.unwrap().0 - gain)),
        "{result}"
    );
}

#[test]
fn noise_that_is_not_gaussian_has_no_higher_order_within_images() {
    let bits = independent(6, 64, 1, |rng| f64::from(normal(rng) > 0.0));
    let result = measure(&bits, &quick());
    assert!(
        result.within_image_higher_order.unwrap().0.abs() < 0.005,
        "{result}"
    );
}

#[test]
fn another_model_gets_its_redundancy_and_its_margin_on_our_pixels() {
    let images = fields(16, 5);
    let mut bits: Vec<Raster> = images.iter().map(code_from_the_left).collect();
    let benchmark = |bits: &[Raster]| evaluate(&sources(&images), bits, &gaussian_only(), &Silent);
    let result = benchmark(&bits).unwrap();
    let truth = markov_rate([0.0, FIELD[1]]);
    assert!((result.redundancy.0 - truth).abs() < 0.015, "{result}");
    assert!(
        (result.margin.0 - (truth - markov_rate(FIELD))).abs() < 0.02,
        "{result}"
    );
    assert!(
        (result.redundancy - result.margin - result.ours.redundancy)
            .0
            .abs()
            < 1e-9
    );

    std::assert_matches!(benchmark(&bits[1..]), Err(Error::MapCount { .. }));
    bits[3].values[5 * 96 + 7] = f32::NAN;
    std::assert_matches!(
        benchmark(&bits),
        Err(Error::BadCodeLength {
            row: 5,
            column: 7,
            ..
        })
    );
    bits[2].values.truncate(96);
    std::assert_matches!(benchmark(&bits), Err(Error::MapSize { .. }));
}

#[test]
fn a_stored_model_gives_the_redundancy_of_other_images_and_adapts_unless_told_not_to() {
    let options = Options {
        models: vec![ModelKind::Network],
        radius: Some(2),
        ..quick()
    };
    let model = fit(&sources(&fields(12, 6)), &options, &Silent).unwrap();
    let score = |images: &[Square], adapt| {
        let options = ScoreOptions {
            adapt,
            ..ScoreOptions::default()
        };
        model
            .score(&sources(images), &options, None, &Silent)
            .unwrap()
    };
    let scores = score(&fields(8, 7), true);
    assert!(
        (-0.05..0.015).contains(&(scores.redundancy.unwrap().0 - markov_rate(FIELD))),
        "{scores}"
    );
    assert!(scores.interval.is_some());

    let unlike = mapped(&markov(1, 256, [0.2, 0.9], 8), |value| {
        (DEVIATION * value).round()
    });
    let [adapted, frozen] = [true, false].map(|adapt| score(&unlike, adapt));
    assert!(
        (frozen.bits_per_pixel.unwrap() - adapted.bits_per_pixel.unwrap()).0 > 0.05,
        "{adapted}\n{frozen}"
    );
    assert_eq!(adapted.interval, None);
}
