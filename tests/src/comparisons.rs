//! `compare` finds a difference when there is one, and about one time in twenty when there is none.

use mirate_analysis::{Comparison, ModelKind, Options, Quantity, Silent, Source, compare};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::simulate::*;

/// 8-bit fields, each with its own correlation, and its own exposure if that is to vary.
fn collection(varied_exposure: bool) -> Vec<Square> {
    let mut rng = rng(1);
    let mut images = Vec::new();
    for seed in 0..48 {
        let correlation = rng.random_range(0.5..0.7);
        let gain = if varied_exposure {
            rng.random_range(0.3..1.5)
        } else {
            1.0
        };
        let expose = |value: f64| (gain * (80.0 + 16.0 * value)).round();
        images.extend(mapped(&markov(1, 64, [correlation; 2], seed), expose));
    }
    images
}

fn paired(a: &[Source], b: &[Source]) -> Comparison {
    compare(a, b, true, &gaussian_only(), &Silent).unwrap()
}

fn unpaired(a: &[Source], b: &[Source]) -> Comparison {
    compare(a, b, false, &gaussian_only(), &Silent).unwrap()
}

fn interval_width(comparison: &Comparison) -> f64 {
    let [low, high] = comparison.interval;
    (high - low).0
}

/// Whether `size` images, picked at random, differ significantly from the rest.
fn random_part_differs(images: &[Source], size: usize, seed: u64) -> bool {
    let options = Options {
        models: vec![ModelKind::Gsm],
        ..gaussian_only()
    };
    let mut images = images.to_vec();
    images.shuffle(&mut rng(seed));
    let (part, rest) = images.split_at(size);
    let result = compare(part, rest, false, &options, &Silent).unwrap();
    result.significant
}

#[test]
fn random_halves_differ_about_one_time_in_twenty() {
    for (varied_exposure, size) in [(false, 24), (true, 24), (true, 4)] {
        let images = sources(&collection(varied_exposure));
        let found = (0..100)
            .into_par_iter()
            .filter(|&seed| random_part_differs(&images, size, seed))
            .count();
        println!("{size} against the rest, exposure varied {varied_exposure}: {found} of 100");
        assert!((1..=11).contains(&found), "{found} of 100");
    }
}

#[test]
fn a_paired_difference_has_its_known_value() {
    // Scenes differ widely in their vertical correlation, and the sets in the horizontal one.
    let set = |horizontal: f64| {
        let scene = |index| markov(1, 128, [0.4 + 0.025 * index as f64, horizontal], index);
        sources(&Vec::from_iter((0..12).flat_map(scene)))
    };
    let truth = markov_rate([0.0, 0.6]) - markov_rate([0.0, 0.4]);
    let a = set(0.6);
    let mut b = set(0.4);
    b.reverse();
    for (result, expected) in [(paired(&a, &b), truth), (paired(&b, &a), -truth)] {
        println!("{result}");
        assert!((result.difference.0 - expected).abs() < 0.01, "{result}");
        assert!(interval_width(&result) < 0.04, "{result}");
    }
    assert!(interval_width(&unpaired(&a, &b)) > 0.1);
}

#[test]
fn pairing_finds_a_slight_blur_that_is_lost_among_the_images() {
    let sharp = &collection(true)[..10];
    let soft: Vec<Square> = sharp.iter().map(|image| blurred(image, 0.03)).collect();
    let a = sources(sharp);
    let mut b = sources(&soft);
    b.reverse();
    let result = paired(&a, &b);
    assert!(result.significant && result.difference.0 < 0.0, "{result}");
    assert!(!unpaired(&a, &b).significant);
    assert!(!paired(&a, &a).significant);
}

#[test]
fn an_image_without_a_partner_is_named() {
    let all = sources(&collection(true)[..10]);
    for (fewer, alone) in [(&all[..9], "9.npy"), (&all[..1], "1.npy")] {
        let error = compare(&all, fewer, true, &gaussian_only(), &Silent).unwrap_err();
        let expected = format!("{alone}: the other set has no image");
        assert!(error.to_string().starts_with(&expected), "{error}");
    }
}

#[test]
fn frames_count_once_in_a_paired_test_even_if_only_one_set_is_linked() {
    let quantise = |value: f64| (8.0 * value).round();
    let noise = sources(&mapped(&markov(24, 64, [0.0; 2], 5), quantise));
    for (scenes, can_pair) in [(1, false), (4, true)] {
        let stills = mapped(&markov(scenes, 64, [0.7; 2], 4), quantise);
        let frames: Vec<Square> = stills.into_iter().cycle().take(24).collect();
        let video = sources(&frames);
        let baseline = unpaired(&video, &noise);
        assert!(
            baseline.interval[0].0 > 0.5 && !baseline.paired,
            "{baseline}"
        );
        for result in [paired(&video, &noise), paired(&noise, &video)] {
            // One scene gives no verdict.
            assert_eq!(result.significant, scenes > 1, "{result}");
            assert_eq!(result.paired, can_pair);
            // Noise has nothing in common with the video, so pairing can gain nothing.
            assert!(interval_width(&result) > 0.7 * interval_width(&baseline));
        }
    }
}

#[test]
fn without_a_within_image_figure_the_counts_are_made_equal() {
    let few = sources(&markov(60, 20, [0.6; 2], 2));
    let many = sources(&markov(200, 20, [0.6; 2], 3));
    let result = unpaired(&few, &many);
    assert_eq!(result.quantity, Quantity::Redundancy);
    assert_eq!([result.a.images, result.b.images], [60, 60]);
    assert!(!result.significant, "{result}");
}
