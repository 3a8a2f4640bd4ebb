//! Runs, patches, bands, folds, pre-whitening and fields, against plain code and known answers.

use std::collections::HashSet;
use std::f64::consts::TAU;
use std::sync::Arc;

use mirate_core::{
    Block, Cells, Extent, MISSING, PatchSource, Plane, Reading, Samples, Seed, Silent, Stencil,
};
use mirate_data::{
    Autocovariance, Collection, DataError, Folds, Gatherer, Patches, Prewhitener, Region, Split,
    TransformKind, gaussian_field,
};
use mirate_formats::{Array, ReadOptions, Source};
use mirate_numerics::Matrix;

/// An image whose centres are the pixels' positions in raster order, with one in `holes` missing.
fn numbered(width: usize, height: usize, holes: usize) -> Plane {
    let level = |at: usize| {
        if holes > 0 && Seed::new(at as u64).below(holes) == 0 {
            MISSING
        } else {
            at as u16
        }
    };
    let cells = Arc::new(Cells::new(
        (0..=width * height).map(|edge| edge as f64 - 0.5),
    ));
    Plane {
        width,
        levels: Arc::new((0..width * height).map(level).collect()),
        has_holes: holes > 0,
        cells,
        dither: Seed::new(0),
    }
}

fn noise(side: usize, seed: u64) -> Vec<f64> {
    (0..side * side)
        .map(|at| Seed::new(seed).index(at as u64).below(256) as f64)
        .collect()
}

fn load(arrays: Vec<Array>, budget: usize) -> (Collection, Vec<Plane>) {
    let sources: Vec<_> = arrays
        .into_iter()
        .map(|array| Source::Array("array".into(), Arc::new(array)))
        .collect();
    let collection = Collection::load(
        &sources,
        &ReadOptions::default(),
        budget,
        Seed::new(0),
        &Silent,
    )
    .unwrap();
    let images = collection
        .images(&collection.transform(TransformKind::None))
        .unwrap();
    (collection, images)
}

fn separable((row, column): (i32, i32)) -> f64 {
    0.9f64.powi(row.abs()) * 0.8f64.powi(column.abs())
}

#[test]
fn complete_pixels_are_those_that_a_plain_search_finds() {
    for (holes, up, left, right) in [
        (0, 2, 2, 2),
        (9, 0, 0, 0),
        (40, 1, 1, 1),
        (90, 3, 3, 3),
        (30, 2, 2, 0),
        (25, 1, 0, 4),
    ] {
        let (image, extent) = (numbered(70, 12, holes), Extent { up, left, right });
        let present = |row: usize, column: usize| column < 70 && image.row(row)[column] != MISSING;
        let is_complete = |&(row, column): &(usize, usize)| {
            (row >= up && column >= left && column + right < 70)
                && (row - up..row)
                    .all(|above| (column - left..=column + right).all(|x| present(above, x)))
                && (column - left..=column).all(|x| present(row, x))
        };
        for columns in [0..70, 5..41] {
            let expected: Vec<_> = (0..12)
                .flat_map(|row| columns.clone().map(move |column| (row, column)))
                .filter(is_complete)
                .collect();
            let mut found = Vec::new();
            let region = Region {
                image: 0,
                rows: 0..12,
                columns,
                group: 0,
            };
            region.for_each_run(&image, extent, |row, run| {
                found.extend(run.map(|column| (row, column)))
            });
            assert!(!expected.is_empty());
            assert_eq!(found, expected, "{extent:?}");
        }
    }
}

#[test]
fn patches_are_the_right_pixels_and_equally_likely() {
    let (images, stencil) = ([numbered(23, 9, 60)], Stencil::causal(2));
    let patches = Patches::new(
        &images,
        &Region::all(&images),
        stencil.extent(),
        Patches::STREAK,
    );
    let mut counts = vec![0f64; 23 * 9];
    for block in patches.draw_blocks(&stencil, Reading::Centres, 200_000, Seed::new(1)) {
        for (row, &target) in block.target().iter().enumerate() {
            counts[target as usize] += 1.0;
            for (column, (down, across)) in block.pixels.iter().zip(stencil.offsets()) {
                assert_eq!(column[row], target + (23 * down + across) as f32);
            }
        }
    }
    counts.retain(|&count| count > 0.0);
    assert_eq!(counts.len(), patches.available());
    assert!(
        counts
            .iter()
            .all(|count| (count * counts.len() as f64 / 200_192.0 - 1.0).abs() < 0.1)
    );
}

