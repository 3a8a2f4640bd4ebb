//! With default settings at quick effort, the bound lies close below the truth.

use mirate_analysis::{Estimate, ModelKind, Options, Silent, TransformChoice, estimate};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Poisson, StandardNormal};
use rayon::prelude::*;

use crate::simulate::*;

const FIELD: [f64; 2] = [0.7, 0.6];

#[track_caller]
fn assert_near(name: &str, images: &[Square], truth: f64) -> Estimate {
    let result = measure(images, &quick());
    let error = result.redundancy.0 - truth;
    assert!(
        (-0.05..0.015).contains(&error),
        "{name}: {error:+.4} from the truth\n{result}"
    );
    // A NaN would have become null.
    assert_eq!(
        serde_json::from_str::<Estimate>(&serde_json::to_string(&result).unwrap()).unwrap(),
        result
    );
    result
}

/// Simulates 100 collections of the field, one from each seed.
fn assert_covers(name: &str, simulate: impl Fn(u64) -> Vec<Square> + Sync) {
    let covers = |&seed: &u64| {
        let [low, high] = measure(&simulate(seed), &gaussian_only()).interval;
        (low.0..high.0).contains(&markov_rate(FIELD))
    };
    let covered = (0..100).into_par_iter().filter(covers).count();
    println!("{name}: {covered} of 100");
    assert!((88..=100).contains(&covered), "{name}: {covered} of 100");
}

#[test]
fn independent_noise_of_any_kind_has_none() {
    fn normal(rng: &mut Rng) -> f64 {
        rng.sample(StandardNormal)
    }
    type Draw = fn(&mut Rng) -> f64;
    let kinds: [(&str, Draw); 13] = [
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
            if rng.random_bool(0.01) {
                rng.random_range(1..65_536).into()
            } else {
                0.0
            }
        }),
        ("99% zeros, floats", |rng| {
            if rng.random_bool(0.01) {
                normal(rng).exp()
            } else {
                0.0
            }
        }),
        ("holes", |rng| {
            if rng.random_bool(0.05) {
                f64::NAN
            } else {
                normal(rng)
            }
        }),
    ];
    for (name, draw) in kinds {
        let result = assert_near(name, &independent(6, 96, 1, draw), 0.0);
        assert!(
            result
                .within_image_redundancy
                .is_none_or(|bits| bits.0 < 0.015),
            "{name}\n{result}"
        );
    }
}

#[test]
fn overlapping_crops_of_noise_have_none() {
    for levels in [2, 256] {
        let (picture, mut rng) = (
            independent(1, 128, 2, |rng| rng.random_range(0..levels).into()).remove(0),
            rng(3),
        );
        let crops: Vec<Square> = (0..400)
            .map(|_| {
                crop(
                    &picture,
                    32,
                    rng.random_range(0..97),
                    rng.random_range(0..97),
                )
            })
            .collect();
        let result = assert_near("crops", &crops, 0.0);
        assert!(
            !result.models.contains_key(&ModelKind::Network)
                && result
                    .warnings
                    .iter()
                    .any(|warning| warning.to_string().contains("overlapping"))
        );
    }
}

#[test]
fn noisy_frames_of_one_picture_of_noise_have_none() {
    let (picture, mut rng) = (
        independent(1, 64, 20, |rng| rng.sample(StandardNormal)).remove(0),
        rng(21),
    );
    for (name, noise, drift) in [("still", 0.1, 0), ("dim", 1.0, 0), ("panning", 0.1, 1)] {
        let mut frames: Vec<Square> = (0..120)
            .map(|at| crop(&picture, 40, drift * at % 24, 0))
            .collect();
        frames
            .iter_mut()
            .flatten()
            .for_each(|value| *value += noise * rng.sample::<f64, _>(StandardNormal));
        let result = assert_near(name, &frames, 0.0);
        assert_eq!(
            result.models.contains_key(&ModelKind::Network),
            drift == 0,
            "{name}"
        );
    }
}

#[test]
fn intervals_cover_on_films() {
    // One smaller scene has too few pixels for the bound to come close to the truth.
    for (name, scenes, side, count) in [("one film", 1, 128, 6), ("six films", 6, 64, 18)] {
        assert_covers(name, |seed| {
            let stills = markov(scenes, side, FIELD, 300 + seed);
            let mut frames = markov(count, side, FIELD, 1000 + seed);
            for (index, frame) in frames.iter_mut().enumerate() {
                let still = &stills[index * scenes / count];
                frame
                    .iter_mut()
                    .zip(still)
                    .for_each(|(value, still)| *value = 0.28 * *value + 0.96 * still);
            }
            frames
        });
    }
}

#[test]
fn a_frame_that_is_never_scored_adds_nothing() {
    let mut images = independent(300, 28, 4, |rng| rng.random_range(1..256).into());
    images.iter_mut().for_each(|image| {
        (0..784)
            .filter(|at| at / 28 == 0 || at % 28 == 0 || at % 28 == 27)
            .for_each(|at| image[at] = 0.0)
    });
    assert_near("framed", &images, 0.0);
}

