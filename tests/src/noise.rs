//! Known noise: the information about the scene, and the ceiling on the redundancy.

use std::f64::consts::{E, PI, TAU};

use mirate_analysis::{
    Design, Error, Estimate, ImageSet, ModelKind, Options, Quantity, Silent, Source, compare_sets,
    estimate,
};
use rand::RngExt;
use rand_distr::Poisson;

use crate::simulate::*;

const FIELD: [f64; 2] = [0.8, 0.7];
const SIDE: usize = 128;

fn with_noise(noise: &str) -> Options {
    Options {
        noise: vec![noise.parse().unwrap()],
        models: vec![ModelKind::Gaussian],
        ..quick()
    }
}

fn refusal(images: &[Square], noise: &str) -> String {
    let options = Options {
        models: vec![ModelKind::Gsm],
        ..with_noise(noise)
    };
    estimate(&sources(images), &options, &Silent)
        .unwrap_err()
        .to_string()
}

fn information(estimate: &Estimate) -> f64 {
    estimate.information.unwrap().0
}

/// Each value through a random function.
fn exposed(scenes: &[Square], seed: u64, sensor: impl Fn(f64, &mut Rng) -> f64) -> Vec<Square> {
    let mut rng = rng(seed);
    scenes
        .iter()
        .map(|scene| scene.iter().map(|&light| sensor(light, &mut rng)).collect())
        .collect()
}

fn photons(light: f64, rng: &mut Rng) -> f64 {
    rng.sample(Poisson::new(light).unwrap())
}

/// Gain 0.5, offset 100 and a read noise of 3.
fn camera(light: f64, rng: &mut Rng) -> f64 {
    (100.0 + 0.5 * photons(light, rng) + 3.0 * normal(rng)).round()
}

fn scenes(count: usize, light: f64) -> Vec<Square> {
    mapped(&markov(count, SIDE, [0.95, 0.95], 7), |value| {
        light * (0.5 * value).exp()
    })
}

fn twice(scenes: &[Square]) -> Vec<Square> {
    scenes
        .iter()
        .flat_map(|scene| [scene.clone(), scene.clone()])
        .collect()
}

/// ½ mean of log₂(1 + S/σ²), for a Markov field of the given deviation under noise of deviation 1.
fn true_information(signal: f64) -> f64 {
    const STEPS: u32 = 200;
    let spectrum = |correlation: f64, step: u32| {
        let cosine = (PI * (f64::from(step) + 0.5) / f64::from(STEPS)).cos();
        (1.0 - correlation.powi(2)) / (1.0 - 2.0 * correlation * cosine + correlation.powi(2))
    };
    let at = |step: u32| {
        signal.powi(2) * spectrum(FIELD[0], step / STEPS) * spectrum(FIELD[1], step % STEPS)
    };
    mean_of((0..STEPS * STEPS).map(|step| 0.5 * (1.0 + at(step)).log2()))
}

