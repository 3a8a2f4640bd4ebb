//! With default settings at quick effort, the bound lies close below the truth.

use mirate_analysis::{
    Estimate, ModelKind, Options, ReadOptions, Silent, TransformChoice, demo, estimate,
};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Poisson;

use crate::simulate::*;

const FIELD: [f64; 2] = [0.7, 0.6];

/// How far sampling may put a bound above the truth, and how far below it the best may lie.
const MAX_EXCESS: f64 = 0.015;
const MAX_SHORTFALL: f64 = 0.05;

/// The headline is clamped at zero and comes from one model, so this reads each model's own figure.
#[track_caller]
fn assert_near(name: &str, images: &[Square], truth: f64) -> Estimate {
    let result = measure(images, &quick());
    assert_no_model_exceeds(name, &result, truth);
    let best = result.models[&result.model].redundancy;
    assert!(
        best.0 > truth - MAX_SHORTFALL,
        "{name}: {truth:.4}\n{result}"
    );
    assert_eq!(result.redundancy, best.at_least_zero(), "{name}");
    // A NaN would have become null.
    let json = serde_json::to_string(&result).unwrap();
    assert_eq!(serde_json::from_str::<Estimate>(&json).unwrap(), result);
    result
}

#[track_caller]
pub fn assert_no_model_exceeds(name: &str, result: &Estimate, truth: f64) {
    for (kind, figures) in &result.models {
        let excess = figures.redundancy.0 - truth;
        assert!(
            excess < MAX_EXCESS,
            "{name}, {kind}: {excess:+.4}\n{result}"
        );
    }
}

fn warns_of(result: &Estimate, words: &str) -> bool {
    let mut sentences = result.warnings.iter().map(ToString::to_string);
    sentences.any(|sentence| sentence.contains(words))
}

/// A draw with the given chance, or else `usual`.
fn rarely(rng: &mut Rng, chance: f64, draw: Draw, usual: Draw) -> f64 {
    if rng.random_bool(chance) {
        draw(rng)
    } else {
        usual(rng)
    }
}

type Draw = fn(&mut Rng) -> f64;

const NOISES: [(&str, Draw); 13] = [
    ("8-bit", |rng| rng.random_range(0..256).into()),
    ("16-bit", |rng| rng.random_range(0..65_536).into()),
    ("dark", |rng| (2.0 * normal(rng)).round().max(0.0)),
    ("negative", |rng| (40.0 * normal(rng)).round() - 500.0),
    ("saturated", |rng| normal(rng).clamp(-1.0, 0.5)),
    ("huge offset", |rng| 1e12 + normal(rng)),
    ("tiny units", |rng| 1e-200 * normal(rng)),
    ("two levels", |rng| f64::from(rng.random_bool(0.2))),
    ("photons", |rng| rng.sample(Poisson::new(0.7).unwrap())),
    ("heavy tails", |rng| normal(rng) / normal(rng).powi(3)),
    ("99% zeros", |rng| {
        rarely(rng, 0.01, |rng| rng.random_range(1..65_536).into(), |_| 0.0)
    }),
    ("99% zeros, floats", |rng| {
        rarely(rng, 0.01, |rng| normal(rng).exp(), |_| 0.0)
    }),
    ("holes", |rng| rarely(rng, 0.05, |_| f64::NAN, normal)),
];

#[test]
fn independent_noise_of_any_kind_has_none() {
    for (name, draw) in NOISES {
        let result = assert_near(name, &independent(6, 96, 1, draw), 0.0);
        // The network alone can take the shape of any histogram.
        let network = result.models[&ModelKind::Network].redundancy;
        assert!(network.0 > -MAX_SHORTFALL, "{name}\n{result}");
        for (kind, figures) in &result.models {
            let within = figures.within_image_redundancy.unwrap_or_default();
            assert!(
                within.0 < MAX_EXCESS,
                "{name}, {kind}: {within} within images"
            );
        }
    }
}

#[test]
fn overlapping_crops_of_noise_have_none() {
    for levels in [2, 256] {
        let whole = independent(1, 128, 2, |rng| rng.random_range(0..levels).into()).remove(0);
        let mut rng = rng(3);
        let mut crops = Vec::new();
        for _ in 0..400 {
            let top = rng.random_range(0..97);
            let left = rng.random_range(0..97);
            crops.push(crop(&whole, 32, top, left));
        }
        let result = assert_near("crops", &crops, 0.0);
        assert!(!result.models.contains_key(&ModelKind::Network));
        assert!(warns_of(&result, "overlapping"), "{result}");
    }
}

#[test]
fn noisy_frames_of_one_picture_of_noise_have_none() {
    let scene = independent(1, 64, 20, normal).remove(0);
    let mut rng = rng(21);
    for (name, noise, drift) in [("still", 0.1, 0), ("dim", 1.0, 0), ("panning", 0.1, 1)] {
        let mut frames: Vec<Square> = (0..120)
            .map(|time| crop(&scene, 40, drift * time % 24, 0))
            .collect();
        for value in frames.iter_mut().flatten() {
            *value += noise * normal(&mut rng);
        }
        let result = assert_near(name, &frames, 0.0);
        let has_network = result.models.contains_key(&ModelKind::Network);
        assert_eq!(has_network, drift == 0, "{name}");
    }
}

