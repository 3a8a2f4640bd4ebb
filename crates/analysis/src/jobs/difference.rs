//! The test of each set against the first.
//!
//! The error of a difference has two parts. One is over the images, or over pairs of them. The other
//! is the noise of fitting, which all images of a set share, so that their spread cannot show it.
//! Each set measures that with one degree of freedom, and the sets pool theirs.

use std::collections::{BTreeMap, HashSet};

use mirate_core::{Bits, Progress};
use mirate_data::{Crops, Folds, LevelCounts, Region, Selection};
use mirate_estimators::{Mean, Total};

use super::measurement::Measurement;
use crate::evaluate::{JointEvaluation, Marginal, Statistic, cross_validate, mean_by_group};
use crate::{Difference, Error, ImageSet, Quantity};

/// The chance of a false difference, over all tests together.
const LEVEL: f64 = 0.05;

/// The compared quantity in one set.
pub(super) struct Side<'a> {
    folds: &'a Folds,
    parts: Vec<(Region, Total)>,
    over_images: Mean,
    fitting_noise: Mean,
    disagreement: Bits,
}

impl<'a> Side<'a> {
    /// Takes the quantity from a measurement, or else scores crops of its images afresh.
    pub fn new(
        measurement: &'a Measurement,
        quantity: Quantity,
        crop: Option<[usize; 2]>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let statistic = quantity.statistic(measurement.model);
        let parts = match crop {
            Some(size) => parts_in_crops(measurement, statistic, size, progress)?,
            None => measurement.evaluation.parts(statistic),
        };
        let first_image = || measurement.set.images.first().images[0].id.clone();
        let parts = parts.ok_or_else(|| Error::NoSuchQuantity(first_image(), quantity))?;
        Ok(Self {
            folds: &measurement.set.folds,
            over_images: mean_by_group(&parts).ok_or_else(|| Error::NoInterval(first_image()))?,
            fitting_noise: measurement.fitting_noise(statistic),
            disagreement: measurement.disagreement(statistic),
            parts,
        })
    }

    pub fn mean(&self) -> Mean {
        self.over_images.minus(self.fitting_noise)
    }

    fn scenes(&self) -> usize {
        let scenes: HashSet<usize> = self.parts.iter().map(|(region, _)| region.scene).collect();
        scenes.len()
    }

    /// The sum over each image, or each tile of it, by the image's number and the tile's.
    fn by_place(&self) -> BTreeMap<(usize, usize), (Region, Total)> {
        let mut places = BTreeMap::new();
        for (region, total) in &self.parts {
            let place = (region.image, self.folds.tile_of(region));
            let (_, sum) = places
                .entry(place)
                .or_insert((region.clone(), Total::default()));
            *sum += *total;
        }
        places
    }
}

/// If `paired`, the sets have their partners in the same order.
pub(super) fn test_differences(
    sets: &[ImageSet],
    sides: &[Side],
    paired: bool,
) -> Result<Vec<Difference>, Error> {
    // Bonferroni's correction.
    let confidence = 1.0 - LEVEL / (sides.len() - 1) as f64;
    let fitting_noise = fitting_noise(sides, paired, confidence);

    let first = &sides[0];
    let mut differences = Vec::new();
    for (number, other) in sides.iter().enumerate().skip(1) {
        // The frames of a video have no partners among independent images.
        let paired = paired && first.folds.split == other.folds.split;
        let over_images = match paired {
            true => paired_difference(first, other).ok_or(Error::TooFewPairs)?,
            false => first.over_images.minus(other.over_images),
        };
        let interval @ [low, high] = over_images.interval_with(fitting_noise, confidence);
        let has_verdict = first.scenes() > 1 && other.scenes() > 1;
        differences.push(Difference {
            a: sets[0].name.clone(),
            b: sets[number].name.clone(),
            paired,
            difference: over_images.value,
            interval,
            significant: has_verdict && (low.0 > 0.0 || high.0 < 0.0),
            has_verdict,
        });
    }
    Ok(differences)
}

/// The noise that fitting adds to the difference of two sets: d²/4 for each, by its disagreement d.
///
/// Paired sets are fitted to the same scenes, so what their disagreements have in common cancels.
/// Taking that out costs a degree of freedom, which is worth it only where it is most of them.
fn fitting_noise(sides: &[Side], paired: bool, confidence: f64) -> Mean {
    let count = sides.len() as f64;
    let disagreements = sides.iter().map(|side| side.disagreement.0);
    let noise_about = |centre: f64, degrees_of_freedom: f64| {
        let squares: f64 = disagreements.clone().map(|d| (d - centre).powi(2)).sum();
        Mean::noise(squares / degrees_of_freedom / 2.0, degrees_of_freedom)
    };
    let whole = noise_about(0.0, count);
    let unshared = noise_about(disagreements.clone().sum::<f64>() / count, count - 1.0);
    if paired && unshared.margin(confidence) < whole.margin(confidence) {
        unshared
    } else {
        whole
    }
}

/// The mean difference over pairs of images, or of tiles if both sets were cut into those.
fn paired_difference(first: &Side, second: &Side) -> Option<Mean> {
    let second_places = second.by_place();
    let mut by_first = Vec::new();
    let mut by_second = Vec::new();
    for (place, (region, a)) in first.by_place() {
        if let Some((partner, b)) = second_places.get(&place)
            && let Some((a_mean, b_mean)) = a.mean().zip(b.mean())
        {
            let pixels = a.pixels.min(b.pixels);
            let difference = Total {
                nats: pixels * (a_mean - b_mean).nats(),
                pixels,
            };
            by_first.push((region, difference));
            by_second.push((partner.clone(), difference));
        }
    }
    // Images may be linked in one set and not in the other.
    Some(mean_by_group(&by_first)?.or_wider(mean_by_group(&by_second)?))
}

/// The parts of a statistic in crops of the images, each under the number of the image that it is of.
fn parts_in_crops(
    measurement: &Measurement,
    statistic: Statistic,
    [height, width]: [usize; 2],
    progress: &dyn Progress,
) -> Result<Option<Vec<(Region, Total)>>, Error> {
    let Measurement { study, set, .. } = measurement;
    let extent = study.plan.extent();
    let crop = |dataset| Crops::new(dataset, set.folds.regions(), height, width);
    let of_channels: Vec<Crops> = set.images.channels.iter().map(crop).collect();
    let crops = &of_channels[0];
    let whole = set.images.first();
    if crops.parents.len() == whole.images.len() && crops.dataset.area() == whole.area() {
        return Ok(measurement.evaluation.parts(statistic));
    }
    let mut channels = Vec::new();
    for (crops, ladder) in of_channels.iter().zip(&measurement.ladders) {
        let counts = LevelCounts::of_targets(&crops.dataset.select(extent));
        let marginal = Marginal::exact(&crops.dataset, counts.into());
        let all = Selection::new(&crops.dataset.images, crops.regions.clone(), extent);
        channels.push(cross_validate(
            study, &set.folds, ladder, all, &marginal, progress,
        )?);
    }
    let mut parts = JointEvaluation { channels }.parts(statistic);
    for (region, _) in parts.iter_mut().flatten() {
        region.image = crops.parents[region.image];
    }
    Ok(parts)
}
