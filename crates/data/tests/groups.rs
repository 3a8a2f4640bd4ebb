//! Images that share content are linked, and images that only share a layout are not.

use std::collections::HashMap;
use std::sync::Arc;

use mirate_core::{Extent, Seed, Silent};
use mirate_data::{Collection, Folds, Split, TransformKind};
use mirate_formats::{Array, ReadOptions, Source};

const SIDE: usize = 136;

/// A value from 0 to 1 for each picture and place, with structure at several scales.
fn scene(picture: usize, row: usize, column: usize) -> f64 {
    let layer = |scale: usize| {
        let place = [picture, scale, row / scale, column / scale];
        place
            .iter()
            .fold(Seed::new(0), |seed, &part| seed.index(part as u64))
            .below(1000) as f64
    };
    (layer(1) + layer(3) + layer(11)) / 3000.0
}

fn image(side: usize, value: impl Fn(usize, usize) -> f64) -> Source {
    let values: Vec<f64> = (0..side * side)
        .map(|at| value(at / side, at % side))
        .collect();
    Source::Array(
        "image".into(),
        Arc::new(Array::from_values(&[side, side], &values).unwrap()),
    )
}

fn split(sources: &[Source], budget: usize) -> (Collection, Folds) {
    let collection = Collection::load(
        sources,
        &ReadOptions::default(),
        budget,
        Seed::new(0),
        &Silent,
    )
    .unwrap();
    let images = collection
        .images(&collection.transform(TransformKind::None))
        .unwrap();
    let folds = Folds::new(&collection, &images, Extent::radius(2), Seed::new(1));
    (collection, folds)
}

#[test]
fn near_copies_are_linked_to_their_originals_and_to_nothing_else() {
    type Change = fn(usize, usize, usize) -> f64;
    let changes: [(&str, usize, Change); 5] = [
        ("noisy", SIDE, |n, y, x| {
            scene(n, y, x) + 0.3 * scene(n + 100, y, x)
        }),
        ("shifted and noisy", SIDE, |n, y, x| {
            scene(n, y + 30, x + 21) + 0.05 * scene(n + 100, y, x)
        }),
        ("another curve", SIDE, |n, y, x| scene(n, y, x).powf(1.5)),
        ("enlarged", 2 * SIDE, |n, y, x| scene(n, y / 2, x / 2)),
        ("with holes", SIDE, |n, y, x| {
            if (y * SIDE + x) % 37 == n {
                f64::NAN
            } else {
                scene(n, y, x)
            }
        }),
    ];
    for (name, side, change) in changes {
        let originals = (0..10).map(|n| image(SIDE, |y, x| scene(n, y, x)));
        let sources: Vec<Source> = originals
            .chain((0..10).map(|n| image(side, |y, x| change(n, y, x))))
            .collect();
        let (_, folds) = split(&sources, usize::MAX);
        let mut regions = folds.folds.iter().flat_map(|fold| &fold.regions);
        assert!(
            regions.all(|region| region.group == region.image % 10),
            "{name}"
        );
    }
}

#[test]
fn a_common_layout_links_nothing() {
    type Layout = fn(f64, usize, usize) -> f64;
    let layouts: [(&str, Layout); 5] = [
        ("round field", |own, y, x| {
            if y.abs_diff(68).pow(2) + x.abs_diff(68).pow(2) < 3600 {
                own
            } else {
                0.1
            }
        }),
        ("logo", |own, y, x| {
            if y < 24 && x < 48 {
                scene(999, y, x)
            } else {
                own
            }
        }),
        ("colour mosaic", |own, y, x| {
            own + [0.0, 5.0, 5.0, 2.0][y % 2 * 2 + x % 2]
        }),
        ("column noise", |own, _, x| own + 5.0 * scene(999, 0, x)),
        ("vignette", |own, y, x| {
            own + 1e-3 * (y.abs_diff(68).pow(2) + x.abs_diff(68).pow(2)) as f64
        }),
    ];
    for (name, layout) in layouts {
        let sources: Vec<Source> = (0..20)
            .map(|n| image(SIDE, |y, x| layout(scene(n, y, x), y, x)))
            .collect();
        assert_eq!(split(&sources, usize::MAX).1.linked, 0, "{name}");
    }
}

#[test]
fn a_film_is_found_in_a_small_part_of_its_frames() {
    for outside in [f64::NAN, 0.0] {
        let frame = |n: usize| {
            image(4 * SIDE, |y, x| {
                let inside = y.abs_diff(100).pow(2) + x.abs_diff(300).pow(2) < 500;
                if inside {
                    scene(0, y, x) + 0.4 * scene(n + 1, y, x)
                } else {
                    outside
                }
            })
        };
        assert_eq!(
            split(&Vec::from_iter((0..8).map(frame)), usize::MAX)
                .1
                .linked,
            7
        );
    }
}

#[test]
fn a_still_scene_that_repeats_itself_has_not_moved() {
    let still = |y: usize, x: usize| scene(0, y, x % 40) + 0.1 * scene(1, y, x);
    let frame = |n: usize| image(SIDE, |y, x| still(y, x) + 0.03 * scene(n + 2, y, x));
    let (_, folds) = split(&Vec::from_iter((0..20).map(frame)), usize::MAX);
    assert_eq!((folds.linked, folds.overlapping), (19, false));
}

#[test]
fn each_place_of_a_film_is_in_one_fold_in_all_frames_even_as_bands() {
    let frame = |n: usize| image(SIDE, |y, x| scene(0, y, x) + 0.2 * scene(n + 1, y, x));
    let sources: Vec<Source> = (0..24).map(frame).collect();
    for budget in [usize::MAX, 8 * SIDE * SIDE] {
        let (collection, folds) = split(&sources, budget);
        assert_eq!(
            (folds.split, folds.linked, folds.overlapping),
            (Split::Blocks, 23, false)
        );
        assert_eq!(collection.is_banded, budget < usize::MAX);
        let mut fold_of = HashMap::new();
        for (side, fold) in folds.folds.iter().enumerate() {
            for region in &fold.regions {
                let rows = region
                    .rows
                    .clone()
                    .map(|row| row + collection.entries[region.image].top);
                assert!(rows.into_iter().all(|row| {
                    *fold_of.entry((row, region.columns.start)).or_insert(side) == side
                }));
            }
        }
        assert_eq!(fold_of.len(), 4 * SIDE);
    }
}
