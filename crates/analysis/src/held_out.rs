//! Scoring each fold with the models of the other, and the figures that the scores give.

use mirate_core::{Interrupted, Progress};
use mirate_estimators::{Mean, Total};
use rayon::prelude::*;

use crate::ModelKind;
use crate::marginal::{Baseline, Marginal};
use crate::scan::Strip;
use crate::study::{Rung, Set, Study};
use crate::tally::{Overhead, Tally};

/// The held-out scores of one set.
pub(crate) struct HeldOut {
    /// In the order of the images.
    pub strips: Vec<Scored>,
    /// The entropy of the working variable, in nats.
    pub entropy: f64,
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
            .flat_map(|(fold, other)| fold.regions.iter().map(move |region| (region.clone(), other)));
        let mut sides: Vec<_> = sides.collect();
        sides.sort_by_key(|(region, _)| (region.image, region.rows.start, region.columns.start));
        let (regions, sides): (Vec<_>, Vec<usize>) = sides.into_iter().unzip();
        let strips = Strip::sample(
            &regions,
            study.options.effort.scored_pixels(),
            Strip::WORTHWHILE,
            study.options.root_seed().child("strips"),
        );

        progress.begin("scoring", (ladder.len() * strips.iter().map(Strip::area).sum::<usize>()) as f64);
        let (marginal, reach) = (Marginal::new(set.collection, &set.images, &set.counts), study.plan.reach());
        let score = |(strip, scored_by): (Strip, usize)| {
            let (index, image) = (strip.region.image, &set.images[strip.region.image]);
            let counts = strip.level_counts(image, reach);
            let overhead = Overhead::new(set.collection, &set.images, index);
            let tally = |rung: &Rung| Tally::of(&strip, image, &rung.predictors[scored_by], reach, progress);
            Ok(Scored {
                tallies: ladder.iter().map(tally).collect::<Result<_, Interrupted>>()?,
                baseline: marginal.baseline(index, image, &counts),
                overhead: overhead.has_code().then(|| overhead.of_counts(&counts)),
                strip,
                scored_by,
            })
        };
        let strips: Vec<Scored> = strips
            .into_par_iter()
            .zip(sides)
            .with_max_len(1)
            .map(score)
            .collect::<Result<_, Interrupted>>()?;
        let excess: f64 = strips.iter().map(|scored| scored.baseline.stored - scored.baseline.pooled).sum();
        Ok(Self {
            strips,
            entropy: marginal.entropy,
            capped: marginal.has_own_tables() && excess > 0.0,
            has_within: set.counts.know_each_image(),
            kinds: ladder.iter().map(|rung| rung.kind).collect(),
        })
    }

    /// One strip's part of a figure, or `None` if the data have no such figure.
    pub fn total(&self, scored: &Scored, kind: ModelKind, figure: Figure) -> Option<Total> {
        let Baseline { pooled, own, stored, coded } = scored.baseline;
        let pooled = if self.capped { stored } else { pooled };
        let Tally { complete, all } =
            scored.tallies[self.kinds.iter().position(|&other| other == kind).unwrap_or(0)];
        let (score, within, code) = match kind {
            ModelKind::Marginal => (pooled, own, coded),
            _ => (complete.nats, complete.nats, all.nats),
        };
        match figure {
            Figure::Pooled => Some(Total { nats: score - pooled, ..complete }),
            Figure::Within => self.has_within.then_some(Total { nats: within - own, ..complete }),
            Figure::CodeLength => scored.overhead.map(|overhead| Total { nats: overhead - code, ..all }),
        }
    }

    /// A figure over some strips.
    pub fn sum(&self, strips: &[Scored], kind: ModelKind, figure: Figure) -> Option<Total> {
        strips.iter().map(|scored| self.total(scored, kind, figure)).sum()
    }

    /// A figure over all strips, with its error over the groups.
    pub fn mean(&self, kind: ModelKind, figure: Figure) -> Option<Mean> {
        let parts = self
            .strips
            .iter()
            .map(|scored| Some((scored.strip.region.group, self.total(scored, kind, figure)?)));
        mean_by_group(parts.collect::<Option<Vec<_>>>()?)
    }

    /// The strips of each image.
    pub fn by_image(&self) -> impl Iterator<Item = &[Scored]> {
        self.strips.chunk_by(|a, b| a.strip.region.image == b.strip.region.image)
    }
}

/// The mean of parts that are labelled by group, unless it has no error or is not finite.
pub(crate) fn mean_by_group(mut parts: Vec<(usize, Total)>) -> Option<Mean> {
    parts.sort_by_key(|part| part.0);
    let groups: Vec<Total> =
        parts.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|part| part.1).sum()).collect();
    Mean::over(&groups).filter(|mean| mean.error.0.is_finite())
}
