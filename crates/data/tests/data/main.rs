//! Datasets, selections, folds and fields, against plain code and known answers.

mod datasets;
mod folds;
mod links;
mod paper;
mod planes;
mod sampling;
mod surroundings;

use std::sync::Arc;

use mirate_core::{Extent, Seed, Silent};
use mirate_data::{Dataset, Folds, Index, Multichannel};
use mirate_formats::{Array, ReadOptions, Source};

/// An image whose value is a function of the row and the column.
fn image(height: usize, width: usize, value: impl Fn(usize, usize) -> f64) -> Source {
    let values: Vec<f64> = (0..height * width)
        .map(|at| value(at / width, at % width))
        .collect();
    array(&[height, width], &values)
}

fn array(shape: &[usize], values: &[f64]) -> Source {
    Source::Array(
        "array".into(),
        Arc::new(Array::from_values(shape, values).unwrap()),
    )
}

/// A whole number below 256, for each seed and place.
fn noise(seed: usize, row: usize, column: usize) -> f64 {
    let place = Seed::new(seed as u64)
        .index(row as u64)
        .index(column as u64);
    place.below(256) as f64
}

fn load(sources: &[Source]) -> Dataset {
    load_within(sources, usize::MAX)
}

fn load_within(sources: &[Source], budget: usize) -> Dataset {
    let options = ReadOptions::default();
    let index = Index::new(sources, &options, &Silent).unwrap();
    let images = Multichannel::load(index, budget, Extent::radius(2), Seed::new(0), &Silent);
    images.unwrap().channels.remove(0)
}

fn folds(dataset: &Dataset, radius: usize, seed: u64) -> Folds {
    let images = Multichannel {
        channels: vec![dataset.clone()],
    };
    Folds::new(&images, Extent::radius(radius), Seed::new(seed))
}
