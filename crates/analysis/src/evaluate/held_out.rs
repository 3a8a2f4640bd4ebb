//! Scoring each fold with the models of the other, and the figures that the scores give.

use std::collections::BTreeMap;

use mirate_core::{Interrupted, Progress};
use mirate_data::{Region, Split};
use mirate_estimators::{Mean, Total};
use rayon::prelude::*;

use crate::ModelKind;
use crate::evaluate::code_length::Overhead;
use crate::evaluate::marginal::Baseline;
use crate::evaluate::scan::Strip;
use crate::evaluate::tally::Tally;
use crate::train::study::{Rung, Set, Study};

/// Frames that give an interval of their own, beside that over their common blocks.
const MIN_FRAMES: usize = 4;

/// The held-out scores of one set.
pub(crate) struct HeldOut {
    /// In the order of the images.
    pub strips: Vec<Scored>,
    /// Whether the figures are capped by the code length, as [`Baseline::stored`] explains.
    pub capped: bool,
    pub has_within: bool,
    kinds: Vec<ModelKind>,
}

/// The sums of one strip.
pub(crate) struct Scored {
    pub strip: Strip,
    /// The fold whose models scored it.
    pub scored_by: usize,
    baseline: Baseline,
    overhead: Option<f64>,
    tallies: Vec<Tally>,
}

/// A figure that is a mean over pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Figure {
    Pooled,
    Within,
    CodeLength,
}

impl HeldOut {
    pub fn new(
        study: &Study,
        set: &Set,
        ladder: &[Rung],
        progress: &dyn Progress,
    ) -> Result<Self, Interrupted> {
        let sides = set
            .folds
            .folds
            .iter()
            .zip([1, 0])
            .flat_map(|(fold, other)| {
                fold.regions
                    .iter()
                    .map(move |region| (region.clone(), other))
            });
        let mut sides: Vec<_> = sides.collect();
        // Small regions take turns in this order. Frame by frame, some blocks might never have one.
        let by_block = set.folds.split == Split::Blocks;
        sides.sort_by_key(|(region, _)| (by_block.then_some(region.group), region.image));
        let (regions, sides): (Vec<_>, Vec<usize>) = sides.into_iter().unzip();
        let strips = Strip::sample(
            &regions,
            study.options.effort.scored_pixels(),
            Strip::WORTHWHILE,
            study.options.root_seed().child("strips"),
        );

        progress.begin(
            "scoring",
            (ladder.len() * strips.iter().map(Strip::area).sum::<usize>()) as f64,
        );
        let (marginal, reach) = (&set.marginal, study.plan.reach());
        let score = |(strip, scored_by): (Strip, usize)| {
            let (index, image) = (strip.region.image, &set.images[strip.region.image]);
            let counts = strip.level_counts(image, reach);
            let overhead = Overhead::new(set.collection, &set.collection.entries[index], image);
            let tally = |rung: &Rung| {
                Tally::of(&strip, image, &rung.predictors[scored_by], reach, progress)
            };
            Ok(Scored {
                tallies: ladder
                    .iter()
                    .map(tally)
                    .collect::<Result<_, Interrupted>>()?,
                baseline: marginal.baseline(index, image, &counts),
                overhead: overhead.has_code().then(|| overhead.of_counts(&counts)),
                strip,
                scored_by,
            })
        };
        let mut strips: Vec<Scored> = strips
            .into_par_iter()
            .zip(sides)
            .with_max_len(1)
            .map(score)
            .collect::<Result<_, Interrupted>>()?;
        strips.sort_by_key(|scored| scored.strip.region.image);
        let excess: f64 = strips
            .iter()
            .map(|scored| scored.baseline.stored - scored.baseline.pooled)
            .sum();
        Ok(Self {
            strips,
            capped: marginal.has_own_tables() && excess > 0.0,
            has_within: set.counts.know_each_image(),
            kinds: ladder.iter().map(|rung| rung.kind).collect(),
        })
    }

    /// One strip's part of a figure, or `None` if the data have no such figure.
    pub fn total(&self, scored: &Scored, kind: ModelKind, figure: Figure) -> Option<Total> {
        let Baseline {
            pooled,
            own,
            stored,
            coded,
        } = scored.baseline;
        let pooled = if self.capped { stored } else { pooled };
        let Tally { complete, all } = scored.tallies[self
            .kinds
            .iter()
            .position(|&other| other == kind)
            .unwrap_or(0)];
        let (score, within, code) = match kind {
            ModelKind::Marginal => (pooled, own, coded),
            _ => (complete.nats, complete.nats, all.nats),
        };
        match figure {
            Figure::Pooled => Some(Total {
                nats: score - pooled,
                ..complete
            }),
            Figure::Within => self.has_within.then_some(Total {
                nats: within - own,
                ..complete
            }),
            Figure::CodeLength => scored.overhead.map(|overhead| Total {
                nats: overhead - code,
                ..all
            }),
        }
    }

    /// A figure over some strips.
    pub fn sum(&self, strips: &[Scored], kind: ModelKind, figure: Figure) -> Option<Total> {
        strips
            .iter()
            .map(|scored| self.total(scored, kind, figure))
            .sum()
    }

    /// A figure over all strips, with its error over the groups.
    pub fn mean(&self, kind: ModelKind, figure: Figure) -> Option<Mean> {
        let parts = self
            .strips
            .iter()
            .map(|scored| Some((&scored.strip.region, self.total(scored, kind, figure)?)));
        mean_by_group(&parts.collect::<Option<Vec<_>>>()?)
    }

    /// The strips of each image.
    pub fn by_image(&self) -> impl Iterator<Item = &[Scored]> {
        self.strips
            .chunk_by(|a, b| a.strip.region.image == b.strip.region.image)
    }
}

/// The mean of some parts with its error over their groups, unless it has none or is not finite.
///
/// Where the groups are blocks that many frames have in common, they hide the differences between
/// frames. The error over those is then taken if it gives the wider interval.
pub(crate) fn mean_by_group(parts: &[(&Region, Total)]) -> Option<Mean> {
    let totals = |label: fn(&Region) -> usize| {
        let mut totals = BTreeMap::<usize, Total>::new();
        parts
            .iter()
            .for_each(|(region, total)| *totals.entry(label(region)).or_default() += *total);
        totals.into_values().collect::<Vec<_>>()
    };
    let (groups, images) = (totals(|region| region.group), totals(|region| region.image));
    let by_group = Mean::over(&groups).filter(|mean| mean.error.0.is_finite())?;
    let crossed = images.len() >= MIN_FRAMES && groups.len().max(images.len()) < parts.len();
    let by_image = if crossed { Mean::over(&images) } else { None };
    Some(by_image.map_or(by_group, |by_image| by_group.or_wider(by_image)))
}
