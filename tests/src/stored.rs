//! Model files, and what a model does: score, map and sample.

use std::f64::consts::{E, TAU};
use std::iter::zip;
use std::sync::Mutex;

use mirate_analysis::{MapSink, Model, ModelKind, Options, ScoreOptions, Scores, Silent, fit};

use crate::simulate::*;

const FIELD: [f64; 2] = [0.8, 0.5];
const KINDS: [ModelKind; 3] = [
    ModelKind::ConditionalGsm,
    ModelKind::Mcgsm,
    ModelKind::Network,
];

fn fields(count: usize, seed: u64) -> Vec<Square> {
    mapped(&markov(count, 96, FIELD, seed), |value| {
        (100.0 + 12.0 * value).round()
    })
}

fn fitted(kind: ModelKind) -> Model {
    let options = Options {
        models: vec![kind],
        radius: Some(2),
        ..quick()
    };
    fit(&sources(&fields(12, 1)), &options, &Silent).unwrap()
}

fn score(model: &Model, images: &[Square]) -> Scores {
    model
        .score(&sources(images), &ScoreOptions::default(), None, &Silent)
        .unwrap()
}

/// The bits a pixel of those fields takes, given its past.
fn entropy_rate() -> f64 {
    let pixel_entropy = (12.0 * (TAU * E).sqrt()).log2();
    pixel_entropy - markov_rate(FIELD)
}

#[test]
fn a_model_scores_the_same_after_reloading_and_knows_its_own_images() {
    for kind in KINDS {
        let model = fitted(kind);
        let reloaded = Model::from_json(model.to_json().as_bytes()).unwrap();
        assert_eq!(reloaded, model);

        let images = [fields(1, 1), fields(3, 2)].concat();
        let scores = score(&model, &images);
        assert_eq!(score(&reloaded, &images), scores);
        let excess = scores.bits_per_pixel.unwrap().0 - entropy_rate();
        assert!((0.0..0.1).contains(&excess), "{kind}\n{scores}");
        let was_fitted = scores.per_image.iter().map(|image| image.was_fitted);
        assert_eq!(Vec::from_iter(was_fitted), [true, false, false, false]);
    }
}

/// These files stand for what users have stored. Add new ones beside them; never rewrite them.
#[test]
fn models_of_format_1_still_load_and_score() {
    for (text, bits) in [
        (include_str!("../fixtures/conditional-gsm-1.json"), 4.7165),
        (include_str!("../fixtures/mcgsm-1.json"), 4.7225),
        (include_str!("../fixtures/network-1.json"), 4.7169),
    ] {
        let model = Model::from_json(text.as_bytes()).unwrap();
        let scores = score(&model, &fields(2, 3));
        let error = scores.bits_per_pixel.unwrap().0 - bits;
        assert!(error.abs() < 1e-3, "{scores}");
    }
}

#[test]
fn a_damaged_or_newer_file_is_refused() {
    let text = include_str!("../fixtures/network-1.json");
    let error = |text: &str| Model::from_json(text.as_bytes()).unwrap_err().to_string();
    assert!(error(&text.replacen("\"format\":1", "\"format\":3", 1)).contains("upgrade mirate"));
    for damaged in [
        &text[..5000],
        "[]",
        &text.replacen("\"width\":32", "\"width\":31", 1),
        &text.replacen("[0,-1],", "", 1),
        &text.replacen("[0,-1]", "[0,1]", 1),
    ] {
        assert!(error(damaged).contains("damaged"));
    }
}

#[test]
fn a_map_is_the_code_length_of_each_pixel() {
    const OUTLIER: usize = 40 * 96 + 50;
    const MISSING: usize = 500;
    let model = fitted(ModelKind::Network);
    let mut images = fields(1, 4);
    images[0][OUTLIER] = 255.0;
    images[0][MISSING] = f64::NAN;
    let maps = Mutex::new(Vec::new());
    let keep: MapSink = &|_, _, map| {
        maps.lock().unwrap().push(map);
        Ok(())
    };
    let read = ScoreOptions::default();
    let scores = model
        .score(&sources(&images), &read, Some(keep), &Silent)
        .unwrap();

    let map = maps.into_inner().unwrap().remove(0);
    assert_eq!(map.width, 96);
    assert!(map.values[MISSING].is_nan());
    assert!(map.values[OUTLIER] > 12.0);
    let mut present: Vec<f64> = map.values.into_iter().map(f64::from).collect();
    present.retain(|bits| !bits.is_nan());
    assert_eq!(present.len(), 96 * 96 - 1);
    assert!((mean(&present) - scores.bits_per_pixel.unwrap().0).abs() < 1e-4);
}

#[test]
fn samples_have_the_statistics_of_the_images() {
    for kind in KINDS {
        let model = fitted(kind);
        let sample = model.sample(200, 150, 5, &Silent).unwrap();
        assert_eq!(model.sample(200, 150, 5, &Silent).unwrap(), sample);
        let values = &sample.values;
        let variance = autocovariance(values, 0);
        let ratios_to_truth = [
            mean(values) / 100.0,
            variance.sqrt() / 12.0,
            autocovariance(values, sample.width) / variance / FIELD[0],
            autocovariance(values, 1) / variance / FIELD[1],
        ];
        for ratio in ratios_to_truth {
            assert!((ratio - 1.0).abs() < 0.12, "{kind}: {ratios_to_truth:?}");
        }
    }
}

fn autocovariance(values: &[f64], lag: usize) -> f64 {
    let mean = mean(values);
    let products = zip(values, &values[lag..]).map(|(a, b)| (a - mean) * (b - mean));
    products.sum::<f64>() / values.len() as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
