//! `compare` finds a difference when there is one, and about one time in twenty when there is none.

use mirate_analysis::{ModelKind, Options, Quantity, Silent, compare};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::simulate::*;

/// 8-bit fields, each with its own correlation, and its own exposure if that is to vary.
fn collection(varied_exposure: bool) -> Vec<Square> {
    let mut rng = rng(1);
    let image = |seed| {
        let (correlation, gain) = (
            rng.random_range(0.5..0.7),
            if varied_exposure {
                rng.random_range(0.3..1.5)
            } else {
                1.0
            },
        );
        mapped(&markov(1, 64, [correlation; 2], seed), |value| {
            (gain * (80.0 + 16.0 * value)).round()
        })
        .remove(0)
    };
    (0..48).map(image).collect()
}

#[test]
fn random_halves_differ_about_one_time_in_twenty() {
    let options = Options {
        models: vec![ModelKind::Gsm],
        ..gaussian_only()
    };
    for (varied_exposure, first) in [(false, 24), (true, 24), (true, 4)] {
        let all = sources(&collection(varied_exposure));
        let differs = |&seed: &u64| {
            let mut all = all.clone();
            all.shuffle(&mut rng(seed));
            compare(&all[..first], &all[first..], false, &options, &Silent)
                .unwrap()
                .significant
        };
        let found = (0..100).into_par_iter().filter(differs).count();
        println!("{first} against the rest, exposure varied {varied_exposure}: {found} of 100");
        assert!((1..=11).contains(&found), "{found} of 100");
    }
}

#[test]
fn pairing_finds_a_slight_blur_that_is_lost_among_the_images() {
    let sharp = &collection(true)[..10];
    let blur = |image: &Square| {
        (0..image.len())
            .map(|at| (0.97 * image[at] + 0.03 * image[at.saturating_sub(1)]).round())
            .collect()
    };
    let (a, mut b) = (
        sources(sharp),
        sources(&sharp.iter().map(blur).collect::<Vec<_>>()),
    );
    b.reverse();
    let [paired, unpaired] =
        [true, false].map(|paired| compare(&a, &b, paired, &gaussian_only(), &Silent).unwrap());
    assert!(
        paired.significant && paired.difference.0 < 0.0 && !unpaired.significant,
        "{paired}\n{unpaired}"
    );
    assert!(
        !compare(&a, &a, true, &gaussian_only(), &Silent)
            .unwrap()
            .significant
    );
    let error = compare(&a, &b[1..], true, &gaussian_only(), &Silent)
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("9.npy: the other set has no image"),
        "{error}"
    );
    let error = compare(&a, &a[..1], true, &gaussian_only(), &Silent)
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("1.npy: the other set has no image"),
        "{error}"
    );
}

#[test]
fn frames_count_once_in_a_paired_test_even_if_only_one_set_is_linked() {
    let noise = sources(&mapped(&markov(24, 64, [0.0; 2], 5), |value| {
        (8.0 * value).round()
    }));
    for (scenes, pairs) in [(1, false), (4, true)] {
        let stills = mapped(&markov(scenes, 64, [0.7; 2], 4), |value| {
            (8.0 * value).round()
        });
        let film = sources(&stills.iter().cycle().take(24).cloned().collect::<Vec<_>>());
        let width = |a, b, paired| {
            let result = compare(a, b, paired, &gaussian_only(), &Silent).unwrap();
            assert!(
                result.significant && result.paired == (paired && pairs),
                "{result}"
            );
            (result.interval[1] - result.interval[0]).0
        };
        // Noise has nothing in common with the film, so pairing can gain nothing.
        let unpaired = width(&film, &noise, false);
        assert!(width(&film, &noise, true).min(width(&noise, &film, true)) > 0.7 * unpaired);
    }
}

#[test]
fn without_a_within_image_figure_the_counts_are_made_equal() {
    let [a, b] =
        [(60, 2), (200, 3)].map(|(count, seed)| sources(&markov(count, 20, [0.6; 2], seed)));
    let result = compare(&a, &b, false, &gaussian_only(), &Silent).unwrap();
    assert_eq!(
        (
            result.quantity,
            result.a.images,
            result.b.images,
            result.significant
        ),
        (Quantity::Redundancy, 60, 60, false)
    );
}
