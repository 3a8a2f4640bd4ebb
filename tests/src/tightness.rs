//! Images on which a smooth model of the nearest neighbours would leave bits behind.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::simulate::*;

fn code_length(images: &[Square]) -> f64 {
    measure(images, &quick()).bits_per_pixel.unwrap().0
}

fn picture(side: usize, value: impl Fn(usize, usize) -> f64) -> Square {
    (0..side * side)
        .map(|at| value(at / side, at % side))
        .collect()
}

#[test]
fn repeated_tiles_cost_little_more_than_sending_each_once() {
    let tiles = independent(5, 12, 1, |rng| f64::from(rng.random::<u8>()));
    let choices = independent(1, 16, 2, |rng| f64::from(rng.random_range(0..5u8))).remove(0);
    let image = picture(192, |row, column| {
        tiles[choices[row / 12 * 16 + column / 12] as usize][row % 12 * 12 + column % 12]
    });
    let least = (5.0 * 144.0 * 8.0 + 256.0 * 5f64.log2()) / (192.0 * 192.0);
    let bits = code_length(&[image]);
    assert!((least..1.0).contains(&bits), "{bits}");
}

#[test]
fn an_enlarged_image_costs_what_its_original_does() {
    let enlarge = |small: &Square| picture(96, |row, column| small[row / 2 * 48 + column / 2]);
    let noise = independent(4, 48, 3, |rng| (10.0 * normal(rng)).round());
    let of_original = 4.0 * code_length(&Vec::from_iter(noise.iter().map(enlarge)));
    assert!((5.35..5.7).contains(&of_original), "{of_original}");
}

#[test]
fn the_names_of_labels_hardly_matter() {
    let labels = mapped(&markov(6, 192, [0.97, 0.97], 4), |value| {
        (2.0 * value + 4.0).clamp(0.0, 7.0).floor()
    });
    let mut names: Vec<f64> = (0..8).map(f64::from).collect();
    names.shuffle(&mut rng(5));
    let loss = code_length(&mapped(&labels, |label| names[label as usize])) - code_length(&labels);
    assert!(loss < 0.3, "{loss}");
}

#[test]
fn very_smooth_fields_get_a_wider_radius() {
    const SIDE: usize = 192;
    let smooth = |image: &Square| {
        picture(SIDE, |row, column| {
            let at = |down: usize, across: usize| {
                image[(row + down) % SIDE * SIDE + (column + across) % SIDE]
            };
            at(0, 0) + at(0, 1) + at(1, 0) + at(1, 1)
        })
    };
    let fields: Vec<Square> = independent(4, SIDE, 6, normal)
        .iter()
        .map(|noise| smooth(&smooth(noise)))
        .collect();
    let options = mirate_analysis::Options {
        radius: None,
        ..gaussian_only()
    };
    let result = measure(&fields, &options);
    assert_eq!(result.data.radius, 8);
    // The filter's zeros lie on the unit circle, so the innovation is the noise itself, of 1/36 the variance.
    assert!(
        (1.8..6f64.log2()).contains(&result.redundancy.0),
        "{result}"
    );
    assert_eq!(
        measure(&markov(4, SIDE, [0.95; 2], 7), &options)
            .data
            .radius,
        3
    );
}