#[test]
fn photographs_shuffled_across_the_collection_have_none_for_any_model() {
    let mut pixels = Vec::new();
    for source in mirate_analysis::demo() {
        source
            .read(&Default::default(), &mut |picture| {
                pixels.extend(picture.into_values())
            })
            .unwrap();
    }
    pixels.shuffle(&mut rng(5));
    let images: Vec<Square> = pixels
        .chunks(96 * 96)
        .take(8)
        .map(<[f64]>::to_vec)
        .collect();
    let models = vec![
        ModelKind::Gsm,
        ModelKind::ConditionalGsm,
        ModelKind::Mcgsm,
        ModelKind::Network,
    ];
    let result = measure(&images, &Options { models, ..quick() });
    assert!(
        result.models.len() >= 5
            && result
                .models
                .values()
                .all(|model| model.interval[0].0 <= 0.0),
        "{result}"
    );
}

#[test]
fn gaussian_fields_have_their_rate_in_any_units_and_with_holes() {
    let (fields, mut rng) = (markov(8, 160, FIELD, 6), rng(7));
    let mut holed = fields.clone();
    holed
        .iter_mut()
        .flatten()
        .filter(|_| rng.random_bool(0.02))
        .for_each(|value| *value = f64::NAN);
    let mut hot = fields.clone();
    hot.iter_mut().for_each(|image| image[7777] = 1e30);
    let mut cornered = markov(1, 1200, FIELD, 15);
    (0..1200 * 1200)
        .filter(|at| at / 1200 >= 290 || at % 1200 >= 290)
        .for_each(|at| cornered[0][at] = f64::NAN);
    for (name, images) in [
        ("offset", mapped(&fields, |value| 1e9 + value)),
        ("tiny units", mapped(&fields, |value| 1e-30 * value)),
        ("log-normal", mapped(&fields, f64::exp)),
        (
            "log-normal with an offset",
            mapped(&fields, |value| 100.0 + value.exp()),
        ),
        ("cubed", mapped(&fields, |value| value.powi(3))),
        ("squashed", mapped(&fields, |value| (2.0 * value).tanh())),
        ("holes", holed),
        ("hot pixels", hot),
        ("one image", markov(1, 400, FIELD, 8)),
        ("one corner of one image", cornered),
        ("small crops", markov(1000, 20, FIELD, 9)),
    ] {
        assert_eq!(
            assert_near(name, &images, markov_rate(FIELD)).bits_per_pixel,
            None
        );
    }
}

#[test]
fn the_ising_model_has_onsagers_value() {
    let result = assert_near("Ising", &ising(8, 160, 3.0, 10), 0.215_97);
    assert!(
        (result.bits_per_pixel.unwrap().0 - (1.0 - 0.215_97)).abs() < 0.03,
        "{result}"
    );
}

#[test]
fn scaling_changes_nothing_and_nor_does_shifting_without_a_log() {
    let images = mapped(&markov(6, 96, FIELD, 11), |value| {
        (100.0 + 25.0 * value).round().clamp(0.0, 255.0)
    });
    let bound = |images: &[Square], transform| {
        measure(
            images,
            &Options {
                models: vec![ModelKind::Gsm],
                transform,
                ..quick()
            },
        )
        .redundancy
        .0
    };
    for (transform, shift) in [(TransformChoice::Log, 0.0), (TransformChoice::None, -3e4)] {
        for factor in [257.0, 1.0 / 255.0] {
            assert!(
                (bound(&mapped(&images, |value| factor * value + shift), transform)
                    - bound(&images, transform))
                .abs()
                    < 1e-4
            );
        }
    }
}

#[test]
fn the_code_length_of_noise_is_its_entropy() {
    for (levels, bits) in [(256, 8.0), (65_536, 16.0)] {
        let length = measure(
            &independent(8, 256, 12, |rng| rng.random_range(0..levels).into()),
            &gaussian_only(),
        )
        .bits_per_pixel
        .unwrap()
        .0;
        assert!((bits - 0.005..bits + 0.1).contains(&length), "{length}");
    }
}

#[test]
fn intervals_cover_as_often_as_they_say() {
    for (count, side) in [(16, 64), (4, 128), (1, 256)] {
        assert_covers(&format!("{count} images"), |seed| {
            markov(count, side, FIELD, 100 + seed)
        });
    }
}

#[test]
fn too_little_data_drops_a_model_or_is_refused_with_the_amount_needed() {
    let result = measure(&markov(1, 64, FIELD, 13), &quick());
    assert!(
        !result.models.contains_key(&ModelKind::Network)
            && result
                .warnings
                .iter()
                .any(|warning| warning.to_string().contains("needs 10000 pixels"))
    );
    let error = estimate(&sources(&markov(1, 12, FIELD, 14)), &quick(), &Silent)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("too little data") && error.contains("at least"),
        "{error}"
    );
}
