//! Images that were rescaled, jittered, averaged or filled get the answer of the clean ones.

use mirate_analysis::{Estimate, ModelKind, Options, ReadOptions, Warning, demo};
use rand::RngExt;
use rand_distr::Poisson;

use crate::known_answers::assert_no_model_exceeds;
use crate::simulate::*;

/// Crops of the built-in photographs, at places that depend on the seed.
fn photographs(side: usize, seed: u64) -> Vec<Square> {
    let mut rng = rng(seed);
    let mut crops = Vec::new();
    for source in demo() {
        let mut keep = |image: mirate_analysis::StoredImage| {
            let top = rng.random_range(0..image.height - side);
            let left = rng.random_range(0..image.width - side);
            let width = image.width;
            let values = image.into_values();
            let rows = values.chunks(width).skip(top).take(side);
            crops.push(
                rows.flat_map(|row| &row[left..left + side])
                    .copied()
                    .collect(),
            );
        };
        source.read(&ReadOptions::default(), &mut keep).unwrap();
    }
    crops
}

/// The images with each value put through a random `change`.
fn changed(images: &[Square], seed: u64, change: impl Fn(f64, &mut Rng) -> f64) -> Vec<Square> {
    let mut rng = rng(seed);
    let of_image = |image: &Square| image.iter().map(|&value| change(value, &mut rng)).collect();
    images.iter().map(of_image).collect()
}

fn figures(result: &Estimate) -> [f64; 2] {
    [
        result.redundancy.0,
        result
            .within_image_redundancy
            .map_or(f64::NAN, |bits| bits.0),
    ]
}

fn gsm() -> Options {
    Options {
        models: vec![ModelKind::Gsm],
        ..quick()
    }
}

#[test]
fn a_lossless_change_of_storage_moves_no_figure() {
    for seed in 0..2 {
        let images = photographs(96, seed);
        let mut rng = rng(seed);
        let gain = 10f64.powf(rng.random_range(-6.0..6.0));
        let clean = measure(&images, &quick());
        let storages: [&dyn Fn(f64) -> f64; 3] = [
            &|value| f64::from((value / 255.0) as f32),
            &|value| 257.0 * value,
            &|value| gain * value,
        ];
        for storage in storages {
            let stored = measure(&mapped(&images, storage), &quick());
            let lengths = [&clean, &stored].map(|result| result.bits_per_pixel.unwrap().0);
            assert!((lengths[0] - lengths[1]).abs() < 0.025, "{clean}\n{stored}");
            for (before, after) in figures(&clean).into_iter().zip(figures(&stored)) {
                assert!((before - after).abs() < 0.025, "{clean}\n{stored}");
            }
        }
    }
}

#[test]
fn adding_independent_noise_never_raises_a_figure() {
    for seed in 2..4 {
        // Sums of two neighbours with unequal weights have a comb, which noise smooths away.
        let weighted = |image: &Square| {
            (0..image.len())
                .map(|at| image[at] + 0.13 * image[at.saturating_sub(1)])
                .collect()
        };
        let clean = photographs(128, seed);
        let images: Vec<Square> = if seed % 2 == 0 {
            clean
        } else {
            clean.iter().map(weighted).collect()
        };
        let before = measure(&images, &quick());
        for deviation in [0.01, 0.1, 0.5] {
            let noisy = changed(&images, seed, |value, rng| value + deviation * normal(rng));
            let after = measure(&noisy, &quick());
            for (old, new) in figures(&before).into_iter().zip(figures(&after)) {
                assert!(
                    new.is_nan() || new < old + 0.03,
                    "{deviation}\n{before}\n{after}"
                );
            }
        }
    }
}

#[test]
fn whole_numbers_under_slight_noise_keep_their_redundancy() {
    let mut rng = rng(5);
    let scenes = mapped(&markov(6, 160, [0.9; 2], 6), |value| {
        3.0 * (value / 2.0).exp()
    });
    let mut counts = scenes;
    for value in counts.iter_mut().flatten() {
        *value = rng.sample(Poisson::new(*value).unwrap());
    }
    let clean = measure(&counts, &quick());
    let jittered = changed(&counts, 7, |count, rng| count + 0.01 * normal(rng));
    let flat_fielded = changed(&counts, 8, |count, rng| count / (1.0 + 0.01 * normal(rng)));
    for images in [jittered, flat_fielded] {
        let result = measure(&images, &quick());
        assert!(
            (result.redundancy - clean.redundancy).0.abs() < 0.03,
            "{clean}\n{result}"
        );
    }
}

#[test]
fn a_smooth_signal_on_top_of_labels_is_not_taken_for_noise() {
    let mut images = mapped(&markov(6, 96, [0.9; 2], 9), |value| 0.01 * value);
    for (at, value) in images
        .iter_mut()
        .flat_map(|image| image.iter_mut().enumerate())
    {
        *value += (at / 96 / 16) as f64;
    }
    // The six labels alone hold 2.6 bits.
    let result = measure(&images, &gsm());
    assert!(result.redundancy.0 > 3.5, "{result}");
}

#[test]
fn a_comb_of_uneven_steps_hides_nothing() {
    // Even levels take three times as many of the values as odd ones.
    let quantise = |value: f64| {
        2.0 * (30.0 * value).floor() + f64::from((30.0 * value).rem_euclid(1.0) > 0.75)
    };
    let result = measure(&mapped(&markov(6, 160, [0.7; 2], 10), quantise), &gsm());
    assert!(
        (result.redundancy.0 - markov_rate([0.7; 2])).abs() < 0.03,
        "{result}"
    );
    assert_no_model_exceeds("comb", &result, markov_rate([0.7; 2]));
}

