//! Training the networks' priors, on simulated images alone.

mod camera;
mod canvas;
mod graphics;
mod scene;

use std::fs;
use std::sync::Arc;

use anyhow::Result;
use mirate_analysis::{Array, ReadOptions, Silent, Source, TransformKind};
use mirate_core::{Cells, Extent, Seed, Stencil};
use mirate_data::{Dataset, Image, Index, Multichannel, Patches, Region, Selection};
use mirate_models::{Network, NetworkRecipe, Prior, Schedule, Training};
use mirate_test_support::simulate::Rng;
use rand::RngExt;
use rayon::prelude::*;

use canvas::Canvas;

/// The simulated images, their side, and one in how many is kept for validation.
const IMAGES: u64 = 1600;
const SIDE: usize = 256;
const VALIDATION_PARTS: u64 = 40;

/// The share of the images that are graphics or noise, and of those that are cut into small tiles.
const GRAPHICS_SHARE: f64 = 0.22;
const TILED_SHARE: f64 = 0.06;

/// The share that are continuous, and the share that have missing pixels.
const CONTINUOUS_SHARE: f64 = 0.1;
const HOLED_SHARE: f64 = 0.05;

/// For each of [`Prior::ALL`]. More training suits the simulation better, but real images no better.
const SCHEDULES: [Schedule; 3] = [
    Schedule {
        patches: 70_000_000,
        batch: 4096,
        rate: 6e-3,
    },
    Schedule {
        patches: 80_000_000,
        batch: 4096,
        rate: 4e-3,
    },
    Schedule {
        patches: 40_000_000,
        batch: 4096,
        rate: 2e-3,
    },
];

/// Writes the files of the named priors, or of all.
pub fn train(names: &[String], seed: u64) -> Result<()> {
    let seed = Seed::new(seed);
    let simulate = |numbers: std::ops::Range<u64>| -> Result<Vec<Image>> {
        let images = numbers
            .into_par_iter()
            .map(|number| images(seed.index(number)));
        Ok(images.collect::<Result<Vec<_>>>()?.concat())
    };
    let training = simulate(0..IMAGES)?;
    let validation = simulate(IMAGES..IMAGES + IMAGES / VALIDATION_PARTS)?;
    for (prior, schedule) in Prior::ALL.into_iter().zip(SCHEDULES) {
        if !names.is_empty() && !names.iter().any(|name| name == prior.name) {
            continue;
        }
        let stencil = Stencil::half_disc(prior.radius);
        let sources = Training {
            stencil: &stencil,
            patches: &patches(&training, stencil.extent()),
            validation: &patches(&validation, stencil.extent()),
            seed: seed.child(prior.name),
        };
        let recipe = NetworkRecipe {
            shape: prior.shape,
            schedule,
            adaptation: 0.0,
            surroundings: true,
            prior: false,
        };
        let fit = Network::fit(
            sources,
            &patches(&training, Extent::default()),
            recipe,
            &Silent,
        )?;
        let path = crate::workspace("crates").join(format!("models/priors/{}.f32", prior.name));
        fs::write(&path, fit.model.to_prior())?;
        let scores = fit.trace.iter().filter_map(|step| step.validation);
        println!(
            "{}: log density on validation {:.3?}",
            path.display(),
            Vec::from_iter(scores)
        );
    }
    Ok(())
}

fn patches(images: &[Image], extent: Extent) -> Patches<'_> {
    Patches::new(
        &Selection::new(images, Region::all(images), extent),
        Patches::LONG_STREAK,
    )
}

/// One simulated image as models see it, or its tiles.
fn images(seed: Seed) -> Result<Vec<Image>> {
    let rng = &mut seed.rng();
    let mut canvas = match rng.random_bool(GRAPHICS_SHARE) {
        true => graphics::any(rng),
        false => camera::photograph(rng),
    };
    // No image may be constant.
    canvas.values[0] = canvas.values[1] + 1.0;
    process(&mut canvas, &mut seed.child("processing").rng());
    let mut image = load(
        &canvas,
        if rng.random_bool(0.3) {
            TransformKind::Log
        } else {
            TransformKind::None
        },
    )?;
    // In a collection, an image has any mean and contrast.
    let gain = rng.random_range(-1.5..0.3f64).exp();
    let offset = rng.random_range(-1.0..1.0);
    let cells = &image.plane.cells;
    let edges = [cells[0].lower]
        .into_iter()
        .chain(cells.iter().map(|cell| cell.upper));
    image.plane.cells = Arc::new(Cells::new(
        edges.map(|edge| offset + gain * f64::from(edge)),
    ));
    Ok(match rng.random_bool(TILED_SHARE) {
        true => tiles(&image, 1 << rng.random_range(3..=5)),
        false => vec![image],
    })
}

/// What users do to images beside what cameras do: values become floats, and pixels go missing.
fn process(canvas: &mut Canvas, rng: &mut Rng) {
    if rng.random_bool(CONTINUOUS_SHARE) {
        for value in &mut canvas.values {
            *value += rng.random::<f32>();
        }
    }
    if rng.random_bool(HOLED_SHARE) {
        let missing = log_uniform(rng, 0.003, 0.1);
        for value in canvas
            .values
            .iter_mut()
            .filter(|_| rng.random_bool(missing.into()))
        {
            *value = f32::NAN;
        }
    }
}

fn load(canvas: &Canvas, transform: TransformKind) -> Result<Image> {
    let values: Vec<f64> = canvas.values.iter().copied().map(f64::from).collect();
    let array = Array::from_values(&[canvas.side, canvas.side], &values)?;
    let sources = [Source::Array("simulated".into(), Arc::new(array))];
    let options = ReadOptions::default();
    let index = Index::new(&sources, &options, &Silent)?;
    let loaded = Multichannel::load(
        index,
        Dataset::DEFAULT_BUDGET,
        Extent::default(),
        Seed::new(0),
        &Silent,
    )?;
    Ok(loaded.under(transform, Default::default())?.first().images[0].clone())
}

fn tiles(image: &Image, side: usize) -> Vec<Image> {
    let starts = (0..SIDE).step_by(side);
    let tile = |(top, left): (usize, usize)| {
        let mut tile = image.clone();
        tile.plane = image.plane.crop(&(top..top + side), &(left..left + side));
        tile
    };
    itertools::iproduct!(starts.clone(), starts)
        .map(tile)
        .collect()
}

/// A number whose logarithm is uniform between those of two others.
fn log_uniform(rng: &mut Rng, low: f32, high: f32) -> f32 {
    rng.random_range(low.ln()..high.ln()).exp()
}

fn normal(rng: &mut Rng) -> f32 {
    mirate_test_support::simulate::normal(rng) as f32
}
