//! A small window of an image, as the detail that only a copy of it would share.

use mirate_core::{Plane, Reading, Seed};

/// The most pixels in a window, and its greatest height.
const MAX_PIXELS: usize = 144;
const MAX_HEIGHT: usize = 12;

/// A part of an image has this share of each side, but at least this many pixels.
const PART_SHARE: f64 = 0.6;
const MIN_PART_SIDE: usize = 4;

/// Two windows are near-copies if chance makes them so alike less often than this.
const CHANCE: f32 = 1e-8;

/// A window needs this share of the degrees of freedom of noise. Flat windows, and those with a few
/// spikes or one edge, recur in any images.
const MIN_DETAIL: f32 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    height: usize,
    width: usize,
}

/// The values of a window in raster order, with mean 0 and norm 1.
pub(super) struct Window {
    group: usize,
    values: Vec<f32>,
}

/// What is left of a window after linear prediction, with norm 1.
pub(super) struct Detail {
    group: usize,
    pub errors: Vec<f32>,
    /// The correlation that chance cannot explain.
    threshold: f32,
}

impl Shape {
    pub fn whole(plane: &Plane) -> Self {
        Self::within(plane.height(), plane.width)
    }

    pub fn part(plane: &Plane) -> Self {
        let part = |side: usize| {
            ((PART_SHARE * side as f64).ceil() as usize)
                .max(MIN_PART_SIDE)
                .min(side)
        };
        Self::within(part(plane.height()), part(plane.width))
    }

    fn within(height: usize, width: usize) -> Self {
        let height = height.min(MAX_HEIGHT);
        Self {
            height,
            width: width.min(MAX_PIXELS / height),
        }
    }
}

impl Window {
    /// A window at a random place, unless it does not fit or has a missing pixel.
    pub fn draw(plane: &Plane, shape: Shape, group: usize, seed: Seed) -> Option<Self> {
        let top = seed
            .index(0)
            .below(plane.height().checked_sub(shape.height)? + 1);
        let left = seed
            .index(1)
            .below(plane.width.checked_sub(shape.width)? + 1);
        let mut values = vec![0.0; shape.height * shape.width];
        for (row, line) in (top..).zip(values.chunks_mut(shape.width)) {
            plane.read(Reading::Centres, row, left, line);
        }
        let mean = (values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64)
            as f32;
        for value in &mut values {
            *value -= mean;
        }
        normalise(&mut values);
        mean.is_finite().then_some(Self { group, values })
    }
}

impl Detail {
    /// The detail of those windows that have enough of it.
    pub fn of(windows: Vec<Window>, shape: Shape) -> Vec<Self> {
        let across = mean_correlation(&windows, 1, |at| at % shape.width > 0);
        let down = mean_correlation(&windows, shape.width, |at| at >= shape.width);
        let detail = |Window { group, mut values }| {
            decorrelate(&mut values, 1, across, |at| at % shape.width > 0);
            decorrelate(&mut values, shape.width, down, |at| at >= shape.width);
            normalise(&mut values);
            Self::new(group, values, shape)
        };
        windows.into_iter().filter_map(detail).collect()
    }

    pub fn is_near_copy(&self, other: &Self, correlation: f32) -> bool {
        correlation > self.threshold && correlation > other.threshold && self.group != other.group
    }

    /// Two random directions in ν dimensions correlate by over c with a chance of about (1 − c²)^(ν/2).
    fn new(group: usize, errors: Vec<f32>, shape: Shape) -> Option<Self> {
        let count = errors.len() as f32;
        // For normal errors of norm 1, the fourth powers sum to 3/n.
        let fourth_powers: f32 = errors.iter().map(|error| error.powi(4)).sum();
        // Bartlett's factor, for errors that are still correlated, as on a ramp or along an edge.
        let independence = |lag: usize| {
            let correlation: f32 = errors.iter().zip(&errors[lag..]).map(|(a, b)| a * b).sum();
            (1.0 - correlation.powi(2)) / (1.0 + correlation.powi(2))
        };
        let degrees_of_freedom =
            (3.0 / fourth_powers).min(count) * independence(1) * independence(shape.width) - 2.0;
        let threshold = (1.0 - CHANCE.powf(2.0 / degrees_of_freedom)).sqrt();
        let has_detail = fourth_powers > 0.0 && degrees_of_freedom >= MIN_DETAIL * count;
        has_detail.then_some(Self {
            group,
            errors,
            threshold,
        })
    }
}

/// The mean correlation of pixels with those `lag` places before them, where they have such a neighbour.
fn mean_correlation(windows: &[Window], lag: usize, has_neighbour: impl Fn(usize) -> bool) -> f32 {
    let mut products = 0.0;
    let mut squares = f32::MIN_POSITIVE;
    for Window { values, .. } in windows {
        for at in (0..values.len()).filter(|&at| has_neighbour(at)) {
            products += values[at] * values[at - lag];
            squares += f32::midpoint(values[at].powi(2), values[at - lag].powi(2));
        }
    }
    products / squares
}

/// The filter that whitens a first-order autoregression with the given correlation.
fn decorrelate(
    values: &mut [f32],
    lag: usize,
    correlation: f32,
    has_neighbour: impl Fn(usize) -> bool,
) {
    for at in (0..values.len()).rev() {
        if has_neighbour(at) {
            values[at] -= correlation * values[at - lag];
        } else {
            values[at] *= (1.0 - correlation * correlation).sqrt();
        }
    }
}

fn normalise(values: &mut [f32]) {
    let norm = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    for value in values {
        *value /= norm.max(f32::MIN_POSITIVE);
    }
}