fn mean_of(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn gaussian_fields_under_noise_have_their_information_and_a_true_bracket() {
    for signal in [0.5, 2.0, 8.0] {
        let fields = markov(24, SIDE, FIELD, 1);
        let floats = exposed(&fields, 2, |value, rng| {
            5.0 * (signal * value + normal(rng))
        });
        let truth = true_information(signal);
        let true_redundancy = 0.5 * (1.0 + signal * signal).log2() - truth;
        for images in [mapped(&floats, f64::round), floats] {
            let found = measure(&images, &with_noise("gaussian:5"));
            assert!(
                (-0.015..0.04).contains(&(information(&found) - truth)),
                "{truth}\n{found}"
            );
            assert!(
                found.interval[0].0 < true_redundancy
                    && true_redundancy < found.redundancy_ceiling.unwrap().0
            );
            let noise = 0.5 * (TAU * E * 25.0).log2();
            assert!(
                (found.noise_entropy.unwrap().0 - noise).abs() < 0.01,
                "{found}"
            );
        }
    }
}

#[test]
fn blank_frames_hold_no_information() {
    let blank = |light| vec![vec![light; SIDE * SIDE]; 24];
    for (light, limit) in [(1.0, 0.09), (3.0, 0.02), (10.0, 0.02), (500.0, 0.02)] {
        let counts = exposed(&blank(light), 3, photons);
        let found = measure(&counts, &with_noise("poisson"));
        assert!(information(&found) < limit, "{light}\n{found}");
        let rescaled = measure(
            &mapped(&counts, |count| 7.0 + 2.5 * count),
            &with_noise("poisson:2.5,7"),
        );
        assert!(
            (information(&rescaled) - information(&found)).abs() < 0.003,
            "{light}\n{rescaled}"
        );
        for noise in ["poisson:0.5,100,3", "repeats"] {
            let found = measure(&exposed(&blank(light), 4, camera), &with_noise(noise));
            assert!(information(&found) < 0.04, "{light}, {noise}\n{found}");
        }
    }
}

#[test]
fn saturated_pixels_have_no_noise() {
    let frames = exposed(&scenes(12, 400.0), 5, camera);
    let whole = measure(&frames, &with_noise("poisson:0.5,100,3"));
    let clipped = measure(
        &mapped(&frames, |value| value.min(330.0)),
        &with_noise("poisson:0.5,100,3"),
    );
    assert!(
        clipped.noise_entropy.unwrap().0 < 0.75 * whole.noise_entropy.unwrap().0,
        "{clipped}"
    );
}

#[test]
fn a_noise_that_the_data_contradict_is_refused() {
    let counts = exposed(&scenes(8, 10.0), 6, photons);
    let smoothed: Vec<Square> = counts.iter().map(|image| blurred(image, 0.25)).collect();
    let frames = exposed(&scenes(8, 400.0), 6, camera);
    let one_is_quiet = [
        &frames[1..],
        &mapped(&scenes(1, 400.0), |light| (300.0 + 0.02 * light).round()),
    ]
    .concat();
    for (images, noise, reason) in [
        (&counts, "gaussian:9", "shorter than the noise alone"),
        (
            &one_is_quiet,
            "poisson:0.5,100,3",
            "shorter than the noise alone",
        ),
        (&smoothed, "poisson", "contradict the noise"),
        (
            &mapped(&counts, |count| count / 3.0),
            "poisson",
            "between whole photons",
        ),
        (
            &mapped(&counts, |count| 4.0 * count),
            "poisson",
            "as in poisson:4",
        ),
        (
            &mapped(&counts, |count| (1.2 * count).round()),
            "poisson",
            "not photon counts",
        ),
        (&counts, "poisson:1,20", "below its offset"),
    ] {
        let message = refusal(images, noise);
        assert!(message.contains(reason), "{noise}: {message}");
    }
}

#[test]
fn repeats_give_the_gain_and_the_information_of_the_stated_noise() {
    let frames = exposed(&twice(&scenes(6, 400.0)), 8, camera);
    let counts = exposed(&twice(&scenes(6, 2.0)), 8, photons);
    let rescaled = mapped(&frames, |value| 0.01 * value - 3.0);
    for (images, stated, gain) in [
        (frames, "poisson:0.5,100,3", 0.5),
        (counts, "poisson", 1.0),
        (rescaled, "poisson:0.005,-2,0.03", 0.005),
    ] {
        let measured = measure(&images, &with_noise("repeats"));
        assert!(
            (measured.noise[0].gain / gain - 1.0).abs() < 0.05,
            "{measured}"
        );
        let excess = information(&measured) - information(&measure(&images, &with_noise(stated)));
        assert!((-0.015..0.03).contains(&excess), "{stated}: {excess}");
    }
}

#[test]
fn flat_fields_of_floats_give_their_noise_across_the_gaps_in_their_histogram() {
    let fields = [100.0, 900.0, 2000.0, 3500.0, 5000.0].map(|light| vec![light; SIDE * SIDE]);
    let frames = exposed(&twice(&fields), 12, |light, rng| {
        light + (0.3 * light + 9.0).sqrt() * normal(rng)
    });
    let found = measure(&frames, &with_noise("repeats"));
    assert!((found.noise[0].gain / 0.3 - 1.0).abs() < 0.05, "{found}");
    let options = Options {
        models: vec![ModelKind::Network],
        ..with_noise("poisson:0.3,0,3")
    };
    let stated = measure(&frames, &options);
    assert!(information(&stated) < 0.2, "{stated}");
}

#[test]
fn repeats_that_move_flicker_or_were_smoothed_are_refused() {
    let scene = &scenes(1, 400.0)[0];
    let film =
        |frame: &dyn Fn(usize) -> Square| exposed(&Vec::from_iter((0..4).map(frame)), 9, camera);
    let still = film(&|_| scene.clone());
    for (images, reason) in [
        (film(&|time| crop(scene, 120, 0, time)), "moves"),
        (
            film(&|time| {
                scene
                    .iter()
                    .map(|light| light * (1.0 + 0.04 * time as f64))
                    .collect()
            }),
            "flickers",
        ),
        (
            still.iter().map(|frame| blurred(frame, 0.25)).collect(),
            "smoothed",
        ),
        (vec![still[0].clone(); 2], "copies"),
        (
            mapped(&still, |value| (value / 24.0).floor()),
            "half a grey level",
        ),
        (still[..1].to_vec(), "no repeat"),
    ] {
        let message = refusal(&images, "repeats");
        assert!(message.contains(reason), "{reason}: {message}");
    }
}

#[test]
fn a_comparison_ranks_settings_by_information_each_under_its_own_noise() {
    let set = |name: &str, sources: Vec<Source>| ImageSet {
        name: name.into(),
        sources,
    };
    let sets = [
        set("bright", sources(&exposed(&scenes(10, 400.0), 10, camera))),
        set("dim", sources(&exposed(&scenes(10, 4.0), 11, photons))),
    ];
    let design = Design {
        paired: true,
        quantity: Some(Quantity::Information),
    };
    let mut options = with_noise("poisson:0.5,100,3");
    options.noise.push("poisson".parse().unwrap());
    let comparison = compare_sets(&sets, design, &options, &Silent).unwrap();
    let test = &comparison.differences[0];
    assert!(test.significant && test.difference.0 > 0.3, "{comparison}");
    assert!((comparison.sets[1].value.0 - information(&comparison.sets[1].estimate)).abs() < 1e-9);

    options.noise.clear();
    std::assert_matches!(
        compare_sets(&sets, design, &options, &Silent),
        Err(Error::NoNoise)
    );
}
