//! Colour, volumes and films, whose redundancy is known.

use std::sync::{Arc, Mutex};

use mirate_analysis::{
    Array, Channels, Design, Estimate, ImageSet, MapSink, Model, ModelKind, Options, ScoreOptions,
    Silent, Source, Warning, compare_sets, estimate, fit,
};
use rand::RngExt;

use crate::experiments::config;
use crate::simulate::*;

const FIELD: [f64; 2] = [0.8, 0.7];

/// The correlation of successive channels or slices.
const ACROSS: f64 = 0.9;

fn array(shape: &[usize], planes: &[Square]) -> [Source; 1] {
    let array = Array::from_values(shape, &planes.concat()).unwrap();
    [Source::Array("stack".into(), Arc::new(array))]
}

fn with_planes(axes: &str, options: Options) -> Options {
    let mut options = options;
    options.read.axes = Some(axes.parse().unwrap());
    options.read.channel = axes.contains('c').then_some(Channels::All);
    options.read.volume = axes.contains(['z', 't']);
    options
}

fn gaussian(axes: &str) -> Options {
    with_planes(axes, gaussian_only())
}

/// Runs of `length` fields, in which each correlates with the one before.
fn chains(count: usize, length: usize, side: usize, seed: u64) -> Vec<Square> {
    let mut planes = markov(count * length, side, FIELD, seed);
    for number in (0..planes.len()).filter(|number| number % length > 0) {
        let before = planes[number - 1].clone();
        for (value, before) in planes[number].iter_mut().zip(before) {
            *value = ACROSS * before + (1.0 - ACROSS * ACROSS).sqrt() * *value;
        }
    }
    planes
}

fn gain_of_a_step() -> f64 {
    markov_rate([ACROSS, 0.0])
}

fn in_bytes(planes: &[Square]) -> Vec<Square> {
    mapped(planes, |value| (128.0 + 24.0 * value).round())
}

#[track_caller]
fn assert_bound(result: &Estimate, truth: f64) {
    let error = (result.redundancy.0 - truth) / result.channels.len().max(1) as f64;
    assert!(
        (-0.05..0.015).contains(&error),
        "the truth is {truth}\n{result}"
    );
}

#[test]
fn correlated_colour_fields_have_their_rate_and_its_part_across_channels() {
    let sources = array(&[8, 3, 80, 80], &chains(8, 3, 80, 1));
    let result = estimate(&sources, &with_planes("ncyx", quick()), &Silent).unwrap();
    assert_bound(&result, 3.0 * markov_rate(FIELD) + 2.0 * gain_of_a_step());
    assert!(
        (result.across_channels.unwrap().0 - 2.0 * gain_of_a_step()).abs() < 0.05,
        "{result}"
    );
    let sum: f64 = result
        .channels
        .iter()
        .map(|figures| figures.redundancy.0)
        .sum();
    assert!((sum - result.redundancy.0).abs() < 1e-9);
    assert_eq!(result.images, 8);
}

#[test]
fn noise_has_redundancy_only_where_its_channels_are_equal() {
    let noise = independent(18, 64, 2, |rng| f64::from(rng.random::<u8>()));
    let options = with_planes("ncyx", quick());
    let apart = estimate(&array(&[6, 3, 64, 64], &noise), &options, &Silent).unwrap();
    assert_bound(&apart, 0.0);

    let tripled: Vec<Square> = noise[..6]
        .iter()
        .flat_map(|plane| vec![plane.clone(); 3])
        .collect();
    let equal = estimate(&array(&[6, 3, 64, 64], &tripled), &options, &Silent).unwrap();
    assert_bound(&equal, 16.0);
    assert!(
        (equal.bits_per_sample.unwrap().0 - 8.0 / 3.0).abs() < 0.06,
        "{equal}"
    );
}

#[test]
fn many_bands_with_holes_and_a_dead_one_have_their_rate() {
    let mut planes = chains(4, 12, 96, 3);
    for (number, plane) in planes.iter_mut().enumerate() {
        plane[100 * number..][..150].fill(f64::NAN);
        if number % 12 == 11 {
            plane.fill(7.0);
        }
    }
    let result = estimate(
        &array(&[4, 12, 96, 96], &planes),
        &gaussian("ncyx"),
        &Silent,
    )
    .unwrap();
    assert_bound(&result, 11.0 * markov_rate(FIELD) + 10.0 * gain_of_a_step());
    assert!(
        result
            .warnings
            .contains(&Warning::ConstantChannels(vec![11]))
    );
}

