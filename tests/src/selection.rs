//! Which pixels are scored, and against which histogram.

use mirate_analysis::steps::{Evaluation, Fitter, Marginal, Statistic};
use mirate_analysis::{Effort, ImageFigures, ModelKind, Options, ReadOptions, Silent, Warning};
use mirate_core::{Extent, PatchSource, Seed};
use mirate_data::{Index, LevelCounts, Multichannel, Patches};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::simulate::*;

const FIELD: [f64; 2] = [0.9; 2];

/// The pooled and within-image figures of the Gaussian, with at most `budget` pixels in memory.
fn figures_within_budget(images: &[Square], budget: usize) -> [f64; 2] {
    let sources = sources(images);
    let options = ReadOptions::default();
    let extent = Extent::radius(2);
    let index = Index::new(&sources, &options, &Silent).unwrap();
    let dataset = Multichannel::load(index, budget, extent, Seed::new(0), &Silent)
        .unwrap()
        .channels
        .remove(0);
    assert_eq!(dataset.is_banded, budget < usize::MAX);

    let selection = dataset.select(extent);
    let patches = Patches::new(&selection, 1);
    let kind = ModelKind::Gaussian;
    let stencil = kind.stencil(2);
    let recipe = Effort::Quick.recipe(kind, &stencil, patches.available());
    let mut fitter = Fitter::new(&patches, &patches, 50_000, Seed::new(1));
    let model = fitter
        .conditional(&stencil, &recipe, &Silent)
        .unwrap()
        .model;
    let marginal = Marginal::exact(&dataset, LevelCounts::of_targets(&selection).into());
    let mut evaluation = Evaluation::new(selection, &marginal);
    evaluation.score(kind, |_| &model, &Silent).unwrap();
    [Statistic::redundancy(kind), Statistic::within_image(kind)]
        .map(|statistic| evaluation.mean(statistic).unwrap().value.0)
}

#[test]
fn the_order_of_files_moves_no_figure_beyond_its_interval() {
    // Twice the pixels that a quick run scores, as noise and fields in turn.
    let noise = markov(612, 64, [0.0; 2], 1);
    let fields = markov(612, 64, FIELD, 2);
    let pairs = noise.into_iter().zip(fields).flat_map(<[Square; 2]>::from);
    let mut images = mapped(&Vec::from_iter(pairs), |value| (20.0 * value).round());
    let options = Options {
        models: vec![ModelKind::Gsm],
        radius: Some(2),
        ..gaussian_only()
    };
    let alternating = measure(&images, &options);
    let is_scored = |image: &&ImageFigures| image.pixels_scored > 0;
    for kind in 0..2 {
        let scored = alternating.per_image[kind..]
            .iter()
            .step_by(2)
            .filter(is_scored)
            .count();
        assert!((270..342).contains(&scored), "{scored} of 612");
    }

    let [low, high] = alternating.interval;
    images.reverse();
    assert!((low..high).contains(&measure(&images, &options).redundancy));
    images.shuffle(&mut rng(3));
    assert!((low..high).contains(&measure(&images, &options).redundancy));
}

#[test]
fn bands_are_held_against_the_histogram_of_the_pixels_that_are_scored() {
    // Independent pixels. The left halves are dark, and have so many holes that none is scored.
    let mut rng = rng(4);
    let mut pixel = |at: usize| match at % 128 {
        ..64 if rng.random_bool(0.5) => f64::NAN,
        ..64 => rng.random_range(0..64).into(),
        _ => (160.0 + 3.0 * normal(&mut rng)).round(),
    };
    let images: Vec<Square> = (0..24)
        .map(|_| (0..128 * 128).map(&mut pixel).collect())
        .collect();
    for figure in figures_within_budget(&images, 150_000) {
        assert!(figure < 0.015, "{figure}");
    }
}

#[test]
fn bands_give_the_figures_of_the_whole_images() {
    // A ramp down each image makes a band's own histogram far narrower than the image's.
    let mut images = markov(60, 128, [0.5; 2], 5);
    for (at, value) in images
        .iter_mut()
        .flat_map(|image| image.iter_mut().enumerate())
    {
        *value = (4.0 * *value + (at / 128) as f64).round();
    }
    let whole = figures_within_budget(&images, usize::MAX);
    let banded = figures_within_budget(&images, 300_000);
    for (whole, banded) in whole.into_iter().zip(banded) {
        assert!((whole - banded).abs() < 0.05, "{whole} and {banded}");
    }
}

#[test]
fn own_tables_invent_no_redundancy() {
    // Each image has zeros, and a comb of its own that sets how wide the zero's cell is.
    let image = |number: u64| {
        let step = f64::from(1 << number);
        let draw = |rng: &mut Rng| {
            if rng.random_bool(0.9) {
                0.0
            } else {
                step * f64::from(rng.random_range(1..40))
            }
        };
        independent(1, 128, number, draw).remove(0)
    };
    let images: Vec<Square> = (0..8).map(image).collect();
    let options = Options {
        transform: mirate_analysis::TransformChoice::None,
        ..quick()
    };
    let result = measure(&images, &options);
    assert!(
        result.data.own_tables >= 4 && result.warnings.contains(&Warning::Capped),
        "{result}"
    );
    // Knowing the image saves at most its 3 bits, on the tenth of the pixels that are not zero.
    assert!(result.redundancy.0 < 0.3, "{result}");
}