#[test]
fn noise_with_combs_rare_levels_or_few_pixels_a_level_has_none() {
    type Draw = fn(&mut Rng) -> f64;
    let kinds: [(&str, usize, Draw); 6] = [
        ("comb", 96, |rng| {
            (20.0 * normal(rng))
                .round()
                .mul_add(2.0, f64::from(rng.random_bool(0.05)))
        }),
        ("jittered", 96, |rng| {
            (5.0 * normal(rng)).round() + 0.01 * normal(rng)
        }),
        ("float luma", 96, |rng| {
            0.3 * (4.0 * normal(rng)).round() + 0.587 * (4.0 * normal(rng)).round()
        }),
        ("rare levels", 96, |rng| {
            if rng.random_bool(0.03) {
                rng.random_range(0..9000).into()
            } else {
                100.0 * (9.0 * normal(rng)).round()
            }
        }),
        ("few pixels a level", 40, |rng| {
            (300.0 * normal(rng)).round() + 3000.0 * f64::from(rng.random_bool(0.5))
        }),
        ("few pixels on a comb", 40, |rng| {
            (60.0 * normal(rng))
                .round()
                .mul_add(3.0, f64::from(rng.random_bool(0.1)))
        }),
    ];
    for (name, side, draw) in kinds {
        let result = measure(&independent(8, side, 11, draw), &quick());
        assert_no_model_exceeds(name, &result, 0.0);
        let mut within = result
            .models
            .values()
            .filter_map(|model| model.within_image_redundancy);
        assert!(within.all(|bits| bits.0 < 0.015), "{name}\n{result}");
    }
}

#[test]
fn noise_with_a_comb_of_its_own_in_each_image_has_none_within_images() {
    let image = |number: u64| {
        let period = 2.0 + number as f64;
        let draw = |rng: &mut Rng| {
            let value = (30.0 * normal(rng)).round();
            if rng.random_bool(0.8) {
                period * (value / period).round()
            } else {
                value
            }
        };
        independent(1, 96, number, draw).remove(0)
    };
    let result = measure(&Vec::from_iter((0..8).map(image)), &quick());
    for model in result.models.values() {
        assert!(
            (-0.08..0.015).contains(&model.within_image_redundancy.unwrap().0),
            "{result}"
        );
    }
}

#[test]
fn a_gain_or_an_offset_of_each_image_leaves_the_within_image_figure() {
    let fields = markov(16, 96, [0.8; 2], 12);
    let clean = figures(&measure(&fields, &gsm()))[1];
    for (gain_spread, offset_spread) in [(2.3, 0.0), (0.0, 1000.0), (2.3, 100.0)] {
        let mut rng = rng(13);
        let mut images = fields.clone();
        for image in &mut images {
            let gain = (gain_spread * normal(&mut rng)).exp();
            let offset = offset_spread * normal(&mut rng);
            image
                .iter_mut()
                .for_each(|value| *value = gain * *value + offset);
        }
        let result = measure(&images, &gsm());
        assert!(
            (figures(&result)[1] - clean).abs() < 0.06,
            "{clean}\n{result}"
        );
        assert!(offset_spread == 0.0 || result.warnings.contains(&Warning::MostlyBetweenImages));
    }
}

#[test]
fn values_that_are_packed_apart_get_a_sensible_code_length_or_none() {
    let images = mapped(&markov(40, 48, [0.7; 2], 14), |value| {
        (12.0 * value).round()
    });
    let clean = measure(&images, &gsm()).bits_per_pixel.unwrap().0;
    let mut rng = rng(15);
    for pixels_in_pack in [48 * 48, 48] {
        let mut packed = images.clone();
        for pack in packed
            .iter_mut()
            .flat_map(|image| image.chunks_mut(pixels_in_pack))
        {
            let gain = 1.0 + 0.01 * normal(&mut rng);
            pack.iter_mut().for_each(|value| *value *= gain);
        }
        let result = measure(&packed, &gsm());
        assert!(
            result
                .bits_per_pixel
                .is_none_or(|bits| bits.0 < clean + 0.3),
            "{result}"
        );
    }
}

#[test]
fn a_wholly_ordered_lattice_is_data() {
    let mut lattices = independent(12, 96, 16, |rng| f64::from(rng.random_bool(0.0005)));
    lattices[3].fill(0.0);
    let result = measure(&lattices, &quick());
    assert_eq!(result.images, 12);
    assert!(result.bits_per_pixel.unwrap().0 < 0.02, "{result}");
}

#[test]
fn the_second_order_figure_is_steady_over_seeds() {
    let images = [photographs(96, 17), photographs(96, 18)].concat();
    let second_order = |seed| {
        measure(
            &images,
            &Options {
                seed,
                ..gaussian_only()
            },
        )
        .second_order
        .0
    };
    let found: Vec<f64> = (0..6).map(second_order).collect();
    assert!(
        found.iter().all(|figure| (figure - found[0]).abs() < 0.1),
        "{found:?}"
    );
}

#[test]
fn no_redundancy_is_told_in_words() {
    let result = measure(
        &independent(6, 48, 19, |rng| rng.random_range(0..256).into()),
        &gsm(),
    );
    assert!(
        result.sentence().starts_with("No redundancy was found"),
        "{result}"
    );
    assert!(!result.to_string().contains("0.000 to 0.000"), "{result}");
}
