//! From a scene to stored values: optics, noise, sharpening, a tone curve, and sometimes JPEG.

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, Luma};
use mirate_test_support::simulate::Rng;
use rand::RngExt;

use super::canvas::Canvas;
use super::scene::{dead_leaves, texture};
use super::{SIDE, log_uniform, normal};

/// A scene through a random camera, in whole numbers.
pub fn photograph(rng: &mut Rng) -> Canvas {
    let focused = optics(&dead_leaves(2 * SIDE, rng), rng).halved();
    let exposed = exposure(&focused, rng);
    let sharpened = sharpening(&exposed, rng);
    let gamma = if rng.random_bool(0.3) {
        1.0
    } else {
        rng.random_range(0.35..0.7)
    };
    let white = if rng.random_bool(0.7) {
        255.0
    } else {
        log_uniform(rng, 30.0, 4000.0).round()
    };
    let stored = sharpened.map(|value| (white * value.clamp(0.0, 1.0).powf(gamma)).round());
    match white == 255.0 && rng.random_bool(0.08) {
        true => through_jpeg(&stored, rng.random_range(30..98)),
        false => stored,
    }
}

/// A blur, which can grow in the parts that are out of focus.
fn optics(scene: &Canvas, rng: &mut Rng) -> Canvas {
    let blur = log_uniform(rng, 0.4, 2.2);
    let sharp = scene.blurred([blur, blur * log_uniform(rng, 0.75, 1.35)]);
    if rng.random_bool(0.5) {
        return sharp;
    }
    let soft = sharp.blurred([log_uniform(rng, 1.0, 5.0); 2]);
    let depth = texture(16, rng);
    Canvas::from_fn(scene.side, |row, column| {
        let defocus = depth
            .between(row as f32 / 128.0, column as f32 / 128.0)
            .clamp(0.0, 1.0);
        sharp.at(row, column) + defocus * (soft.at(row, column) - sharp.at(row, column))
    })
}

/// Shares of the sensor's range, with photon and read noise, which the electronics may smear.
fn exposure(radiance: &Canvas, rng: &mut Rng) -> Canvas {
    let signal = radiance.normalised();
    let level = log_uniform(rng, 0.08, 0.6);
    let full_well = log_uniform(rng, 1e3, 3e5);
    let read = log_uniform(rng, 1e-3, 3e-2);
    let mut noise = signal.map(|value| ((level * value + read) / full_well).sqrt() * normal(rng));
    if rng.random_bool(0.6) {
        noise = noise.blurred([(); 2].map(|()| rng.random_range(0.25..0.75)));
    }
    noise.plus(level, &signal)
}

fn sharpening(picture: &Canvas, rng: &mut Rng) -> Canvas {
    if rng.random_bool(0.45) {
        return picture.clone();
    }
    let radius = rng.random_range(0.5..1.3);
    let detail = picture.plus(
        -1.0,
        &picture.blurred([radius * log_uniform(rng, 0.7, 1.4), radius]),
    );
    picture.plus(rng.random_range(-0.6..1.3), &detail)
}

fn through_jpeg(picture: &Canvas, quality: u8) -> Canvas {
    let side = picture.side as u32;
    let grey = GrayImage::from_fn(side, side, |x, y| {
        Luma([picture.at(y as usize, x as usize) as u8])
    });
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, quality);
    let decoded = grey
        .write_with_encoder(encoder)
        .and_then(|()| image::load_from_memory(&bytes));
    let values = decoded
        .expect("JPEG holds any small grey picture")
        .into_luma8()
        .into_raw();
    Canvas {
        side: picture.side,
        values: values.into_iter().map(f32::from).collect(),
    }
}
