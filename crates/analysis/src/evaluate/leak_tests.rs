//! A higher bound is worth nothing if it leaks. These hold for every model, with adaptation on.

use std::collections::HashSet;
use std::sync::Arc;

use mirate_core::{Block, Plane, Seed, Silent};
use mirate_data::{Gatherer, Region};
use mirate_numerics::{Column, ROWS};

use crate::evaluate::held_out::HeldOut;
use crate::evaluate::scan::Strip;
use crate::train::fitter::PixelModel;
use crate::train::study::{Study, load};
use crate::{Array, Effort, ModelKind, Options, Source};

const SIDE: usize = 64;

/// Smooth images of 24 levels, so that a test can try every level of a pixel.
fn sources(count: u64) -> Vec<Source> {
    let image = |seed: u64| {
        let mut values = vec![12.0; SIDE * SIDE];
        for at in SIDE + 1..values.len() {
            let step = Seed::new(seed).index(at as u64).below(9) as f64 - 4.0;
            values[at] = (0.5f64 * (values[at - 1] + values[at - SIDE]) + step)
                .round_ties_even()
                .clamp(0.0, 23.0);
        }
        Source::Array(
            format!("{seed}"),
            Arc::new(Array::from_values(&[SIDE, SIDE], &values).unwrap()),
        )
    };
    (0..count).map(image).collect()
}

fn options() -> Options {
    let models = vec![
        ModelKind::Gsm,
        ModelKind::ConditionalGsm,
        ModelKind::Mcgsm,
        ModelKind::Network,
    ];
    Options {
        models,
        effort: Effort::Quick,
        ..Options::default()
    }
}

/// Calls `check` with each model of the ladder, and an image.
fn for_each_model(check: impl Fn(ModelKind, &PixelModel, &Plane)) {
    let options = options();
    let collections = [load(&sources(6), &options, &Silent).unwrap()];
    let study = Study::new(&collections, &options, &Silent).unwrap();
    let set = &study.sets[0];
    let ladder = study.fit(set, &set.folds.folds, &Silent).unwrap();
    assert_eq!(ladder.len(), 5);
    ladder
        .iter()
        .for_each(|rung| check(rung.kind, &rung.predictors[0], &set.images[0]));
}

fn scores(predictor: &PixelModel, image: &Plane) -> Vec<f32> {
    let (strip, mut all) = (
        Strip::whole(Region::full_width(0, image, 0..SIDE)),
        Vec::new(),
    );
    strip
        .scan(
            image,
            predictor,
            predictor.stencil.extent(),
            &Silent,
            |_, scores| all.extend(scores),
        )
        .unwrap();
    all
}

/// The image with the pixel `at` set to `level`, and all later ones random.
fn rewritten(image: &Plane, at: usize, level: u16, seed: Seed) -> Plane {
    let later =
        (at + 1..SIDE * SIDE).map(|index| seed.index(index as u64).below(image.cells.len()) as u16);
    Plane {
        levels: Arc::new(
            image.levels[..at]
                .iter()
                .copied()
                .chain([level])
                .chain(later)
                .collect(),
        ),
        ..image.clone()
    }
}

#[test]
fn no_score_depends_on_a_later_pixel() {
    for_each_model(|kind, predictor, image| {
        let original = scores(predictor, image);
        // The first pixel, borders, the ends of a block, and places at random.
        for at in [0, 1, SIDE, 2 * SIDE - 1, 511, 512, 1024]
            .into_iter()
            .chain((0..12).map(|index| Seed::new(index).below(4000)))
        {
            let changed = scores(
                predictor,
                &rewritten(image, at, image.levels[at], Seed::new(at as u64)),
            );
            assert_eq!(changed[..=at], original[..=at], "{kind} at {at}");
            assert_ne!(changed[at + 1..], original[at + 1..]);
        }
    });
}

#[test]
fn no_prediction_depends_on_its_target_and_each_density_integrates_to_one() {
    for_each_model(|kind, predictor, image| {
        let (model, mut gatherer) = (predictor.conditional(), Gatherer::new(&predictor.stencil));
        let (mut scorer, mut block) = (
            model.scorer(),
            Block::new(&predictor.stencil, model.reading()),
        );
        for row in (0..SIDE).step_by(9) {
            // Every row of the block gets the same neighbours, and then its own target.
            block.len = 0;
            (0..ROWS).for_each(|_| gatherer.append(image, row, 30..31, &mut block));
            let before = scorer.predict(&block).clone();
            let (step, target) = (0.03, block.pixels.len() - 1);
            block.pixels[target] = Column::from_fn(|index| (index as f32 - 255.5) * step);
            if let Some(cells) = &mut block.cells {
                (cells.width, cells.end) = (Column::filled(step), Column::ZERO);
                (cells.end[0], cells.end[ROWS - 1]) = (-1.0, 1.0);
            }
            let after = scorer.predict(&block);
            assert!(
                (&before.logits, &before.means, &before.log_scales)
                    == (&after.logits, &after.means, &after.log_scales),
                "{kind}"
            );
            let total: f32 = after
                .score(&block)
                .iter()
                .map(|score| score.exp() * step)
                .sum();
            assert!((total - 1.0).abs() < 1e-3, "{kind} in row {row}: {total}");
            scorer.learn(&block);
        }
    });
}

/// A scan that let a target into its own prediction would have more than 1 to give to its levels.
#[test]
fn the_probabilities_of_a_pixels_levels_sum_to_one_while_the_network_adapts() {
    for_each_model(|kind, predictor, image| {
        for at in [0, 7, 9 * SIDE, 700, 1500, 4000]
            .into_iter()
            .filter(|_| kind == ModelKind::Network)
        {
            let probability = |level: u16| {
                scores(
                    predictor,
                    &rewritten(image, at, level, Seed::new(level.into())),
                )[at]
                    .exp()
                    * image.cells[usize::from(level)].width()
            };
            let total: f32 = (0..image.cells.len() as u16).map(probability).sum();
            assert!((total - 1.0).abs() < 1e-4, "at {at}: {total}");
        }
    });
}

#[test]
fn every_pixel_is_scored_once_by_the_fold_that_was_not_fitted_to_it() {
    for count in [1, 3, 5, 12] {
        let options = Options {
            models: vec![ModelKind::Gaussian],
            ..options()
        };
        let collections = [load(&sources(count), &options, &Silent).unwrap()];
        let study = Study::new(&collections, &options, &Silent).unwrap();
        let set = &study.sets[0];
        let held_out = HeldOut::new(
            &study,
            set,
            &study.fit(set, &set.folds.folds, &Silent).unwrap(),
            &Silent,
        )
        .unwrap();
        let pixels = |region: &Region| {
            let Region {
                image,
                rows,
                columns,
                ..
            } = region.clone();
            rows.flat_map(move |row| columns.clone().map(move |column| (image, row, column)))
        };
        let fitted = set.folds.folds.each_ref().map(|fold| {
            fold.training
                .iter()
                .chain(&fold.validation)
                .flat_map(pixels)
                .collect::<HashSet<_>>()
        });
        let mut scored = HashSet::new();
        for strip in &held_out.strips {
            assert!(
                pixels(&strip.strip.region)
                    .all(|pixel| !fitted[strip.scored_by].contains(&pixel) && scored.insert(pixel))
            );
            assert!(
                count < 4
                    || fitted[strip.scored_by]
                        .iter()
                        .all(|pixel| pixel.0 != strip.strip.region.image)
            );
        }
        assert_eq!(scored.len(), count as usize * SIDE * SIDE);
    }
}
