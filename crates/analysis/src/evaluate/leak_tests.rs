//! A higher bound is worth nothing if it leaks. These hold for every model, with adaptation on.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use mirate_core::{Block, Cell, Recall, Seed, Silent};
use mirate_data::{Gatherer, Image, Multichannel, Region, Selection};
use mirate_numerics::{Column, ROWS};

use super::{Walker, cross_validate};
use crate::train::{Ladder, PixelModel, Study, load};
use crate::{Array, Channels, Effort, ModelKind, Options, Source};

const SIDE: usize = 64;

/// A smooth image of 24 levels, so that a test can try every level of a pixel.
fn smooth_values(seed: u64) -> Vec<f64> {
    let mut values = vec![12.0; SIDE * SIDE];
    for at in SIDE + 1..values.len() {
        let step = Seed::new(seed).index(at as u64).below(9) as f64 - 4.0;
        let mean = f64::midpoint(values[at - 1], values[at - SIDE]);
        values[at] = (mean + step).round_ties_even().clamp(0.0, 23.0);
    }
    values
}

fn source(seed: u64) -> Source {
    let array = Array::from_values(&[SIDE, SIDE], &smooth_values(seed)).unwrap();
    Source::Array(seed.to_string(), Arc::new(array))
}

/// Calls `check` with a study of some images, and its fitted models.
fn with_ladder(images: u64, models: &[ModelKind], check: impl Fn(&Study, &Ladder)) {
    let options = Options {
        models: models.to_vec(),
        effort: Effort::Quick,
        ..Options::default()
    };
    let sources: Vec<Source> = (0..images).map(source).collect();
    let dataset = load(&sources, &options, &Silent).unwrap();
    let study = Study::new(vec![dataset], &options, &Silent).unwrap();
    let set = &study.sets[0];
    let channel = set.channels().next().unwrap();
    let ladder = channel.fit(&study, &set.folds.folds, &Silent).unwrap();
    assert!(models.iter().all(|&kind| ladder.rung(kind).kind == kind));
    check(&study, &ladder);
}

/// Calls `check` with each model, and an image.
fn for_each_model(models: &[ModelKind], check: impl Fn(ModelKind, &PixelModel, &Image)) {
    with_ladder(6, models, |study, ladder| {
        for &kind in models {
            check(
                kind,
                &ladder.rung(kind).models[0],
                &study.sets[0].images.first().images[0],
            );
        }
    });
}

fn scores(model: &PixelModel, image: &Image) -> Vec<f32> {
    let selection = Selection::new(
        slice::from_ref(image),
        [Region::whole(0, image)],
        model.stencil.extent(),
    );
    let mut all = Vec::new();
    let walker = Walker::new(&selection, selection.strips(), model);
    walker.walk(&Silent, |_, score| all.push(score)).unwrap();
    all
}

/// The image with the pixel `at` set to `level`, and all later ones random.
fn rewritten(image: &Image, at: usize, level: u16, seed: Seed) -> Image {
    let mut image = image.clone();
    let levels = Arc::make_mut(&mut image.plane.levels);
    levels[at] = level;
    for (later, number) in levels[at + 1..].iter_mut().zip(0..) {
        *later = seed.index(number).below(image.plane.cells.len()) as u16;
    }
    image.plane.recall = Some(Recall::new(true).into());
    image
}

fn places(region: &Region) -> impl Iterator<Item = (usize, usize, usize)> {
    let of_row = move |row| {
        region
            .columns
            .clone()
            .map(move |column| (region.image, row, column))
    };
    region.rows.clone().flat_map(of_row)
}

#[test]
fn no_score_depends_on_a_later_pixel() {
    for_each_model(&ModelKind::FITTED, |kind, model, image| {
        let original = scores(model, image);
        // The first pixel, borders, the ends of a block, and places at random.
        let chosen = [0, 1, SIDE, 2 * SIDE - 1, 511, 512, 1024];
        let random = (0..12).map(|seed| Seed::new(seed).below(4000));
        for at in chosen.into_iter().chain(random) {
            let changed = scores(
                model,
                &rewritten(image, at, image.plane.levels[at], Seed::new(at as u64)),
            );
            assert_eq!(changed[..=at], original[..=at], "{kind} at {at}");
            assert_ne!(changed[at + 1..], original[at + 1..]);
        }
    });
}

#[test]
fn no_prediction_depends_on_its_target_and_each_density_integrates_to_one() {
    const STEP: f32 = 0.03;
    for_each_model(&ModelKind::FITTED, |kind, model, image| {
        let mut gatherer = Gatherer::new(&model.stencil);
        let mut scorer = model.conditional().scorer();
        let mut block = Block::new(&model.stencil, model.conditional().reading());
        for row in (0..SIDE).step_by(9) {
            // Every row of the block gets the same neighbours, and then its own target.
            block.len = 0;
            for _ in 0..ROWS {
                gatherer.append(&image.plane, row, 30..31, &mut block);
            }
            let before = scorer.predict(&block).clone();
            *block.pixels.last_mut().unwrap() =
                Column::from_fn(|patch| (patch as f32 - 255.5) * STEP);
            if let Some(cells) = &mut block.cells {
                cells.width = Column::filled(STEP);
                cells.level = Column::from_fn(|patch| patch as f32);
                cells.end = Column::ZERO;
                cells.end[0] = -1.0;
                cells.end[ROWS - 1] = 1.0;
            }
            let after = scorer.predict(&block);
            assert!(before.logits == after.logits, "{kind}");
            assert!(before.copies == after.copies, "{kind}");
            assert!(before.means == after.means, "{kind}");
            assert!(before.log_scales == after.log_scales, "{kind}");
            let total: f32 = after
                .score(&block)
                .iter()
                .map(|score| score.exp() * STEP)
                .sum();
            assert!((total - 1.0).abs() < 1e-3, "{kind} in row {row}: {total}");
            scorer.learn(&block);
        }
    });
}

