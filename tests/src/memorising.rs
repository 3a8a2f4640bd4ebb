//! No model gains by learning pixels by heart, at any size of image.

use mirate_analysis::{Error, ModelKind, Options, Silent, Warning, estimate, fit};
use rand::RngExt;

use crate::known_answers::assert_no_model_exceeds;
use crate::simulate::*;

fn noise(count: usize, side: usize, seed: u64) -> Vec<Square> {
    independent(count, side, seed, |rng| (20.0 * normal(rng)).round())
}

fn random_crops(image: &Square, side: usize, count: usize) -> Vec<Square> {
    let mut rng = rng(1);
    let places = 0..=image.len().isqrt() - side;
    let mut place = || rng.random_range(places.clone());
    (0..count)
        .map(|_| crop(image, side, place(), place()))
        .collect()
}

/// Each image repeats a square of noise of its own.
fn tiled(count: usize) -> Vec<Square> {
    let repeat = |tile: Square| {
        (0..128 * 128)
            .map(|at| tile[at / 128 % 16 * 16 + at % 16])
            .collect()
    };
    noise(count, 16, 2).into_iter().map(repeat).collect()
}

#[test]
fn overlapping_patches_of_noise_have_none_down_to_the_smallest_size() {
    for side in [5, 8, 13, 20] {
        let result = measure(
            &random_crops(&noise(1, 48, 3)[0], side, 300_000 / side / side),
            &quick(),
        );
        assert_no_model_exceeds(&format!("side {side}"), &result, 0.0);
        assert!(!result.models.contains_key(&ModelKind::Network), "{result}");
        assert!(
            !result
                .warnings
                .iter()
                .any(|warning| matches!(warning, Warning::Linked(_))),
            "{result}"
        );
    }
    let tiny = estimate(&sources(&noise(999, 4, 4)), &quick(), &Silent);
    std::assert_matches!(tiny, Err(Error::TinyImages { .. }));
}

#[test]
fn noisy_copies_of_a_few_small_images_have_none() {
    for (side, deviation) in [(6, 2.0), (8, 4.0), (12, 12.0)] {
        let mut rng = rng(5);
        let mut copies: Vec<Square> = noise(10, side, 6).into_iter().cycle().take(4000).collect();
        for value in copies.iter_mut().flatten() {
            *value += (deviation * normal(&mut rng)).round();
        }
        assert_no_model_exceeds(&format!("side {side}"), &measure(&copies, &quick()), 0.0);
    }
}

#[test]
fn independent_small_images_keep_every_model() {
    for side in [6, 10, 16] {
        let result = measure(&markov(150_000 / side / side, side, [0.9; 2], 7), &quick());
        assert!(result.models.contains_key(&ModelKind::Network), "{result}");
        assert!(
            (result.redundancy.0 - markov_rate([0.9; 2])).abs() < 0.06,
            "{result}"
        );
    }
}

#[test]
fn a_model_that_knows_only_its_own_images_is_never_the_headline() {
    let options = Options {
        models: vec![ModelKind::Network],
        ..quick()
    };
    for count in [4, 8] {
        let result = measure(&tiled(count), &options);
        // The histogram of this noise takes 6.4 bits.
        assert!(result.bits_per_pixel.unwrap().0 < 6.5, "{result}");
    }
    let model = fit(&sources(&tiled(8)), &quick(), &Silent).unwrap();
    let unseen = sources(&tiled(12)[8..]);
    let scores = model
        .score(&unseen, &Default::default(), None, &Silent)
        .unwrap();
    assert!(scores.bits_per_pixel.unwrap().0 < 6.8, "{scores}");
}
