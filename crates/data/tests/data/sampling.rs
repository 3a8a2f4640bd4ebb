//! Selections and patches, against plain code.

use std::sync::Arc;

use mirate_core::{Block, Cells, Extent, MISSING, PatchSource, Reading, Seed, Stencil};
use mirate_data::{Dataset, Gatherer, LevelCounts, Patches, Pixel, Region, Selection};
use mirate_formats::Source;

use crate::{image, load, noise};

/// One image whose levels and centres are the pixels' positions in raster order. One pixel in
/// `one_in` is missing, unless that is 0.
fn numbered(width: usize, height: usize, one_in: usize) -> Dataset {
    let is_hole = |at: usize| one_in > 0 && Seed::new(at as u64).below(one_in) == 0;
    let level = |at: usize| if is_hole(at) { MISSING } else { at as u16 };
    let mut dataset = load(&[image(height, width, |y, x| (y * width + x) as f64)]);
    let plane = &mut dataset.images[0].plane;
    plane.levels = Arc::new((0..width * height).map(level).collect());
    plane.cells = Arc::new(Cells::new(
        (0..=width * height).map(|edge| edge as f64 - 0.5),
    ));
    plane.has_holes = one_in > 0;
    dataset
}

fn pixels(selection: &Selection) -> Vec<Pixel> {
    let mut all = Vec::new();
    for strip in selection.strips() {
        let Ok(()) = selection.for_each_row::<!>(strip, |row| {
            all.extend(row);
            Ok(())
        });
    }
    all
}

#[test]
fn complete_pixels_are_those_that_a_plain_search_finds() {
    for (one_in, up, left, right) in [
        (0, 2, 2, 2),
        (9, 0, 0, 0),
        (40, 1, 1, 1),
        (90, 3, 3, 3),
        (30, 2, 2, 0),
        (25, 1, 0, 4),
    ] {
        let dataset = numbered(70, 12, one_in);
        let is_present =
            |row: usize, column: usize| dataset.images[0].plane.row(row)[column] != MISSING;
        let is_complete = |row: usize, column: usize| {
            (row >= up && column >= left && column + right < 70)
                && (row - up..row)
                    .all(|y| (column - left..=column + right).all(|x| is_present(y, x)))
                && (column - left..=column).all(|x| is_present(row, x))
        };
        for columns in [0..70, 5..41] {
            let region = Region {
                image: 0,
                rows: 0..12,
                columns,
                group: 0,
                scene: 0,
            };
            let selection = Selection::new(
                &dataset.images,
                [region.clone()],
                Extent { up, left, right },
            );
            let found = pixels(&selection);
            let present =
                (0..12).flat_map(|y| region.columns.clone().filter(move |&x| is_present(y, x)));
            assert_eq!(found.len(), present.count());
            for pixel in &found {
                assert_eq!(
                    pixel.complete,
                    is_complete(pixel.row as usize, pixel.column as usize)
                );
            }
            assert_eq!(
                selection.count(),
                found.iter().filter(|pixel| pixel.complete).count()
            );
            assert!(selection.count() > 0);
        }
    }
}

#[test]
fn every_row_of_images_of_any_size_is_as_likely_to_be_sampled() {
    let sizes = [(6, 8), (30, 40), (6, 8), (9, 300), (6, 8), (12, 12)];
    let sources: Vec<Source> = (0..6)
        .map(|n| image(sizes[n].0, sizes[n].1, |y, x| noise(n, y, x)))
        .collect();
    let dataset = load(&sources);
    let all = dataset.select(Extent::default());
    for share in [0.1, 2.0 / 3.0] {
        let mut counts = sizes.map(|(height, _)| vec![0.0; height]);
        for seed in 0..4000 {
            let sample = all.sample((share * all.area() as f64) as usize, 200, Seed::new(seed));
            for strip in sample.strips() {
                assert!(strip.rows().is_sorted_by(|a, b| a < b));
                assert!(strip.area() >= strip.region.area().min(200));
                for row in strip.rows() {
                    counts[strip.region.image][row] += 1.0;
                }
            }
        }
        for count in counts.concat() {
            assert!((count / 4000.0 - share).abs() < 0.03, "{count} at {share}");
        }
    }
}