#[test]
fn missing_neighbours_are_filled_from_the_closest_earlier_pixel() {
    let (image, stencil) = (numbered(10, 8, 4), Stencil::half_disc(3));
    let (mut gatherer, mut block) = (
        Gatherer::new(&stencil),
        Block::new(&stencil, Reading::Centres),
    );
    Region::all(std::slice::from_ref(&image))[0].for_each_run(
        &image,
        Extent::default(),
        |row, run| gatherer.append(&image, row, run, &mut block),
    );
    for (patch, &target) in block.target()[..block.len].iter().enumerate() {
        assert!(
            block
                .neighbours()
                .iter()
                .all(|column| column[patch] < target || column[patch] == 0.0)
        );
    }
    block.len = 0;
    gatherer.append(&numbered(10, 8, 0), 4, 0..1, &mut block);
    // Left of the first column, the pixel above stands in.
    assert_eq!(
        [block.pixels[0][0], block.pixels[1][0], block.target()[0]],
        [30.0, 30.0, 40.0]
    );
}

#[test]
fn a_large_collection_is_held_as_bands_within_its_budget() {
    let (collection, images) = load(
        (0..40)
            .map(|seed| Array::from_values(&[256, 256], &noise(256, seed)).unwrap())
            .collect(),
        700_000,
    );
    assert_eq!(
        (
            collection.fingerprints.len(),
            collection.pixels,
            collection.is_banded
        ),
        (40, 40 << 16, true)
    );
    assert!(images.iter().map(|image| image.levels.len()).sum::<usize>() < 800_000);
    for (seed, (entry, image)) in collection.entries.iter().zip(&images).enumerate() {
        let row: Vec<f64> = image
            .row(entry.rows.start)
            .iter()
            .map(|&level| entry.table.values[usize::from(level)])
            .collect();
        assert!(
            noise(256, seed as u64)
                .chunks(256)
                .step_by(64)
                .any(|original| original == row)
        );
    }
}

#[test]
fn a_catalogue_gives_each_image_whole_with_its_number() {
    let values: Vec<f64> = (0..9).flat_map(|seed| noise(70, seed)).collect();
    let (stack, options) = (
        Array::from_values(&[9, 70, 70], &values).unwrap(),
        ReadOptions::default(),
    );
    let sources = [Source::Array("stack".into(), Arc::new(stack))];
    let (_, catalogue) = Collection::survey(&sources, &options, Seed::new(0), &Silent).unwrap();
    let found = catalogue
        .map(|number, entry| Ok::<_, DataError>((number, entry.name, entry.rows)))
        .unwrap();
    assert_eq!(
        found,
        (0..9)
            .map(|page| (page, format!("stack[{page}]"), 0..70))
            .collect::<Vec<_>>()
    );
}

#[test]
fn copies_and_overlapping_crops_share_a_fold_and_a_side_of_validation() {
    let crop = |(picture, top, left): (u64, usize, usize)| {
        let values: Vec<f64> = noise(64, picture)
            .chunks(64)
            .skip(top)
            .take(24)
            .flat_map(|row| row[left..left + 24].to_vec())
            .collect();
        Array::from_values(&[24, 24], &values).unwrap()
    };
    let places = (0..30).flat_map(|picture| {
        [
            (picture, 0, 0),
            (picture, 9, 11),
            (picture, 0, 0),
            (picture, 40, 40),
        ]
    });
    let (collection, images) = load(places.map(crop).collect(), usize::MAX);
    let folds = Folds::new(&collection, &images, Extent::radius(2), Seed::new(2));
    assert_eq!(
        (folds.split, folds.linked, folds.overlapping),
        (Split::Images, 60, false)
    );
    for part in folds
        .folds
        .iter()
        .flat_map(|fold| [&fold.training, &fold.validation])
    {
        let members: HashSet<usize> = part.iter().map(|region| region.image).collect();
        assert!(!members.is_empty());
        assert!(members.iter().all(|image| image % 4 == 3
            || (0..3).all(|other| members.contains(&(image / 4 * 4 + other)))));
    }
}

#[test]
fn one_image_is_cut_into_sixteen_blocks_that_share_no_target() {
    let (collection, images) = load(
        vec![Array::from_values(&[96, 96], &noise(96, 1)).unwrap()],
        usize::MAX,
    );
    let folds = Folds::new(&collection, &images, Extent::radius(3), Seed::new(3));
    assert_eq!(
        (
            folds.split,
            folds.folds[0].regions.len() + folds.folds[1].regions.len()
        ),
        (Split::Blocks, 16)
    );
    let mut seen = HashSet::new();
    for region in folds
        .folds
        .iter()
        .flat_map(|fold| fold.training.iter().chain(&fold.validation))
    {
        region.for_each_run(&images[0], Extent::radius(3), |row, run| {
            run.for_each(|column| assert!(seen.insert((row, column))))
        });
    }
    assert_eq!(seen.len(), 93 * 90);
}