/// A walk that let a target into its own prediction would have more than 1 to give to its levels.
#[test]
fn the_probabilities_of_a_pixels_levels_sum_to_one_while_the_network_adapts() {
    for_each_model(&[ModelKind::Network], |_, model, image| {
        for at in [0, 7, 9 * SIDE, 700, 1500, 4000] {
            let total = total_probability(model, image, at);
            assert!((total - 1.0).abs() < 1e-4, "at {at}: {total}");
        }
    });
}

#[test]
fn every_pixel_is_scored_once_by_the_fold_that_was_not_fitted_to_it() {
    for images in [1, 3, 5, 12] {
        with_ladder(images, &[ModelKind::Gaussian], |study, ladder| {
            let set = &study.sets[0];
            let rung = &ladder.rungs[0];
            let mut scored = HashSet::new();
            let channel = set.channels().next().unwrap();
            let all = channel.select_all(study.plan.extent());
            for strip in cross_validate(study, &set.folds, ladder, all, channel.marginal, &Silent)
                .unwrap()
                .selection
                .strips()
            {
                let model = rung.held_out_from(&strip.region, &set.folds);
                let fitted_on = &set.folds.folds[rung.models.element_offset(model).unwrap()];
                let regions = fitted_on.training.iter().chain(&fitted_on.validation);
                let fitted: HashSet<_> = regions.flat_map(places).collect();
                assert!(
                    places(&strip.region)
                        .all(|place| !fitted.contains(&place) && scored.insert(place))
                );
                assert!(
                    images < 4
                        || fitted
                            .iter()
                            .all(|(image, ..)| *image != strip.region.image)
                );
            }
            assert_eq!(scored.len(), images as usize * SIDE * SIDE);
        });
    }
}

/// Calls `check` with the models of each channel of a colour volume, and its channels.
fn with_planes(models: &[ModelKind], check: impl Fn(&[Ladder], &Multichannel)) {
    let mut options = Options {
        models: models.to_vec(),
        effort: Effort::Quick,
        ..Options::default()
    };
    options.read.channel = Some(Channels::All);
    options.read.volume = true;
    options.read.axes = "zcyx".parse().ok();
    // Few levels make colours and contexts recur.
    let values: Vec<f64> = (0..6 * 3)
        .flat_map(smooth_values)
        .map(|value| (value / 3.0).floor())
        .collect();
    let array = Array::from_values(&[6, 3, SIDE, SIDE], &values).unwrap();
    let images = load(
        &[Source::Array("volume".into(), Arc::new(array))],
        &options,
        &Silent,
    )
    .unwrap();
    let study = Study::new(vec![images], &options, &Silent).unwrap();
    let set = &study.sets[0];
    let fold = &set.folds.folds[..1];
    let ladders = set
        .channels()
        .map(|channel| channel.fit(&study, fold, &Silent).unwrap());
    check(&Vec::from_iter(ladders), &set.images);
}

#[test]
fn no_score_depends_on_a_later_channel_slice_or_pixel() {
    with_planes(&ModelKind::FITTED, |ladders, images| {
        let channel = 1;
        let slice = 3;
        let at = 2000;
        let mut changed = images.clone();
        for image in changed
            .channels
            .iter_mut()
            .flat_map(|dataset| &mut dataset.images)
        {
            let seed = Seed::new(image.fingerprint);
            match (image.slice, image.channel).cmp(&(slice, channel)) {
                Ordering::Less => {}
                Ordering::Equal => *image = rewritten(image, at, image.plane.levels[at], seed),
                Ordering::Greater => *image = rewritten(image, 0, 0, seed),
            }
        }
        let transform = &images.first().transform;
        let changed = changed.under(transform.kind, transform.layout).unwrap();
        for rung in &ladders[channel].rungs {
            let of = |images: &Multichannel| {
                scores(&rung.models[0], &images.channels[channel].images[slice])
            };
            assert_eq!(of(&changed)[..=at], of(images)[..=at], "{}", rung.kind);
            assert_ne!(of(&changed)[at + 1..], of(images)[at + 1..]);
        }
    });
}

#[test]
fn the_probabilities_of_a_samples_levels_sum_to_one_with_every_kind_of_copy() {
    with_planes(&[ModelKind::Network], |ladders, images| {
        let model = &ladders[2].rung(ModelKind::Network).models[0];
        for (slice, at) in [(0, 0), (0, 900), (4, 0), (4, 70), (4, 2500), (4, 4095)] {
            let total = total_probability(model, &images.channels[2].images[slice], at);
            assert!((total - 1.0).abs() < 1e-4, "at {at}: {total}");
        }
    });
}

fn total_probability(model: &PixelModel, image: &Image, at: usize) -> f32 {
    let probability = |(level, cell): (u16, &Cell)| {
        let changed = rewritten(image, at, level, Seed::new(level.into()));
        scores(model, &changed)[at].exp() * cell.width()
    };
    (0..).zip(image.plane.cells.iter()).map(probability).sum()
}