#[test]
fn a_border_that_is_never_scored_adds_nothing() {
    const SIDE: usize = 28;
    let mut images = independent(300, SIDE, 4, |rng| rng.random_range(1..256).into());
    for image in &mut images {
        image[..SIDE].fill(0.0);
        for row in image.chunks_mut(SIDE) {
            row[0] = 0.0;
            row[SIDE - 1] = 0.0;
        }
    }
    assert_near("bordered", &images, 0.0);
}

#[test]
fn photographs_shuffled_across_the_collection_have_none_for_any_model() {
    let mut pixels = Vec::new();
    for source in demo() {
        let mut keep = |image: mirate_analysis::StoredImage| pixels.extend(image.into_values());
        source.read(&ReadOptions::default(), &mut keep).unwrap();
    }
    pixels.shuffle(&mut rng(5));
    let images: Vec<Square> = pixels.chunks(96 * 96).take(8).map(Vec::from).collect();
    let options = Options {
        models: ModelKind::FITTED.into(),
        ..quick()
    };
    let result = measure(&images, &options);
    assert_no_model_exceeds("shuffled", &result, 0.0);
    for kind in ModelKind::FITTED {
        let [low, _] = result.models[&kind].interval;
        assert!(low.0 <= 0.0, "{kind}\n{result}");
    }
}

#[test]
fn gaussian_fields_have_their_rate_in_any_units_and_with_holes() {
    let fields = markov(8, 160, FIELD, 6);
    let mut rng = rng(7);
    let mut holed = fields.clone();
    for value in holed.iter_mut().flatten() {
        if rng.random_bool(0.02) {
            *value = f64::NAN;
        }
    }
    let mut hot = fields.clone();
    for image in &mut hot {
        image[7777] = 1e30;
    }
    let mut cornered = markov(1, 1200, FIELD, 15);
    for (index, row) in cornered[0].chunks_mut(1200).enumerate() {
        let kept = if index < 290 { 290 } else { 0 };
        row[kept..].fill(f64::NAN);
    }
    for (name, images) in [
        ("offset", mapped(&fields, |value| 1e9 + value)),
        ("tiny units", mapped(&fields, |value| 1e-30 * value)),
        ("log-normal", mapped(&fields, f64::exp)),
        ("raised log-normal", mapped(&fields, |x| 100.0 + x.exp())),
        ("cubed", mapped(&fields, |value| value.powi(3))),
        ("squashed", mapped(&fields, |value| (2.0 * value).tanh())),
        ("holes", holed),
        ("hot pixels", hot),
        ("one image", markov(1, 400, FIELD, 8)),
        ("one corner of one image", cornered),
        ("small crops", markov(1000, 20, FIELD, 9)),
    ] {
        let result = assert_near(name, &images, markov_rate(FIELD));
        assert_eq!(result.bits_per_pixel, None);
    }
}

#[test]
fn the_ising_model_has_onsagers_value() {
    const REDUNDANCY: f64 = 0.215_97;
    let result = assert_near("Ising", &ising(8, 160, 3.0, 10), REDUNDANCY);
    let code_length = result.bits_per_pixel.unwrap().0;
    assert!((code_length - (1.0 - REDUNDANCY)).abs() < 0.03, "{result}");
}

#[test]
fn scaling_changes_nothing_and_nor_does_shifting_without_a_log() {
    let to_8_bit = |value: f64| (100.0 + 25.0 * value).round().clamp(0.0, 255.0);
    let images = mapped(&markov(6, 96, FIELD, 11), to_8_bit);
    for (transform, shift) in [(TransformChoice::Log, 0.0), (TransformChoice::None, -3e4)] {
        let options = Options {
            models: vec![ModelKind::Gsm],
            transform,
            ..quick()
        };
        let expected = measure(&images, &options).redundancy;
        for factor in [257.0, 1.0 / 255.0] {
            let changed = mapped(&images, |value| factor * value + shift);
            let found = measure(&changed, &options).redundancy;
            assert!((found - expected).0.abs() < 1e-4, "{transform:?}, {factor}");
        }
    }
}

#[test]
fn the_code_length_of_noise_is_its_entropy() {
    for (levels, bits) in [(256, 8.0), (65_536, 16.0)] {
        let images = independent(8, 256, 12, |rng| rng.random_range(0..levels).into());
        let length = measure(&images, &gaussian_only()).bits_per_pixel.unwrap().0;
        assert!((bits - 0.005..bits + 0.1).contains(&length), "{length}");
    }
}

#[test]
fn too_little_data_drops_a_model_or_is_refused_with_the_amount_needed() {
    let result = measure(&markov(1, 64, FIELD, 13), &quick());
    assert!(!result.models.contains_key(&ModelKind::Network));
    assert!(warns_of(&result, "needs 10000 pixels"), "{result}");

    let tiny = sources(&markov(1, 12, FIELD, 14));
    let error = estimate(&tiny, &quick(), &Silent).unwrap_err().to_string();
    assert!(error.contains("too little data"), "{error}");
    assert!(error.contains("at least"), "{error}");
}
