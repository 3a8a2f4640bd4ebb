//! Whether sets of images differ.

use mirate_core::Progress;
use mirate_data::{Dataset, Multichannel};
use mirate_formats::Source;

use super::difference::{Side, test_differences};
use super::measurement::measure;
use super::pairing::partners;
use crate::train::{Set, Study, load_one_of};
use crate::{
    ComparedSet, Comparison, Design, Error, FORMAT, ImageSet, Options, Quantity, SetComparison,
};

/// The most sets in one comparison.
const MAX_SETS: usize = 100;

/// Compares two sets in their within-image redundancy, as [`compare_sets`] does. If `paired`, they
/// must show the same scenes under the same names.
pub fn compare(
    a: &[Source],
    b: &[Source],
    paired: bool,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Comparison, Error> {
    let sets = [("A", a), ("B", b)].map(|(name, sources)| ImageSet {
        name: name.into(),
        sources: sources.to_vec(),
    });
    let design = Design {
        paired,
        quantity: None,
    };
    let comparison = compare_sets(&sets, design, options, progress)?;
    Ok(comparison.pair().expect("there are two sets"))
}

/// Estimates all sets with the same model, transform, radius and amount of training, and tests each
/// against the first.
pub fn compare_sets(
    sets: &[ImageSet],
    design: Design,
    options: &Options,
    progress: &dyn Progress,
) -> Result<SetComparison, Error> {
    if !(2..=MAX_SETS).contains(&sets.len()) {
        return Err(Error::SetCount(MAX_SETS));
    }
    if design.quantity == Some(Quantity::Information) && options.noise.is_empty() {
        return Err(Error::NoNoise);
    }
    let load = |(number, set): (usize, &ImageSet)| {
        load_one_of(&set.sources, number, sets.len(), options, progress)
    };
    let mut datasets: Vec<Multichannel> = sets
        .iter()
        .enumerate()
        .map(load)
        .collect::<Result<_, _>>()?;
    if design.paired {
        let (first, others) = datasets.split_at_mut(1);
        for other in others {
            // In one order, partners fall into the same folds.
            other.reorder(&partners(&first[0].first().images, &other.first().images)?);
        }
    }
    let (study, quantity) = design_study(datasets, design, options, progress)?;
    let measurements = measure(&study, progress)?;
    let crop = quantity
        .is_within_images()
        .then(|| common_crop(&study))
        .flatten();
    let sides = measurements
        .iter()
        .map(|measurement| Side::new(measurement, quantity, crop, progress));
    let sides: Vec<Side> = sides.collect::<Result<_, _>>()?;

    let mut compared = Vec::new();
    for ((set, side), measurement) in sets.iter().zip(&sides).zip(&measurements) {
        let mean = side.mean();
        compared.push(ComparedSet {
            name: set.name.clone(),
            value: mean.value,
            value_interval: mean.interval(),
            estimate: measurement.estimate(progress)?,
        });
    }
    Ok(SetComparison {
        format: FORMAT,
        quantity,
        crop,
        differences: test_differences(sets, &sides, design.paired)?,
        sets: compared,
    })
}

/// The study of some datasets, and the quantity that they can be compared in.
fn design_study<'a>(
    mut datasets: Vec<Multichannel>,
    design: Design,
    options: &'a Options,
    progress: &dyn Progress,
) -> Result<(Study<'a>, Quantity), Error> {
    let mut study = Study::split(datasets.clone(), options, progress)?;
    let has_within = study.sets.iter().all(Set::knows_each_image);
    let usual = if has_within {
        Quantity::WithinImageRedundancy
    } else {
        Quantity::Redundancy
    };
    let quantity = design.quantity.unwrap_or(usual);

    let counts = datasets
        .iter()
        .map(|dataset| dataset.first().volumes().count());
    let fewest = counts.clone().min().unwrap_or(0);
    // The pooled figure grows with the number of images.
    if quantity == Quantity::Redundancy && counts.max() > Some(fewest) {
        for dataset in &mut datasets {
            dataset.keep(fewest, options.root_seed().child("equal counts"));
        }
        study = Study::split(datasets, options, progress)?;
    }
    study.equalise_training();
    Ok((study.transformed(progress)?, quantity))
}

/// The height and width that all images are cut to, unless they are of about one size already.
///
/// A small image has a narrower histogram of its own than a large one of the same source, and gives
/// a model less to adapt to.
fn common_crop(study: &Study) -> Option<[usize; 2]> {
    const MAX_AREA_RATIO: f64 = 1.25;
    let mut sizes: Vec<[usize; 2]> = study
        .sets
        .iter()
        .map(|set| typical_size(set.images.first()))
        .collect();
    sizes.sort_by_key(|[height, width]| height * width);
    let area = |[height, width]: [usize; 2]| (height * width) as f64;
    (area(*sizes.last()?) > MAX_AREA_RATIO * area(sizes[0])).then_some(sizes[0])
}

fn typical_size(dataset: &Dataset) -> [usize; 2] {
    let sizes = dataset
        .images
        .iter()
        .map(|image| [image.whole_height(), image.plane.width]);
    let mut sizes: Vec<[usize; 2]> = sizes.collect();
    sizes.sort_by_key(|[height, width]| height * width);
    sizes[sizes.len() / 2]
}
