//! Comparisons of several sets, in groups, of other quantities and at other sizes.

use mirate_analysis::{
    Design, Error, Groups, ImageSet, ModelKind, Options, Quantity, SetComparison, Silent, Source,
    compare, compare_sets,
};
use rand::RngExt;
use rayon::prelude::*;

use crate::simulate::*;

fn fields(count: usize, side: usize, correlation: f64, seed: u64) -> Vec<Square> {
    mapped(&markov(count, side, [correlation; 2], seed), |value| {
        (8.0 * value).round()
    })
}

fn compare_all(
    sets: &[Vec<Square>],
    quantity: Option<Quantity>,
    options: &Options,
) -> Result<SetComparison, Error> {
    let named = |(number, images): (usize, &Vec<Square>)| ImageSet {
        name: format!("set {number}"),
        sources: sources(images),
    };
    let sets: Vec<ImageSet> = sets.iter().enumerate().map(named).collect();
    compare_sets(
        &sets,
        Design {
            paired: false,
            quantity,
        },
        options,
        &Silent,
    )
}

/// Four crops of each of some scenes, which differ in their correlation, named `scene/crop`.
fn crops_of_scenes(scenes: usize, seed: u64) -> Vec<Source> {
    let mut rng = rng(seed);
    let mut crops = Vec::new();
    for scene in 0..scenes {
        for source in sources(&fields(4, 40, rng.random_range(0.3..0.9), rng.random())) {
            let Source::Array(name, array) = source else {
                unreachable!()
            };
            crops.push(Source::Array(format!("{scene}/{name}"), array));
        }
    }
    crops
}

#[test]
fn each_set_is_tested_against_the_first_with_intervals_that_hold_together() {
    let correlations = [0.6, 0.6, 0.7, 0.5];
    let sets: Vec<_> = (0..4)
        .map(|set| fields(8, 64, correlations[set], set as u64))
        .collect();
    let result = compare_all(&sets, None, &gaussian_only()).unwrap();
    for (test, correlation) in result.differences.iter().zip(&correlations[1..]) {
        let truth = markov_rate([0.6; 2]) - markov_rate([*correlation; 2]);
        assert!((test.difference.0 - truth).abs() < 0.04, "{result}");
        assert_eq!(test.significant, truth != 0.0, "{result}");
    }
    let width = |result: &SetComparison| {
        (result.differences[0].interval[1] - result.differences[0].interval[0]).0
    };
    let alone = compare_all(&sets[..2], None, &gaussian_only()).unwrap();
    assert!(width(&result) > 1.15 * width(&alone), "{result}\n{alone}");
    let json = serde_json::to_string(&result).unwrap();
    assert_eq!(
        serde_json::from_str::<SetComparison>(&json).unwrap(),
        result
    );
}

#[test]
fn each_quantity_is_the_difference_of_that_figure() {
    let sets = [fields(6, 64, 0.6, 1), fields(6, 64, 0.8, 2)];
    let options = Options {
        models: vec![ModelKind::Gsm],
        noise: vec!["gaussian:1".parse().unwrap()],
        ..gaussian_only()
    };
    for quantity in Quantity::ALL {
        let result = compare_all(&sets, Some(quantity), &options).unwrap();
        let [a, b] = [0, 1].map(|set| {
            let estimate = &result.sets[set].estimate;
            match quantity {
                Quantity::WithinImageRedundancy => estimate.within_image_redundancy.unwrap(),
                Quantity::Redundancy => estimate.redundancy,
                Quantity::HigherOrder => estimate.higher_order,
                Quantity::WithinImageHigherOrder => estimate.within_image_higher_order.unwrap(),
                Quantity::CodeLength => estimate.bits_per_pixel.unwrap(),
                Quantity::Information => estimate.information.unwrap(),
            }
        });
        assert!(
            (result.differences[0].difference - (a - b)).0.abs() < 0.005,
            "{result}"
        );
    }
    let continuous = [1, 2].map(|seed| markov(4, 64, [0.6; 2], seed));
    let error = compare_all(&continuous, Some(Quantity::CodeLength), &gaussian_only()).unwrap_err();
    std::assert_matches!(error, Error::NoSuchQuantity(_, Quantity::CodeLength));
}

