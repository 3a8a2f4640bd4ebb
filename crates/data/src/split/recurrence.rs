//! How much distinct evidence small images hold.
//!
//! An overlap of a few pixels cannot be told from chance, so small images cannot be linked. But if two
//! random windows are near-copies with probability r, the images show about 1/r different ones, however
//! many there are. Both folds then hold those same windows, and a model can learn them by heart.

use mirate_core::Seed;
use mirate_numerics::dense::{self, Write};
use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use super::window::{Detail, Shape, Window};
use crate::Image;

/// Images whose sides all reach this are searched for links.
const MIN_LINKABLE_SIDE: usize = 24;

/// The windows that are drawn. Their 8 million pairs can show a rate of one in a million.
const WINDOWS: usize = 8 * ROWS;

/// The probability that windows of two small images from different groups are near-copies, weighted
/// by the share of the pixels that small images have.
pub(super) fn recurrence_rate(images: &[Image], groups: &[usize], seed: Seed) -> f64 {
    let is_small = |image: &Image| image.plane.height().min(image.plane.width) < MIN_LINKABLE_SIDE;
    let grouped = images.iter().zip(groups.iter().copied());
    let mut small: Vec<(&Image, usize)> = grouped.filter(|(image, _)| is_small(image)).collect();
    if small.len() < 2 {
        return 0.0;
    }
    let small_pixels: u64 = small.iter().map(|(image, _)| image.pixels).sum();
    let all_pixels: u64 = images.iter().map(|image| image.pixels).sum();
    small.sort_by_key(|(image, _)| image.pixels);
    let (typical, _) = small[small.len() / 2];

    // Whole images show copies through the most noise, and parts of them show overlaps.
    let shapes = [Shape::whole(&typical.plane), Shape::part(&typical.plane)];
    let [whole, part] = shapes.map(|shape| rate_of_shape(&small, shape, seed));
    whole.max(part) * small_pixels as f64 / all_pixels as f64
}

fn rate_of_shape(images: &[(&Image, usize)], shape: Shape, seed: Seed) -> f64 {
    let windows = draw_windows(images, shape, seed);
    let pairs = windows.len().pow(2).max(1) as f64 / 2.0;
    let details = Detail::of(windows, shape);
    let starts = (0..details.len()).into_par_iter().step_by(ROWS);
    let near_copies: usize = starts.map(|start| near_copies_from(start, &details)).sum();
    near_copies as f64 / pairs
}

/// Random windows. No image gives a second before each has given one.
fn draw_windows(images: &[(&Image, usize)], shape: Shape, seed: Seed) -> Vec<Window> {
    let count = WINDOWS.min(images.len());
    let order = rand::seq::index::sample(&mut seed.rng(), images.len(), count);
    let draw = |turn: usize| {
        let (image, group) = images[order.index(turn % count)];
        Window::draw(&image.plane, shape, group, seed.index(turn as u64))
    };
    (0..WINDOWS).filter_map(draw).collect()
}

/// The near-copies that one block of windows, from `start`, has among earlier windows.
fn near_copies_from(start: usize, details: &[Detail]) -> usize {
    let end = details.len().min(start + ROWS);
    let block = &details[start..end];
    let correlations = correlate(block, &details[..end]);
    let mut count = 0;
    for (number, detail) in details[..end].iter().enumerate() {
        for later in start.max(number + 1)..end {
            let correlation = correlations[number][later - start];
            count += usize::from(details[later].is_near_copy(detail, correlation));
        }
    }
    count
}

/// For each of `others`, a column of its correlations with the windows of a block.
fn correlate(block: &[Detail], others: &[Detail]) -> Vec<Column> {
    let error_at =
        |row: usize, pixel: usize| block.get(row).map_or(0.0, |detail| detail.errors[pixel]);
    let column = |pixel| Column::from_fn(|row| error_at(row, pixel));
    let columns: Vec<Column> = (0..block[0].errors.len()).map(column).collect();
    let weights: Vec<f32> = others
        .iter()
        .flat_map(|detail| &detail.errors)
        .copied()
        .collect();
    let mut correlations = Column::zeros(others.len());
    dense::forward(&mut correlations, Write::Replace, &columns, &weights);
    correlations
}