/// h(Y) − h(X) in nats, the mean of ln |1 − Σⱼ aⱼ exp(iω·offsetⱼ)|. This is what the bound loses
/// by whitening: nothing if the filter has a stable causal inverse.
fn entropy_gain(stencil: &Stencil, coefficients: &[f64]) -> f64 {
    const GRID: usize = 256;
    let log_gain = |index: usize| {
        let [down, across] =
            [index / GRID, index % GRID].map(|step| TAU * (step as f64 + 0.5) / GRID as f64);
        let (mut real, mut imaginary) = (1.0, 0.0);
        for (&(row, column), weight) in stencil.neighbours().iter().zip(coefficients) {
            let (sine, cosine) = (down * f64::from(row) + across * f64::from(column)).sin_cos();
            (real, imaginary) = (real - weight * cosine, imaginary - weight * sine);
        }
        f64::hypot(real, imaginary).ln()
    };
    (0..GRID * GRID).map(log_gain).sum::<f64>() / (GRID * GRID) as f64
}

#[test]
fn the_filter_of_a_markov_field_is_exact_and_loses_nothing() {
    let (stencil, offsets) = (Stencil::causal(1), Stencil::causal(1).offsets().to_vec());
    let covariance = Matrix::from_fn(5, 5, |i, j| {
        separable((offsets[i].0 - offsets[j].0, offsets[i].1 - offsets[j].1))
    });
    let filter = Prewhitener::from_covariance(stencil, &covariance);
    assert!(
        filter
            .coefficients
            .iter()
            .zip([-0.72, 0.9, 0.0, 0.8])
            .all(|(found, expected)| (found - expected).abs() < 1e-9)
    );
    assert!(entropy_gain(&Stencil::causal(1), &filter.coefficients).abs() < 1e-9);
    assert!((entropy_gain(&Stencil::nearest(1), &[2.0]) - 2f64.ln()).abs() < 1e-9);
}

#[test]
fn a_drawn_field_has_its_autocovariance_and_whitens_by_its_rate() {
    let field = gaussian_field(
        &Autocovariance::from_fn(24, separable),
        24,
        2000,
        Seed::new(4),
    )
    .unwrap();
    let images = load(vec![field], usize::MAX).1;
    let measured = Autocovariance::measure(&images[..800], 6);
    for lag in [(0, 1), (1, 0), (2, -3), (-5, 4)] {
        assert!(
            (measured.at(lag) / measured.at((0, 0)) - separable(lag)).abs() < 0.02,
            "{lag:?}"
        );
    }
    let stencil = Stencil::causal(1);
    let draw = |images: &[Plane]| {
        Samples::draw(
            &Patches::new(images, &Region::all(images), stencil.extent(), 1),
            &stencil,
            200_000,
            Seed::new(5),
        )
    };
    let white = draw(&Prewhitener::fit(stencil.clone(), &draw(&images)).apply(&images));
    let moment = |other: usize| {
        white.mean(|x| mirate_numerics::Column::from_fn(|row| x[4][row] * x[other][row]))
    };
    assert!((-0.5 * moment(4).log2() - 1.934_93).abs() < 0.03);
    assert!((0..4).all(|other| (moment(other) / moment(4)).abs() < 0.01));
}

#[test]
fn lags_keep_their_sign_and_an_invalid_estimate_gives_way_to_a_valid_one() {
    let exact = |width, levels: Vec<u16>| {
        let cells = Arc::new(Cells::new([-1.0001, -0.9999, 0.9999, 1.0001]));
        Plane {
            width,
            has_holes: levels.contains(&MISSING),
            levels: Arc::new(levels),
            cells,
            dither: Seed::new(0),
        }
    };
    let stripes = (0..6400).map(|at: u64| {
        if at.is_multiple_of(7) {
            MISSING
        } else {
            2 * (Seed::new(at / 80 + at % 80).below(2)
                ^ usize::from(Seed::new(9999 + at).below(10) == 0)) as u16
        }
    });
    let measured = Autocovariance::measure(&[exact(80, stripes.collect())], 2);
    assert!((measured.at((1, -1)) - 0.64).abs() < 0.05 && measured.at((1, 1)).abs() < 0.25);
    // By pairs, the row (1, missing, −1) has c(2) = −c(0), which is singular; by pixels it has half of that.
    let fallback = Autocovariance::measure(&[exact(3, vec![2, MISSING, 0]), exact(1, vec![1])], 3);
    assert!(
        fallback.of_square(3).cholesky().is_some()
            && fallback.at((0, 2)).abs() <= 0.5 * fallback.at((0, 0)) + 1e-3
    );
}
