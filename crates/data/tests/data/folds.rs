//! What is fitted together, and what is kept apart.

use std::collections::HashSet;

use mirate_data::Split;

use crate::{image, load, noise};

#[test]
fn copies_and_overlapping_crops_share_a_fold_and_a_side_of_validation() {
    // The first three crops of each scene overlap, and the fourth lies apart.
    let mut crops = Vec::new();
    for scene in 0..30 {
        for (top, left) in [(0, 0), (9, 11), (0, 0), (40, 40)] {
            crops.push(image(24, 24, |y, x| noise(scene, top + y, left + x)));
        }
    }
    let folds = crate::folds(&load(&crops), 2, 2);
    assert_eq!(folds.split, Split::Images);
    assert_eq!(folds.linked, 60);
    assert!(!folds.overlapping);
    for part in folds
        .folds
        .iter()
        .flat_map(|fold| [&fold.training, &fold.validation])
    {
        let members: HashSet<usize> = part.iter().map(|region| region.image).collect();
        assert!(!members.is_empty());
        for image in members.iter().filter(|&image| image % 4 != 3) {
            let first = image / 4 * 4;
            assert!((first..first + 3).all(|other| members.contains(&other)));
        }
    }
}

#[test]
fn one_image_is_cut_into_sixteen_tiles_that_share_no_target() {
    let dataset = load(&[image(96, 96, |y, x| noise(1, y, x))]);
    let folds = crate::folds(&dataset, 3, 3);
    assert_eq!(folds.split, Split::Blocks);
    assert_eq!(folds.regions().count(), 16);
    let mut seen = HashSet::new();
    for (number, fold) in folds.folds.iter().enumerate() {
        for region in fold.training.iter().chain(&fold.validation) {
            assert_eq!(folds.fold_of(region), number);
            for row in region.rows.clone() {
                assert!(
                    region
                        .columns
                        .clone()
                        .all(|column| seen.insert((row, column)))
                );
            }
        }
    }
    assert_eq!(seen.len(), 96 * 96);
}