#[test]
fn crops_differ_falsely_unless_they_are_grouped_by_scene() {
    let false_differences = |groups: Groups| {
        let options = Options {
            groups,
            ..gaussian_only()
        };
        let differs = |&seed: &u64| {
            let [a, b] = [2 * seed, 2 * seed + 1].map(|seed| crops_of_scenes(6, seed));
            compare(&a, &b, false, &options, &Silent)
                .unwrap()
                .significant
        };
        (0..60).into_par_iter().filter(differs).count()
    };
    assert!(false_differences(Groups::Found) > 12);
    assert!(false_differences(Groups::Pattern("^([0-9]+)/".into())) <= 6);
}

#[test]
fn labels_group_as_a_pattern_does_and_faults_in_either_are_named() {
    let crops = crops_of_scenes(6, 1);
    let estimate = |groups| {
        mirate_analysis::estimate(
            &crops,
            &Options {
                groups,
                ..gaussian_only()
            },
            &Silent,
        )
    };
    let labels: Vec<String> = (0..24).map(|crop| format!("scene {}", crop / 4)).collect();
    let by_label = estimate(Groups::Labels(vec![labels.clone()])).unwrap();
    assert_eq!(by_label.data.groups, 6);
    assert_eq!(
        by_label.interval,
        estimate(Groups::Pattern("(.*)/".into())).unwrap().interval
    );
    for (groups, words) in [
        (Groups::Pattern("scene".into()), "parentheses"),
        (Groups::Pattern("(".into()), "cannot name groups"),
        (Groups::Pattern("(^0)/".into()), "1/0.npy"),
        (
            Groups::Labels(vec![labels[1..].to_vec()]),
            "23 group labels for 24 images",
        ),
    ] {
        let message = estimate(groups).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn two_or_three_images_give_a_test_over_images_and_one_gives_no_verdict() {
    let varied = |count: usize, seed: u64| {
        let mut rng = rng(seed);
        (0..count)
            .flat_map(|_| fields(1, 64, rng.random_range(0.4..0.8), rng.random()))
            .collect()
    };
    for count in [2, 3] {
        let differs = |&seed: &u64| {
            let sets = [varied(count, 2 * seed), varied(count, 2 * seed + 1)];
            compare_all(&sets, None, &gaussian_only())
                .unwrap()
                .differences[0]
                .significant
        };
        let found = (0..60).into_par_iter().filter(differs).count();
        assert!(found <= 6, "{found} of 60 with {count} images");
    }
    let single = compare_all(
        &[fields(1, 128, 0.3, 1), fields(1, 128, 0.9, 2)],
        None,
        &gaussian_only(),
    )
    .unwrap();
    assert!(!single.differences[0].has_verdict && !single.differences[0].significant);
    assert!(single.sentence().contains("no verdict"));
}

#[test]
fn images_do_not_differ_from_their_own_tiles() {
    // Fine levels keep the noise of dithering well under the limit.
    let images = mapped(&markov(8, 128, [0.97; 2], 3), |value| {
        (24.0 * value).round()
    });
    let tiles_of = |image| (0..16).map(move |tile| crop(image, 32, tile / 4 * 32, tile % 4 * 32));
    let tiles = images.iter().flat_map(tiles_of).collect();
    let result = compare_all(&[images, tiles], None, &gaussian_only()).unwrap();
    assert_eq!(result.crop, Some([32, 32]));
    assert!(result.differences[0].difference.0.abs() < 0.01, "{result}");
    let [whole, tiled] =
        [0, 1].map(|set| result.sets[set].estimate.within_image_redundancy.unwrap());
    assert!((whole - tiled).0 > 0.2, "{result}");
}