#[test]
fn a_pixel_of_patches_counts_once_with_a_chance_that_follows_its_cover() {
    let mut dataset = numbered(20, 9, 50);
    let stencil = Stencil::square(3);
    let selection = dataset.select(stencil.extent());
    let mut expected = vec![0; 180];
    for pixel in pixels(&selection).iter().filter(|pixel| pixel.complete) {
        for (down, across) in stencil.lags() {
            expected[(i32::from(pixel.level) + 20 * down + across) as usize] += 1;
        }
    }
    let mut sums = vec![0; 180];
    for trial in 0..9000 {
        dataset.images[0].plane.dither = Seed::new(trial);
        let counts = LevelCounts::of_patches(&dataset.select(stencil.extent()), &stencil);
        for (sum, &count) in sums.iter_mut().zip(counts.tables(&dataset.images)[0].1) {
            assert!(count <= 1);
            *sum += count;
        }
    }
    let covers: Vec<u64> = sums.iter().map(|sum| (sum + 500) / 1000).collect();
    assert_eq!(covers, expected);
}

#[test]
fn patches_are_the_right_pixels_and_equally_likely() {
    let dataset = numbered(23, 9, 60);
    let stencil = Stencil::causal(2);
    let patches = Patches::new(&dataset.select(stencil.extent()), Patches::STREAK);
    let mut counts = vec![0f64; 23 * 9];
    for block in patches.draw_blocks(&stencil, Reading::Centres, 200_000, Seed::new(1)) {
        for (row, &target) in block.target().iter().enumerate() {
            counts[target as usize] += 1.0;
            for (column, (down, across)) in block.pixels.iter().zip(stencil.lags()) {
                assert_eq!(column[row], target + (23 * down + across) as f32);
            }
        }
    }
    counts.retain(|&count| count > 0.0);
    assert_eq!(counts.len(), patches.available());
    let expected = counts.iter().sum::<f64>() / counts.len() as f64;
    assert!(
        counts
            .iter()
            .all(|count| (count / expected - 1.0).abs() < 0.1)
    );
}

#[test]
fn scattered_patches_have_the_dithered_values_of_their_pixels() {
    let dataset = numbered(23, 19, 60);
    let values = dataset.images[0].plane.dithered();
    let unordered = Stencil::custom(vec![(-1, 2), (-1, -1), (0, -2), (-1, 0)]).unwrap();
    for stencil in [Stencil::causal(2), Stencil::square(3), unordered] {
        let patches = Patches::new(&dataset.select(stencil.extent()), 1);
        let draw = |reading| {
            patches
                .draw_blocks(&stencil, reading, 1, Seed::new(1))
                .remove(0)
        };
        let centres = draw(Reading::Centres);
        let dithered = draw(Reading::Dithered);
        for (places, column) in centres.pixels.iter().zip(&dithered.pixels) {
            assert_eq!(places.map(|place| values[place as usize]), **column);
        }
    }
}

#[test]
fn missing_neighbours_are_filled_from_the_closest_earlier_pixel() {
    let dataset = numbered(10, 8, 4);
    let stencil = Stencil::half_disc(3);
    let mut gatherer = Gatherer::new(&stencil);
    let mut block = Block::new(&stencil, Reading::Centres);
    for pixel in pixels(&dataset.select(Extent::default())) {
        let column = pixel.column as usize;
        gatherer.append(
            &dataset.images[0].plane,
            pixel.row as usize,
            column..column + 1,
            &mut block,
        );
    }
    for (patch, &target) in block.target()[..block.len].iter().enumerate() {
        let mut neighbours = block.neighbours().iter().map(|column| column[patch]);
        assert!(neighbours.all(|value| value < target || value == 0.0));
    }

    // Left of the first column, the pixel above stands in.
    block.len = 0;
    gatherer.append(&numbered(10, 8, 0).images[0].plane, 4, 0..1, &mut block);
    assert_eq!(
        [block.pixels[0][0], block.pixels[1][0], block.target()[0]],
        [30.0, 30.0, 40.0]
    );
}
