//! Choosing the layout of the cells and the transform, on validation data.
//!
//! No pointwise map changes the redundancy. But the models all start from a linear prediction and
//! predict smooth densities, so the wrong map can hide bits from them. Each choice keeps the simpler
//! candidate unless another wins by a margin, so that noise and the seed do not decide.

use std::sync::Arc;

use mirate_core::{Extent, Interrupted, Seed, Silent};
use mirate_data::{CellLayout, Dataset, LevelCounts, Multichannel, TransformKind};
use rayon::prelude::*;

use super::in_waves;
use super::probe::Probe;
use crate::{Effort, ModelKind};

/// The nats by which a transform must win. A tie goes to the stored values, whose result does not
/// depend on an offset, and then to the log, which is the paper's.
const LOG_MARGIN: f64 = 0.005;
const RANK_MARGIN: f64 = 0.015;

/// The nats that the strongest model may lose by the transform that the simple ones prefer.
const VETO_MARGIN: f64 = 0.04;

/// The nats by which a layout must beat each simpler one.
const LAYOUT_MARGIN: f64 = 0.012;

/// The same for a network, whose short fits from its prior differ by far less.
const NETWORK_LAYOUT_MARGIN: f64 = 0.005;

/// The smoothing must be wider than a comb's period, and no wider than it needs to be.
const SMOOTHINGS: [f64; 2] = [0.07, 0.2];

/// Even spacing is tried where the log steps of own tables spread by more than this.
const MIN_STEP_SPREAD: f64 = 0.7;

/// Standardising is tried where the images' log deviations spread by more than this.
const MIN_CONTRAST_SPREAD: f64 = 0.7;

/// Makes each choice once for all sets.
pub(super) struct Chooser<'a> {
    pub probes: Vec<Probe<'a>>,
    /// The model that stands for the strongest one of the run.
    pub judge: ModelKind,
}

/// A layout, and the judge's score of it if it had a rival.
#[derive(Clone, Copy)]
struct Candidate {
    layout: CellLayout,
    score: Option<f64>,
}

/// The widths of cells that suit some images under a transform, by the scores of `judge`.
pub fn choose_layout(
    images: &Multichannel,
    transform: TransformKind,
    judge: ModelKind,
    seed: Seed,
) -> Result<CellLayout, Interrupted> {
    const RADIUS: usize = 2;
    let probe = |channel: usize| {
        let all = images.channels[channel].select(Extent::radius(RADIUS));
        Probe::new(
            images,
            channel,
            Arc::new(LevelCounts::of_targets(&all)),
            RADIUS,
            seed,
        )
    };
    let chooser = Chooser {
        probes: images.sampled_channels().into_iter().map(probe).collect(),
        judge,
    };
    Ok(chooser.widths(transform)?.layout)
}

/// The model whose scores choose the layout for some models.
///
/// A model that predicts levels can put a spike where a smooth one needs a wide cell, so only it can
/// speak for itself. The GSM speaks for the other mixtures.
pub fn judge(models: &[ModelKind]) -> ModelKind {
    match models.iter().find(|kind| kind.facts().predicts_levels) {
        Some(&kind) => kind,
        None if models.iter().all(|&kind| kind == ModelKind::Gaussian) => ModelKind::Gaussian,
        None => ModelKind::Gsm,
    }
}

