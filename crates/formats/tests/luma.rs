//! One colour picture has one luma, in whatever type and on whatever scale it is stored.

use std::collections::HashMap;
use std::sync::Arc;

use half::f16;
use mirate_formats::{Array, Number, ReadOptions, Source};

/// Stores an 8-bit level as a value.
type Scale = fn(f64) -> f64;

/// The colours of a picture whose channels take `count` levels from `low` on.
fn picture(pixels: usize, low: u64, count: u64) -> Vec<[u64; 3]> {
    let mut state = low + count;
    let mut level = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        low + (state >> 33) % count
    };
    (0..pixels).map(|_| [level(), level(), level()]).collect()
}

fn luma(colours: &[[u64; 3]], kind: char, size: usize, scale: Scale) -> Vec<f64> {
    let encode = |value: f64| match (kind, size) {
        ('f', 2) => f16::from_f64(value).to_ne_bytes().to_vec(),
        ('f', 4) => (value as f32).to_ne_bytes().to_vec(),
        ('f', _) => value.to_ne_bytes().to_vec(),
        (_, 1) => vec![value as u8],
        _ => (value as i64 as u16).to_ne_bytes().to_vec(),
    };
    let values = colours
        .as_flattened()
        .iter()
        .map(|&level| scale(level as f64));
    let number = Number::native(kind, size).unwrap();
    let array = Array::new(
        &[1, colours.len(), 3],
        number,
        values.flat_map(encode).collect(),
    );
    let mut luma = Vec::new();
    Source::Array("picture".into(), Arc::new(array.unwrap()))
        .read(&ReadOptions::default(), &mut |image| {
            luma = image.into_values()
        })
        .unwrap();
    luma
}

#[test]
fn a_level_has_one_value_in_all_images_of_a_collection() {
    let mut full = picture(20_000, 0, 256);
    // Its luma is half-way between two levels.
    full.push([0, 0, 250]);
    let collection = [
        full,
        picture(400, 0, 20),
        picture(16, 180, 60),
        picture(9, 100, 30),
    ];
    let storages: [(char, usize, Scale); 11] = [
        ('u', 1, |level| level),
        ('u', 2, |level| level * 257.0),
        ('i', 2, |level| level - 128.0),
        ('f', 4, |level| level),
        ('f', 2, |level| level / 255.0),
        ('f', 4, |level| level / 255.0),
        ('f', 8, |level| f64::from(level as f32 * (1.0 / 255.0))),
        ('f', 8, |level| level / 255.0),
        ('f', 4, |level| level / 127.5 - 1.0),
        ('f', 4, |level| {
            f64::from((level as f32 / 255.0 - 0.449) / 0.226)
        }),
        ('f', 8, |level| (level - 113.97) / 61.234),
    ];
    for (index, (kind, size, scale)) in storages.into_iter().enumerate() {
        let mut values = HashMap::new();
        for colours in &collection {
            for ([red, green, blue], value) in colours.iter().zip(luma(colours, kind, size, scale))
            {
                let level = (299 * red + 587 * green + 114 * blue + 500) / 1000;
                let error = (value - scale(level as f64)) / (scale(1.0) - scale(0.0));
                assert!(
                    error.abs() < 0.07,
                    "storage {index}, level {level}: {value}"
                );
                assert_eq!(
                    *values.entry(level).or_insert(value),
                    value,
                    "storage {index}"
                );
            }
        }
    }
}

#[test]
fn continuous_channels_are_not_rounded() {
    let colours = picture(2_000, 0, 1 << 30);
    let scale = |level: f64| (level / 1e9).sqrt();
    for (colour, value) in colours.iter().zip(luma(&colours, 'f', 4, scale)) {
        let [red, green, blue] = colour.map(|level| f64::from(scale(level as f64) as f32));
        assert!((value - (0.299 * red + 0.587 * green + 0.114 * blue)).abs() < 1e-12);
    }
}