#[test]
fn a_separable_volume_has_its_rate_alone_or_among_others() {
    let planes = chains(4, 24, 64, 4);
    let truth = markov_rate(FIELD) + gain_of_a_step();
    let several = estimate(
        &array(&[4, 24, 64, 64], &planes),
        &gaussian("nzyx"),
        &Silent,
    )
    .unwrap();
    assert_bound(&several, truth);
    assert_eq!((several.images, several.data.slices), (4, Some(96)));
    assert_eq!(several.per_image[1].name, "stack[24] to stack[47]");

    let planes = chains(1, 96, 64, 4);
    let one = estimate(&array(&[96, 64, 64], &planes), &gaussian("zyx"), &Silent).unwrap();
    assert_bound(&one, truth);
    let mut of_slices = gaussian_only();
    assert!(
        measure(&planes, &of_slices)
            .warnings
            .contains(&Warning::Series)
    );
    of_slices.read.volume = true;
    assert_eq!(measure(&planes, &of_slices).redundancy, one.redundancy);
}

#[test]
fn the_order_of_channels_and_slices_in_memory_changes_no_figure() {
    let planes = in_bytes(&chains(2, 10, 48, 5));
    let by_slice: Vec<Square> = (0..20)
        .map(|at| planes[at % 2 * 10 + at / 2].clone())
        .collect();
    let first = estimate(
        &array(&[2, 10, 48, 48], &planes),
        &gaussian("czyx"),
        &Silent,
    )
    .unwrap();
    let second = estimate(
        &array(&[10, 2, 48, 48], &by_slice),
        &gaussian("zcyx"),
        &Silent,
    )
    .unwrap();
    assert_eq!(first.channels, second.channels);
    assert_eq!(first.channels.len(), 2);
}

#[test]
fn a_moving_film_keeps_the_network_and_pays_for_what_comes_into_view() {
    let scene = independent(1, 96, 6, |rng| f64::from(rng.random::<u8>())).remove(0);
    let frames: Vec<Square> = (0..16)
        .map(|frame| crop(&scene, 64, frame, 2 * frame))
        .collect();
    let result = estimate(
        &array(&[16, 64, 64], &frames),
        &with_planes("tyx", quick()),
        &Silent,
    )
    .unwrap();
    assert_eq!(result.model, ModelKind::Network);
    assert!(result.warnings.contains(&Warning::SplitInTime));
    assert!((7.8..8.015).contains(&result.redundancy.0), "{result}");
    let new_pixels = 64.0 * 64.0 + 15.0 * (3.0 * 64.0 - 2.0);
    assert!(
        result.bits_per_pixel.unwrap().0 > 8.0 * new_pixels / (16.0 * 64.0 * 64.0),
        "{result}"
    );
}

#[test]
fn a_still_film_of_noise_is_not_learnt_by_heart() {
    let scene = independent(1, 64, 7, |rng| 20.0 * normal(rng)).remove(0);
    let mut frames = independent(12, 64, 8, |rng| 4.0 * normal(rng));
    for frame in &mut frames {
        frame
            .iter_mut()
            .zip(&scene)
            .for_each(|(value, still)| *value = (*value + still).round());
    }
    let result = estimate(
        &array(&[12, 64, 64], &frames),
        &with_planes("tyx", quick()),
        &Silent,
    )
    .unwrap();
    // The mean of two earlier frames leaves 1.5 times the variance of the noise.
    let from_two_frames = 0.5 * (416.0f64 / 24.0).log2();
    assert!(
        (result.redundancy.0 - from_two_frames).abs() < 0.06,
        "{result}"
    );
}

