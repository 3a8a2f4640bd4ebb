//! Images that are not photographs: noise, fields, labels, enlargements, tiles and writing.

use mirate_test_support::simulate::{Rng, markov};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::camera::photograph;
use super::canvas::Canvas;
use super::scene::texture;
use super::{SIDE, log_uniform, normal};

const KINDS: [fn(&mut Rng) -> Canvas; 10] = [
    noise, field, field, labels, enlarged, tiles, writing, writing, mosaic, ramps,
];

/// An image of a random kind, in whole numbers.
pub fn any(rng: &mut Rng) -> Canvas {
    KINDS[rng.random_range(0..KINDS.len())](rng).map(f32::round)
}

fn noise(rng: &mut Rng) -> Canvas {
    let deviation = log_uniform(rng, 0.5, 100.0);
    Canvas::white_noise(SIDE, rng).map(|value| deviation * value)
}

fn field(rng: &mut Rng) -> Canvas {
    let correlations = [(); 2].map(|()| rng.random_range(0.2..0.97));
    let values = markov(1, SIDE, correlations, rng.random()).remove(0);
    let deviation = log_uniform(rng, 3.0, 400.0);
    Canvas::from_fn(SIDE, |row, column| {
        deviation * values[row * SIDE + column] as f32
    })
}

/// A few levels, in order or not.
fn labels(rng: &mut Rng) -> Canvas {
    let mut names: Vec<u8> = (0..log_uniform(rng, 2.0, 32.0) as u8).collect();
    if rng.random_bool(0.6) {
        names.shuffle(rng);
    }
    let picture = photograph(rng);
    let white = picture.values.iter().copied().fold(0.0, f32::max) + 1.0;
    picture.map(|value| names[(value / white * names.len() as f32) as usize].into())
}

fn enlarged(rng: &mut Rng) -> Canvas {
    let picture = photograph(rng);
    let factor = [2.0, 2.0, 3.0, 4.0, rng.random_range(1.2..3.0)][rng.random_range(0..5)];
    let is_smooth = rng.random_bool(0.3);
    let place = |at: usize| {
        if is_smooth {
            at as f32 / factor
        } else {
            (at as f32 / factor).floor()
        }
    };
    Canvas::from_fn(SIDE, |row, column| {
        picture.between(place(row), place(column))
    })
}

fn tiles(rng: &mut Rng) -> Canvas {
    let source = [noise, photograph, labels][rng.random_range(0..3)](rng);
    let side = rng.random_range(5..40);
    let kinds = rng.random_range(1..10);
    let choices = Canvas::from_fn(64, |_, _| rng.random_range(0..kinds) as f32);
    Canvas::from_fn(SIDE, |row, column| {
        let kind = choices.at(row / side, column / side) as usize;
        source.at(row % side + 37 * kind, column % side + 61 * kind)
    })
}

/// Lines of glyphs, which are cut from the contours of a smooth field.
fn writing(rng: &mut Rng) -> Canvas {
    let height = rng.random_range(6..18);
    let field = texture(SIDE, rng)
        .blurred([height as f32 / 9.0; 2])
        .normalised();
    let sharpness = log_uniform(rng, 2.0, 12.0);
    let paper = if rng.random_bool(0.7) { 255.0 } else { 0.0 };
    let alphabet = rng.random_range(8..40);
    let mut page = Canvas::from_fn(SIDE, |_, _| paper);
    for top in (0..SIDE - height).step_by(height + rng.random_range(2..9)) {
        let mut left = 0;
        while left + height < SIDE {
            let glyph: usize = rng.random_range(0..alphabet);
            let width = height / 3 + glyph % (height / 2);
            for (row, column) in itertools::iproduct!(0..height, 0..width) {
                let distance = field.at(23 * glyph + row, 41 * glyph + column).abs();
                let ink = (0.5 + sharpness * (0.35 - distance)).clamp(0.0, 1.0);
                page.values[(top + row) * SIDE + left + column] = (paper - 255.0 * ink).abs();
            }
            left += width + 1 + height / 2 * usize::from(rng.random_bool(0.2));
        }
    }
    page
}

/// A sensor with four colour filters, before a scene of any contrast.
fn mosaic(rng: &mut Rng) -> Canvas {
    let picture = photograph(rng);
    let contrast = log_uniform(rng, 0.01, 2.0);
    let filters = Canvas::from_fn(2, |_, _| log_uniform(rng, 1.0, 4.0));
    let deviation = log_uniform(rng, 1.0, 20.0);
    Canvas::from_fn(SIDE, |row, column| {
        filters.at(row, column) * (200.0 + contrast * picture.at(row, column))
            + deviation * normal(rng)
    })
}

/// Flat and evenly shaded rectangles.
fn ramps(rng: &mut Rng) -> Canvas {
    let side = rng.random_range(20..SIDE);
    let slope = |rng: &mut Rng| {
        Canvas::from_fn(16, |_, _| {
            [0.0, 0.0, 1.0, rng.random_range(-1.0..1.0)][rng.random_range(0..4)]
        })
    };
    let slopes = [slope(rng), slope(rng)];
    let origins = Canvas::from_fn(16, |_, _| rng.random_range(0.0..200.0));
    Canvas::from_fn(SIDE, |row, column| {
        let of_rectangle = |canvas: &Canvas| canvas.at(row / side, column / side);
        of_rectangle(&origins)
            + of_rectangle(&slopes[0]) * (row % side) as f32
            + of_rectangle(&slopes[1]) * (column % side) as f32
    })
}