impl Chooser<'_> {
    /// The transform, unless that is `fixed`, and the layout.
    pub fn choose(
        &self,
        fixed: Option<TransformKind>,
    ) -> Result<(TransformKind, CellLayout), Interrupted> {
        let untransformed = self.layout(fixed.unwrap_or(TransformKind::None))?;
        let layout = untransformed.layout;
        if let Some(transform) = fixed {
            return Ok((transform, layout));
        }
        let proposed = self.transform(layout)?;
        if proposed == TransformKind::None {
            return Ok((proposed, layout));
        }
        // The transform may have done the work of the layout.
        let mut layouts = vec![CellLayout::default(), layout];
        layouts.dedup();
        let transformed = self.best(&layouts, proposed)?;
        if self.judge.facts().predicts_levels {
            let (without, with) = rayon::join(
                || self.score_of(untransformed, TransformKind::None),
                || self.score_of(transformed, proposed),
            );
            if without? > with? + VETO_MARGIN {
                return Ok((TransformKind::None, layout));
            }
        }
        Ok((proposed, transformed.layout))
    }

    fn score_of(&self, candidate: Candidate, transform: TransformKind) -> Result<f64, Interrupted> {
        match candidate.score {
            Some(score) => Ok(score),
            None => self.score(self.judge, transform, candidate.layout),
        }
    }

    fn widths(&self, transform: TransformKind) -> Result<Candidate, Interrupted> {
        let plain = CellLayout::default();
        let popular = SMOOTHINGS.map(|smoothing| CellLayout {
            smoothing: Some(smoothing),
            ..plain
        });
        // A smooth model gains from new widths what f loses, at the most.
        let could_win = |layout: &CellLayout| {
            self.datasets()
                .any(|dataset| dataset.comb_nats(*layout) > LAYOUT_MARGIN)
        };
        let layouts: Vec<CellLayout> = [plain]
            .into_iter()
            .chain(popular.into_iter().filter(could_win))
            .collect();
        self.best(&layouts, transform)
    }

    fn layout(&self, transform: TransformKind) -> Result<Candidate, Interrupted> {
        let mut best = self.widths(transform)?;
        if self
            .datasets()
            .any(|dataset| dataset.step_spread() > MIN_STEP_SPREAD)
        {
            let even = CellLayout {
                evenly_spaced: true,
                ..CellLayout::default()
            };
            let even_then_popular = CellLayout {
                smoothing: Some(SMOOTHINGS[0]),
                ..even
            };
            best = self.best(&[best.layout, even, even_then_popular], transform)?;
        }
        if self
            .datasets()
            .any(|dataset| dataset.contrast_spread() > MIN_CONTRAST_SPREAD)
        {
            let standardised = CellLayout {
                standardised: true,
                ..best.layout
            };
            best = self.best(&[best.layout, standardised], transform)?;
        }
        Ok(best)
    }

    /// The best of some layouts, which come from the simplest up.
    fn best(
        &self,
        layouts: &[CellLayout],
        transform: TransformKind,
    ) -> Result<Candidate, Interrupted> {
        if let [layout] = *layouts {
            return Ok(Candidate {
                layout,
                score: None,
            });
        }
        let scores = layouts
            .par_iter()
            .map(|&layout| self.score(self.judge, transform, layout));
        let scores: Vec<f64> = scores.collect::<Result<_, _>>()?;
        let margin = if self.judge.facts().predicts_levels {
            NETWORK_LAYOUT_MARGIN
        } else {
            LAYOUT_MARGIN
        };
        let mut best = 0;
        for (number, &score) in scores.iter().enumerate() {
            if score > scores[best] + margin {
                best = number;
            }
        }
        Ok(Candidate {
            layout: layouts[best],
            score: Some(scores[best]),
        })
    }

    /// The Gaussian decides between the stored values and their log, since its choice is stable.
    /// Ranks flatter it on photographs, so they must also win for the GSM.
    fn transform(&self, layout: CellLayout) -> Result<TransformKind, Interrupted> {
        let scores = |kind, transforms: &[TransformKind]| {
            let scores = transforms
                .par_iter()
                .map(|&transform| self.score(kind, transform, layout));
            scores.collect::<Result<Vec<f64>, _>>()
        };
        let transforms = [TransformKind::None, TransformKind::Log, TransformKind::Rank];
        let gaussian = scores(ModelKind::Gaussian, &transforms)?;
        let simple = usize::from(gaussian[1] > gaussian[0] + LOG_MARGIN);
        if gaussian[2] <= gaussian[simple] + RANK_MARGIN {
            return Ok(transforms[simple]);
        }
        let gsm = scores(ModelKind::Gsm, &[transforms[simple], TransformKind::Rank])?;
        Ok(if gsm[1] > gsm[0] + RANK_MARGIN {
            TransformKind::Rank
        } else {
            transforms[simple]
        })
    }

    /// A model's mean score over the sets, in nats.
    fn score(
        &self,
        kind: ModelKind,
        transform: TransformKind,
        layout: CellLayout,
    ) -> Result<f64, Interrupted> {
        let scores = in_waves(&self.probes, Effort::Quick, &Silent, |probe, _| {
            probe.score(kind, transform, layout)
        })?;
        Ok(scores.iter().sum::<f64>() / scores.len() as f64)
    }

    fn datasets(&self) -> impl Iterator<Item = &Dataset> {
        self.probes.iter().map(Probe::dataset)
    }
}
