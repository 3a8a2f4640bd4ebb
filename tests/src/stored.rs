//! Model files, and what a model does: score, map and sample.

use std::sync::Mutex;

use mirate_analysis::{Model, ModelKind, Options, Raster, ReadOptions, Scores, Silent, fit};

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
    fit(
        &sources(&fields(12, 1)),
        &Options {
            models: vec![kind],
            radius: Some(2),
            ..quick()
        },
        &Silent,
    )
    .unwrap()
}

fn score(model: &Model, images: &[Square]) -> Scores {
    model
        .score(&sources(images), &ReadOptions::default(), None, &Silent)
        .unwrap()
}

/// The bits a pixel of those fields takes, given its past.
fn entropy_rate() -> f64 {
    (12.0 * (std::f64::consts::TAU * std::f64::consts::E).sqrt()).log2() - markov_rate(FIELD)
}

#[test]
fn a_model_scores_the_same_after_reloading_and_knows_its_own_images() {
    for kind in KINDS {
        let (model, images) = (fitted(kind), [fields(1, 1), fields(3, 2)].concat());
        let (reloaded, scores) = (
            Model::from_json(model.to_json().as_bytes()).unwrap(),
            score(&model, &images),
        );
        assert_eq!((&reloaded, &score(&reloaded, &images)), (&model, &scores));
        assert!(
            (0.0..0.1).contains(&(scores.bits_per_pixel.unwrap().0 - entropy_rate())),
            "{kind}\n{scores}"
        );
        assert_eq!(
            scores
                .per_image
                .iter()
                .map(|image| image.was_fitted)
                .collect::<Vec<_>>(),
            [true, false, false, false]
        );
    }
}

/// These files stand for what users have stored. Add new ones beside them; never rewrite them.
#[test]
fn models_of_format_1_still_load_and_score() {
    for (text, bits) in [
        (
            &include_bytes!("../fixtures/conditional-gsm-1.json")[..],
            4.7165,
        ),
        (include_bytes!("../fixtures/mcgsm-1.json"), 4.7225),
        (include_bytes!("../fixtures/network-1.json"), 4.7169),
    ] {
        let scores = score(&Model::from_json(text).unwrap(), &fields(2, 3));
        assert!(
            (scores.bits_per_pixel.unwrap().0 - bits).abs() < 1e-3,
            "{scores}"
        );
    }
}

#[test]
fn a_damaged_or_newer_file_is_refused() {
    let text = include_str!("../fixtures/network-1.json");
    let error = |text: &str| Model::from_json(text.as_bytes()).unwrap_err().to_string();
    assert!(error(&text.replacen("\"format\":1", "\"format\":2", 1)).contains("upgrade mirate"));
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
    let (model, mut images, maps) = (
        fitted(ModelKind::Network),
        fields(1, 4),
        Mutex::new(Vec::<Raster>::new()),
    );
    (images[0][40 * 96 + 50], images[0][500]) = (255.0, f64::NAN);
    let keep = |_, _: &_, map| {
        maps.lock().unwrap().push(map);
        Ok(())
    };
    let scores = model
        .score(
            &sources(&images),
            &ReadOptions::default(),
            Some(&keep),
            &Silent,
        )
        .unwrap();
    let map = maps.into_inner().unwrap().remove(0);
    let present = || map.values.iter().filter(|bits| !bits.is_nan());
    assert!((map.width, present().count()) == (96, 96 * 96 - 1) && map.values[500].is_nan());
    assert!(
        (present().map(|&bits| f64::from(bits)).sum::<f64>() / 9215.0
            - scores.bits_per_pixel.unwrap().0)
            .abs()
            < 1e-4
    );
    assert!(map.values[40 * 96 + 50] > 12.0);
}

#[test]
fn samples_have_the_statistics_of_the_images() {
    for kind in KINDS {
        let model = fitted(kind);
        let sample = model.sample(200, 150, 5, &Silent).unwrap();
        let mean = sample.values.iter().sum::<f64>() / 30_000.0;
        let moment = |lag: usize| {
            sample
                .values
                .iter()
                .zip(&sample.values[lag..])
                .map(|(a, b)| (a - mean) * (b - mean))
                .sum::<f64>()
                / 30_000.0
        };
        let found = [
            mean / 100.0,
            moment(0).sqrt() / 12.0,
            moment(200) / moment(0) / FIELD[0],
            moment(1) / moment(0) / FIELD[1],
        ];
        assert!(
            found.iter().all(|ratio| (ratio - 1.0).abs() < 0.12),
            "{kind}: {found:?}"
        );
        assert_eq!(model.sample(200, 150, 5, &Silent).unwrap(), sample);
    }
}
