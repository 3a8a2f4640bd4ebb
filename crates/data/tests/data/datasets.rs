//! Indexes, and collections that are too large to hold.

use mirate_core::{Extent, Seed, Silent};
use mirate_data::{DataError, Index, LevelCount, LevelCounts, TransformKind};
use mirate_formats::{ReadOptions, Source};

use crate::{array, image, load, load_within, noise};

#[test]
fn a_large_collection_is_held_as_bands_within_its_budget() {
    let sources: Vec<Source> = (0..40)
        .map(|seed| image(256, 256, |y, x| noise(seed, y, x)))
        .collect();
    let dataset = load_within(&sources, 700_000);
    assert!(dataset.is_banded);
    assert_eq!(dataset.collection.fingerprints.len(), 40);
    assert_eq!(dataset.collection.pixels, 40 << 16);
    let held: usize = dataset
        .images
        .iter()
        .map(|image| image.plane.levels.len())
        .sum();
    assert!(held < 700_000, "{held}");
    for (seed, image) in dataset.images.iter().enumerate() {
        let row = image.target_rows().start;
        for (column, &level) in image.plane.row(row).iter().enumerate() {
            assert_eq!(
                image.table.values[usize::from(level)],
                noise(seed, image.plane.top + row, column)
            );
        }
    }
}

#[test]
fn a_band_has_the_counts_of_its_whole_image_by_the_same_rule() {
    let with_holes = |seed, y, x| {
        Some(noise(seed, y, x))
            .filter(|&value| value > 9.0)
            .unwrap_or(f64::NAN)
    };
    let sources: Vec<Source> = (0..6)
        .map(|seed| image(128, 64, |y, x| with_holes(seed, y, x)))
        .collect();
    let counts_of_first = |budget, radius| {
        let dataset = load_within(&sources, budget);
        let selection = dataset.select(Extent::radius(radius));
        let counts = LevelCounts::of_targets(&selection);
        let pooled: u64 = counts.tables(&dataset.images)[0].1.iter().sum();
        assert_eq!(pooled as usize, selection.count());
        counts.of_image(0, &dataset.images[0]).into_owned()
    };
    assert_eq!(counts_of_first(20_000, 2), counts_of_first(usize::MAX, 2));
    // Counts for another radius would be of other pixels, so the band's own are used.
    let pixels = |counts: Vec<LevelCount>| counts.iter().map(|level| level.count).sum::<u64>();
    assert!(pixels(counts_of_first(20_000, 1)) < pixels(counts_of_first(usize::MAX, 1)) / 2);
}

#[test]
fn an_index_gives_each_image_whole_with_its_number() {
    let values: Vec<f64> = (0..9 * 70 * 70).map(|at| noise(0, 0, at)).collect();
    let sources = [array(&[9, 70, 70], &values)];
    let options = ReadOptions::default();
    let index = Index::new(&sources, &options, &Silent).unwrap();
    let transform = index.collections[0].transform(TransformKind::None, Default::default());
    let found = index.stream(&[transform], &[vec![]], Seed::new(0), |channels| {
        let image = &channels[0];
        assert_eq!(image.target_rows(), 0..70);
        Ok::<_, DataError>((image.number, image.id.to_string()))
    });
    let expected: Vec<_> = (0..9)
        .map(|page| (page, format!("array[{page}]")))
        .collect();
    assert_eq!(found.unwrap(), expected);
}

#[test]
fn a_constant_image_is_data_beside_others() {
    let dataset = load(&[
        image(99, 99, |_, _| 7.0),
        image(99, 99, |y, x| noise(0, y, x)),
    ]);
    assert_eq!(dataset.images.len(), 2);
}
