//! Whether two sets of images differ in redundancy.

use std::collections::HashMap;

use mirate_core::Progress;
use mirate_data::Region;
use mirate_estimators::{Mean, Total};
use mirate_formats::Source;

use super::estimate::{Measurement, measure};
use super::pairing::partners;
use crate::evaluate::{Statistic, mean_by_group};
use crate::train::{Study, load};
use crate::{Comparison, Error, FORMAT, Options, Quantity};

/// Estimates both sets with the same model, transform, radius and amount of training, and tests
/// their difference. If `paired`, they must show the same scenes under the same names.
pub fn compare(
    a: &[Source],
    b: &[Source],
    paired: bool,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Comparison, Error> {
    let mut datasets = vec![load(a, options, progress)?, load(b, options, progress)?];
    let partners = paired
        .then(|| partners(&datasets[0].images, &datasets[1].images))
        .transpose()?;
    let mut study = Study::new(datasets.clone(), options, progress)?;
    let has_within = study.sets.iter().all(|set| set.marginal.knows_each_image());
    // The pooled figure grows with the number of images.
    if !has_within && !paired {
        let fewest = datasets[0].images.len().min(datasets[1].images.len());
        for dataset in &mut datasets {
            dataset.keep(fewest, options.root_seed().child("equal counts"));
        }
        study = Study::new(datasets, options, progress)?;
    }
    study.equalise_training();
    let measurements = measure(&study, progress)?;
    let [a, b] = [&measurements[0], &measurements[1]];
    let (quantity, statistic) = match has_within {
        true => (
            Quantity::WithinImageRedundancy,
            Statistic::within_image(a.model),
        ),
        false => (Quantity::Redundancy, Statistic::redundancy(a.model)),
    };
    // The frames of a video have no partners among independent images.
    let partners = partners.filter(|_| a.set.folds.split == b.set.folds.split);
    let difference = match &partners {
        Some(partners) => paired_difference(a, b, partners, statistic),
        None => a
            .evaluation
            .mean(statistic)
            .zip(b.evaluation.mean(statistic))
            .map(|(a, b)| a.minus(b)),
    };
    let difference = difference.ok_or(Error::TooFewPairs)?;
    let interval = difference.interval();
    Ok(Comparison {
        format: FORMAT,
        quantity,
        paired: partners.is_some(),
        difference: difference.value,
        interval,
        significant: interval[0].0 > 0.0 || interval[1].0 < 0.0,
        a: a.estimate(progress)?,
        b: b.estimate(progress)?,
    })
}

/// The mean difference over pairs of images, or of tiles if both sets were cut into those.
fn paired_difference(
    a: &Measurement,
    b: &Measurement,
    partners: &[usize],
    statistic: Statistic,
) -> Option<Mean> {
    let by_place = |(region, total): (&Region, Total)| {
        (
            (region.image, b.set.folds.tile_of(region)),
            (region.clone(), total),
        )
    };
    let second: HashMap<_, _> = b
        .evaluation
        .parts(statistic)?
        .into_iter()
        .map(by_place)
        .collect();
    let mut by_first = Vec::new();
    let mut by_second = Vec::new();
    for (region, first) in a.evaluation.parts(statistic)? {
        let place = (partners[region.image], a.set.folds.tile_of(region));
        if let Some((partner, other)) = second.get(&place)
            && let Some((a_mean, b_mean)) = first.mean().zip(other.mean())
        {
            let pixels = first.pixels.min(other.pixels);
            let difference = Total {
                nats: pixels * (a_mean - b_mean).nats(),
                pixels,
            };
            by_first.push((region, difference));
            by_second.push((partner, difference));
        }
    }
    // Images may be linked in one set and not in the other.
    Some(mean_by_group(&by_first)?.or_wider(mean_by_group(&by_second)?))
}
