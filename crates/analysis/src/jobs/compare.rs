//! Whether two sets of images differ in redundancy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mirate_core::{Bits, Progress};
use mirate_data::{Collection, Split, split_page};
use mirate_estimators::{Interval, Mean, Total};
use mirate_formats::Source;
use serde::{Deserialize, Serialize};

use crate::evaluate::held_out::{Figure, HeldOut, mean_by_group};
use crate::jobs::estimate::estimate_each;
use crate::train::study::{Study, load};
use crate::{Error, Estimate, FORMAT, Options};

/// The difference between two sets, in bits per pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The version of this layout.
    pub format: u32,
    /// The figure that was compared.
    pub quantity: Quantity,
    /// Whether images were matched by name.
    pub paired: bool,
    /// That of `a` less that of `b`.
    pub difference: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// Whether the interval leaves out zero.
    pub significant: bool,
    /// The first set.
    pub a: Estimate,
    /// The second set.
    pub b: Estimate,
}

/// The figure that a comparison tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// The within-image figure, which does not depend on the number of images or their exposures.
    WithinImageRedundancy,
    /// The pooled figure, at equal numbers of images, where there is no within-image one.
    Redundancy,
}

/// Estimates both sets with the same model, transform, radius and amount of training, and tests
/// their difference. If `paired`, they must show the same scenes under the same names.
pub fn compare(
    a: &[Source],
    b: &[Source],
    paired: bool,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Comparison, Error> {
    let mut collections = [load(a, options, progress)?, load(b, options, progress)?];
    let partners = paired.then(|| partners(&collections)).transpose()?;
    let fewest = collections[0]
        .entries
        .len()
        .min(collections[1].entries.len());
    let mut study = Study::new(&collections, options, progress)?;
    // The pooled figure grows with the number of images.
    if !study.sets.iter().all(|set| set.counts.know_each_image()) && !paired {
        drop(study);
        collections.iter_mut().for_each(|collection| {
            collection.keep(fewest, options.root_seed().child("equal counts"))
        });
        study = Study::new(&collections, options, progress)?;
    }
    study.equalise_training();
    let mut results = estimate_each(&study, progress)?;
    let ((b, b_scores), (a, a_scores)) = (results.remove(1), results.remove(0));

    let (quantity, figure) = match a_scores.has_within && b_scores.has_within {
        true => (Quantity::WithinImageRedundancy, Figure::Within),
        false => (Quantity::Redundancy, Figure::Pooled),
    };
    // The frames of a film have no partners among independent images.
    let partners = partners.filter(|_| a.data.split == b.data.split);
    let paired = partners.is_some();
    let difference = match partners {
        Some(partners) => paired_difference([&a, &b], [&a_scores, &b_scores], &partners, figure),
        None => a_scores
            .mean(a.model, figure)
            .zip(b_scores.mean(b.model, figure))
            .map(|(a, b)| a.minus(b)),
    };
    let difference = difference.ok_or(Error::Invalid(
        "too few pairs of images were scored in both sets".into(),
    ))?;
    let interval = difference.interval();
    let significant = interval[0].0 > 0.0 || interval[1].0 < 0.0;
    Ok(Comparison {
        format: FORMAT,
        quantity,
        paired,
        difference: difference.value,
        interval,
        significant,
        a,
        b,
    })
}

/// The mean difference over pairs of images, or of blocks if both sets were cut into those.
fn paired_difference(
    estimates: [&Estimate; 2],
    scores: [&HeldOut; 2],
    partners: &[usize],
    figure: Figure,
) -> Option<Mean> {
    let by_block = estimates[0].data.split == Split::Blocks;
    let (model, second): (_, Vec<_>) = (estimates[0].model, scores[1].by_image().collect());
    let mut parts = Vec::new();
    for (first, &partner) in scores[0].by_image().zip(partners) {
        let length = if by_block { 1 } else { usize::MAX };
        for (a, b) in first.chunks(length).zip(second[partner].chunks(length)) {
            let regions = [a, b].map(|strips| &strips[0].strip.region);
            let (a, b) = (
                scores[0].sum(a, model, figure)?,
                scores[1].sum(b, model, figure)?,
            );
            let pixels = a.pixels.min(b.pixels);
            if pixels > 0.0 {
                parts.push((
                    regions,
                    Total {
                        nats: pixels * (a.nats / a.pixels - b.nats / b.pixels),
                        pixels,
                    },
                ));
            }
        }
    }
    // Images may be linked in one set and not in the other.
    let by_groups_of = |set: usize| {
        mean_by_group(&Vec::from_iter(
            parts.iter().map(|part| (part.0[set], part.1)),
        ))
    };
    Some(by_groups_of(0)?.or_wider(by_groups_of(1)?))
}

/// For each image of the first collection, the one of the same name in the second.
fn partners(collections: &[Collection; 2]) -> Result<Vec<usize>, Error> {
    let is_one_file = |collection: &Collection| {
        collection
            .entries
            .iter()
            .all(|entry| split_page(&entry.name).0 == split_page(&collection.entries[0].name).0)
    };
    let by_position = collections.iter().all(is_one_file);
    let [first, second] = [
        short_names(&collections[0], by_position)?,
        short_names(&collections[1], by_position)?,
    ];
    for (collection, names, others) in [
        (&collections[0], &first, &second),
        (&collections[1], &second, &first),
    ] {
        if let Some((_, &index)) = names.iter().find(|(name, _)| !others.contains_key(*name)) {
            let name = &collection.entries[index].name;
            return Err(Error::Invalid(format!(
                "{name}: the other set has no image of that name to pair it with"
            )));
        }
    }
    let mut partners = vec![0; first.len()];
    first
        .iter()
        .for_each(|(name, &index)| partners[index] = second[name]);
    Ok(partners)
}

/// The index of each image by its path within the set, without the extension, and its position in
/// a stack. Two single files are paired `by_position` alone.
fn short_names(
    collection: &Collection,
    by_position: bool,
) -> Result<BTreeMap<(PathBuf, Option<usize>), usize>, Error> {
    let files = || {
        collection
            .entries
            .iter()
            .map(|entry| split_page(&entry.name))
            .map(|(file, page)| (Path::new(file), page))
    };
    let root = (Path::new(split_page(&collection.entries[0].name).0).ancestors())
        .skip(usize::from(!by_position))
        .find(|root| files().all(|(file, _)| file.starts_with(root)))
        .unwrap_or(Path::new(""));
    let mut names = BTreeMap::new();
    for (index, (file, page)) in files().enumerate() {
        let name = (
            file.strip_prefix(root).unwrap_or(file).with_extension(""),
            page,
        );
        if let Some(earlier) = names.insert(name, index) {
            let [earlier, later] = [earlier, index].map(|index| &collection.entries[index].name);
            return Err(Error::Invalid(format!(
                "{earlier} and {later} have the same name, so they cannot be paired"
            )));
        }
    }
    Ok(names)
}
