//! Whether it pays to search a collection's planes for contexts that recur.

use std::sync::Arc;

use mirate_core::{Match, Plane, Recall};
use rayon::prelude::*;

use crate::Image;

/// Up to this many pixels, the search costs too little to ask.
const ALWAYS_SEARCHED: usize = 16_000_000;

/// Else it is tried on this many planes, up to a side of this many pixels.
const TRIED_PLANES: usize = 8;
const TRIED_SIDE: usize = 512;

/// The share of the pixels that long contexts must predict where the nearest neighbours do not, less
/// the share where they mislead.
const MIN_GAIN: f64 = 0.002;

/// Gives each plane its [`Recall`].
pub(super) fn prepare(images: &mut [Image]) {
    let area: usize = images.iter().map(|image| image.plane.levels.len()).sum();
    let searches_contexts = area <= ALWAYS_SEARCHED || gain(images) > MIN_GAIN;
    for image in images {
        image.plane.recall = Some(Arc::new(Recall::new(searches_contexts)));
    }
}

fn gain(images: &[Image]) -> f64 {
    let tried = images
        .par_iter()
        .step_by(images.len().div_ceil(TRIED_PLANES));
    let gains: Vec<f64> = tried.map(|image| gain_of(&image.plane)).collect();
    gains.iter().sum::<f64>() / gains.len() as f64
}

fn gain_of(whole: &Plane) -> f64 {
    let middle = |length: usize| {
        length.saturating_sub(TRIED_SIDE) / 2..(length + TRIED_SIDE.min(length)) / 2
    };
    let rows = middle(whole.height());
    let mut plane = whole.crop(
        &(whole.top + rows.start..whole.top + rows.end),
        &middle(whole.width),
    );
    plane.recall = Some(Arc::new(Recall::new(true)));
    let levels = &plane.levels;
    let mut gain = 0.0;
    for (at, found) in plane
        .matches()
        .unwrap_or_default()
        .iter()
        .enumerate()
        .skip(plane.width)
    {
        if let Some(level) = found.level().filter(|_| found.rank() == Match::LONGEST)
            && level != levels[at - 1]
            && level != levels[at - plane.width]
        {
            gain += if level == levels[at] { 1.0 } else { -1.0 };
        }
    }
    gain / levels.len() as f64
}
