//! Images that share content are linked, and images that only share a layout are not.

use std::collections::HashMap;

use mirate_data::{Folds, Split};
use mirate_formats::Source;

use crate::{image, load, load_within, noise};

const SIDE: usize = 136;

/// A value from 0 to 1 for each scene and place, with structure at several scales.
fn scene(number: usize, row: usize, column: usize) -> f64 {
    let layer = |scale: usize| noise(16 * number + scale, row / scale, column / scale);
    (layer(1) + layer(3) + layer(11)) / 768.0
}

/// Square images whose value is a function of their number, the row and the column.
fn images(count: usize, side: usize, value: impl Fn(usize, usize, usize) -> f64) -> Vec<Source> {
    (0..count)
        .map(|number| image(side, side, |y, x| value(number, y, x)))
        .collect()
}

fn split(sources: &[Source]) -> Folds {
    crate::folds(&load(sources), 2, 1)
}

#[track_caller]
fn assert_linked_in_pairs(name: &str, originals: Vec<Source>, copies: Vec<Source>) {
    let count = originals.len();
    let folds = split(&[originals, copies].concat());
    assert!(
        folds
            .regions()
            .all(|region| region.group == region.image % count),
        "{name}"
    );
}

#[test]
fn near_copies_are_linked_to_their_originals_and_to_nothing_else() {
    let check = |name, side, change: fn(usize, usize, usize) -> f64| {
        assert_linked_in_pairs(name, images(10, SIDE, scene), images(10, side, change));
    };
    check("noisy", SIDE, |n, y, x| {
        scene(n, y, x) + 0.3 * scene(n + 100, y, x)
    });
    check("shifted and noisy", SIDE, |n, y, x| {
        scene(n, y + 30, x + 21) + 0.05 * scene(n + 100, y, x)
    });
    check("another curve", SIDE, |n, y, x| scene(n, y, x).powf(1.5));
    check("enlarged", 2 * SIDE, |n, y, x| scene(n, y / 2, x / 2));
    check("with holes", SIDE, |n, y, x| {
        match (y * SIDE + x) % 37 == n {
            true => f64::NAN,
            false => scene(n, y, x),
        }
    });
}

#[test]
fn mirrored_and_rotated_copies_are_linked_at_any_size() {
    for (height, width) in [(28, 28), (51, 40), (101, 75), (130, 200)] {
        let original = |n| image(height, width, |y, x| noise(n, y, x));
        // The three bits of a turn mirror the rows, mirror the columns, and swap the two.
        let turned = |n: usize| {
            let turn = n + 1;
            let value = |y: usize, x: usize| {
                let row = if turn & 1 == 0 { y } else { height - 1 - y };
                let column = if turn & 2 == 0 { x } else { width - 1 - x };
                noise(n, row, column) + 0.1 * noise(n + 100, y, x)
            };
            match turn & 4 {
                0 => image(height, width, value),
                _ => image(width, height, |x, y| value(y, x)),
            }
        };
        let name = format!("{height}×{width}");
        assert_linked_in_pairs(
            &name,
            (0..7).map(original).collect(),
            (0..7).map(turned).collect(),
        );
    }
}

#[test]
fn a_mirrored_copy_is_found_however_far_it_lies_from_its_original() {
    let mirrored = images(2000, 20, |n, y, x| noise(n, y, 19 - x));
    assert_linked_in_pairs("far", images(2000, 20, noise), mirrored);
}

#[test]
fn a_common_layout_links_nothing() {
    fn squared_radius(y: usize, x: usize) -> f64 {
        (y.abs_diff(68).pow(2) + x.abs_diff(68).pow(2)) as f64
    }
    let check = |name, layout: fn(f64, usize, usize) -> f64| {
        let sources = images(20, SIDE, |n, y, x| layout(scene(n, y, x), y, x));
        assert_eq!(split(&sources).linked, 0, "{name}");
    };
    check("round field", |own, y, x| {
        if squared_radius(y, x) < 3600.0 {
            own
        } else {
            0.1
        }
    });
    check("logo", |own, y, x| {
        if y < 24 && x < 48 {
            scene(999, y, x)
        } else {
            own
        }
    });
    check("colour mosaic", |own, y, x| {
        own + [0.0, 5.0, 5.0, 2.0][y % 2 * 2 + x % 2]
    });
    check("column noise", |own, _, x| own + 5.0 * scene(999, 0, x));
    check("vignette", |own, y, x| own + 1e-3 * squared_radius(y, x));
}

#[test]
fn a_video_is_found_in_a_small_part_of_its_frames() {
    for outside in [f64::NAN, 0.0] {
        let frames = images(8, 4 * SIDE, |n, y, x| {
            let is_inside = y.abs_diff(100).pow(2) + x.abs_diff(300).pow(2) < 500;
            if is_inside {
                scene(0, y, x) + 0.4 * scene(n + 1, y, x)
            } else {
                outside
            }
        });
        assert_eq!(split(&frames).linked, 7);
    }
}

#[test]
fn a_still_scene_that_repeats_itself_has_not_moved() {
    let still = |y: usize, x: usize| scene(0, y, x % 40) + 0.1 * scene(1, y, x);
    let folds = split(&images(20, SIDE, |n, y, x| {
        still(y, x) + 0.03 * scene(n + 2, y, x)
    }));
    assert_eq!(folds.linked, 19);
    assert!(!folds.overlapping);
}

#[test]
fn each_place_of_a_video_is_in_one_fold_in_all_frames_even_as_bands() {
    let frames = images(24, SIDE, |n, y, x| {
        scene(0, y, x) + 0.2 * scene(n + 1, y, x)
    });
    for budget in [usize::MAX, 8 * SIDE * SIDE] {
        let dataset = load_within(&frames, budget);
        assert_eq!(dataset.is_banded, budget < usize::MAX);
        let folds = crate::folds(&dataset, 2, 1);
        assert_eq!(folds.split, Split::Blocks);
        assert_eq!(folds.linked, 23);
        assert!(!folds.overlapping);
        let mut fold_at = HashMap::new();
        for region in folds.regions() {
            let fold = folds.fold_of(&region);
            for row in region.rows {
                let place = (
                    dataset.images[region.image].plane.top + row,
                    region.columns.start,
                );
                assert_eq!(*fold_at.entry(place).or_insert(fold), fold);
            }
        }
        assert_eq!(fold_at.len(), 4 * SIDE);
    }
}