#[test]
fn a_model_of_colour_volumes_is_stored_and_scores_maps_and_samples() {
    let volumes = |seed| {
        let planes = in_bytes(&chains(4, 8, 48, seed));
        let noise = independent(32, 48, seed + 100, |rng| (3.0 * normal(rng)).round());
        let with_second = |(plane, noise): (&Square, &Square)| {
            [
                plane.clone(),
                plane
                    .iter()
                    .zip(noise)
                    .map(|(a, b)| 1000.0 + a + b)
                    .collect(),
            ]
        };
        array(
            &[4, 8, 2, 48, 48],
            &Vec::from_iter(planes.iter().zip(&noise).flat_map(with_second)),
        )
    };
    let options = gaussian("nzcyx");
    let fitted = fit(&volumes(1), &options, &Silent).unwrap();
    let model = Model::from_json(fitted.to_json().as_bytes()).unwrap();
    assert_eq!(model, fitted);

    let mut scoring = ScoreOptions::default();
    scoring.read.axes = options.read.axes.clone();
    let total = Mutex::new(0.0);
    let add: MapSink = &|_, _, map| {
        *total.lock().unwrap() += map.values.into_iter().map(f64::from).sum::<f64>();
        Ok(())
    };
    let scores = model
        .score(&volumes(2), &scoring, Some(add), &Silent)
        .unwrap();
    let estimated = estimate(&volumes(2), &options, &Silent).unwrap();
    assert!(
        (scores.redundancy.unwrap().0 - estimated.redundancy.0).abs() < 0.02,
        "{scores}\n{estimated}"
    );
    let of_maps = total.into_inner().unwrap() / (32.0 * 48.0 * 48.0);
    assert!((of_maps - scores.bits_per_pixel.unwrap().0).abs() < 1e-3);
    assert_eq!(scores.images, 4);

    let sample = model.sample_stack(40, 30, 5, 1, &Silent).unwrap();
    assert_eq!(sample.shape(), [5, 30, 40, 2]);
    let deviation = |lag: usize, offset: f64| {
        let steps = sample.values.iter().zip(&sample.values[lag..]).step_by(2);
        let squares: Vec<f64> = steps.map(|(a, b)| (b - a - offset).powi(2)).collect();
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
    };
    assert!(
        (deviation(1, 1000.0) / 3.0 - 1.0).abs() < 0.25,
        "{}",
        deviation(1, 1000.0)
    );
    let between_slices = 24.0 * (2.0 - 2.0 * ACROSS).sqrt();
    assert!((deviation(2 * 30 * 40, 0.0) / between_slices - 1.0).abs() < 0.15);
}

#[test]
fn a_comparison_finds_that_channels_are_coupled_in_one_set() {
    let set = |name: &str, length, side| ImageSet {
        name: name.into(),
        sources: array(
            &[8, 2, side, side],
            &in_bytes(&chains(16 / length, length, side, 9)),
        )
        .to_vec(),
    };
    let sets = [set("coupled", 2, 64), set("apart", 1, 128)];
    let comparison = compare_sets(&sets, Design::default(), &gaussian("ncyx"), &Silent).unwrap();
    let test = &comparison.differences[0];
    assert!(
        test.significant && (test.difference.0 - gain_of_a_step()).abs() < 0.12,
        "{comparison}"
    );
}

#[test]
fn a_config_takes_channels_and_volumes() {
    let folder = tempfile::tempdir().unwrap();
    let mut stack = mirate_analysis::Raster::grey(64, chains(4, 12, 64, 10).concat());
    stack.slices = 48;
    std::fs::write(
        folder.path().join("stack.npy"),
        mirate_report::npy(&stack).unwrap(),
    )
    .unwrap();
    let bits = |read: &str, model: &str| {
        let text = format!(
            "train = 30_000\ntest = 30_000\n[data]\npaths = 'stack.npy'\ntransform = 'none'\nread = {{ {read} }}\n[[sweep]]\n{model}"
        );
        let run = mirate_experiment::run(
            &config(folder.path(), &text).unwrap(),
            &folder.path().join("store"),
            None,
            &Silent,
        );
        run.map(|run| run.results.unwrap().rows[0].total.bits.0)
    };
    let conditional = "model = 'gaussian'\ncausal = 1";
    let alone = bits("", conditional).unwrap();
    assert!((alone - markov_rate(FIELD)).abs() < 0.05);
    assert!(bits("volume = true", conditional).unwrap() > alone + 0.7);
    let pair = bits("axes = 'cyx', channel = [0, 1]", conditional).unwrap();
    assert!(
        (pair - 2.0 * markov_rate(FIELD) - gain_of_a_step()).abs() < 0.25,
        "{pair}"
    );
    let error = bits(
        "volume = true",
        "model = 'ica'\nsquare = 2\nestimator = 'cumulative'",
    )
    .unwrap_err();
    assert!(error.to_string().contains("one plane"), "{error}");
}
