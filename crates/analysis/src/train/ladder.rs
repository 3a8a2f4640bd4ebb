//! Fitting each model of a plan to each fold, and ranking the models on validation pixels.

use mirate_core::{Bits, Interrupted, PatchSource, Progress, Silent};
use mirate_data::{Fold, Folds, Patches, Region};

use rayon::prelude::*;

use super::plan::Planned;
use super::{Channel, Fitter, PixelModel, Study};
use crate::evaluate::{Evaluation, Statistic, totals_by};
use crate::settings::budget::Budget;
use crate::{Effort, ModelKind};

/// Validation scores one pixel for this many that the held-out score takes, and at most this many.
const VALIDATION_RATIO: usize = 16;
const MAX_VALIDATION_PIXELS: usize = 500_000;

/// A region's share of the validation pixels is none, or at least this many.
const LEAST_VALIDATION_PIXELS: usize = 1024;

/// The fitted models of one channel, from the Gaussian up.
pub(crate) struct Ladder {
    pub rungs: Vec<Rung>,
}

/// One kind of model, fitted to each fold.
pub(crate) struct Rung {
    pub kind: ModelKind,
    pub models: Vec<PixelModel>,
    /// The redundancy that it finds in the validation pixels, in nats a pixel.
    pub validation: f64,
    /// The nats a pixel that it may gain from content that the folds share, which it must give back.
    pub optimism: f64,
    /// The nats a pixel by which the first fold's model beats the second's, on pixels that neither was fitted to.
    disagreement: f64,
}

/// The patches of one fold.
struct FoldPatches<'a> {
    training: Patches<'a>,
    /// The same with incomplete patches, if any model learns from those.
    with_borders: Option<Patches<'a>>,
    validation: Patches<'a>,
}

/// What fits and validates the models of one fold.
struct Trainer<'a> {
    fitter: Fitter<'a>,
    available: usize,
    validation: Evaluation<'a>,
}

impl Ladder {
    /// Fits and validates some models on each of `folds`.
    pub fn fit(
        study: &Study,
        channel: Channel,
        planned: &[Planned],
        budget: Budget,
        folds: &[Fold],
        progress: &dyn Progress,
    ) -> Result<Self, Interrupted> {
        let effort = study.options.effort;
        let seed = study.options.root_seed();
        let validation = |fold: &Fold| channel.select(&fold.validation, study.plan.extent());
        let knows_borders = planned
            .iter()
            .any(|planned| planned.kind.facts().knows_borders);
        let patches_of = |fold| {
            let training = study.training(channel, fold);
            FoldPatches {
                with_borders: knows_borders
                    .then(|| Patches::new(&training.with_borders(), Patches::LONG_STREAK)),
                training: Patches::new(&training, Patches::STREAK),
                validation: Patches::new(&validation(fold), Patches::STREAK),
            }
        };
        let patches: Vec<FoldPatches> = folds.par_iter().map(patches_of).collect();

        let validation_pixels =
            (budget.scored_pixels() / VALIDATION_RATIO).min(MAX_VALIDATION_PIXELS) / folds.len();
        let mut trainers = Vec::new();
        for ((fold, patches), number) in folds.iter().zip(&patches).zip(0..) {
            let available = budget.training_patches(patches.training.available());
            let held = effort.held_patches(available);
            let sample = validation(fold).sample(
                validation_pixels,
                LEAST_VALIDATION_PIXELS,
                seed.child("validation"),
            );
            trainers.push(Trainer {
                fitter: Fitter::new(
                    &patches.training,
                    &patches.validation,
                    held,
                    seed.child("fit").index(number),
                )
                .with_borders(patches.with_borders.as_ref().unwrap_or(&patches.training)),
                available,
                validation: Evaluation::new(sample, channel.marginal),
            });
        }

        let mut rungs = Vec::new();
        for planned in planned {
            progress.begin(&format!("fitting {}", planned.kind), folds.len() as f64);
            let fits = trainers
                .par_iter_mut()
                .map(|trainer| trainer.fit(planned, effort, progress));
            let mut models: Vec<PixelModel> = fits.collect::<Result<_, _>>()?;
            if planned.kind == ModelKind::Gaussian {
                PixelModel::share_variance(&mut models);
            }
            let optimism =
                planned.optimism(effort, trainers[0].available, channel.folds.recurrence);
            let validation = validate(planned.kind, &models, &mut trainers)? - optimism;
            let disagreement = disagreement(planned.kind, &models, &mut trainers)?;
            rungs.push(Rung {
                kind: planned.kind,
                models,
                validation,
                optimism,
                disagreement,
            });
        }
        Ok(Self { rungs })
    }

    /// By how much a statistic is higher with the first fold's models than with the second's.
    pub fn disagreement(&self, statistic: Statistic) -> Bits {
        Bits::from_nats(statistic.response(|kind| self.rung(kind).disagreement))
    }

    /// The rung of a kind. For the histogram, which is never fitted, it is the Gaussian's.
    pub fn rung(&self, kind: ModelKind) -> &Rung {
        let found = self.rungs.iter().find(|rung| rung.kind == kind);
        found.unwrap_or(&self.rungs[0])
    }
}

impl Rung {
    /// Whether it beats the histogram on validation pixels.
    pub fn finds_redundancy(&self) -> bool {
        self.validation > 0.0
    }

    /// The model of the fold that a region is not in.
    pub fn held_out_from(&self, region: &Region, folds: &Folds) -> &PixelModel {
        &self.models[1 - folds.fold_of(region)]
    }
}

impl Trainer<'_> {
    fn fit(
        &mut self,
        planned: &Planned,
        effort: Effort,
        progress: &dyn Progress,
    ) -> Result<PixelModel, Interrupted> {
        let recipe = effort.recipe(planned.kind, &planned.stencil, self.available);
        Ok(self
            .fitter
            .conditional(&planned.stencil, &recipe, progress)?
            .model)
    }
}

/// Scores each fold's validation pixels with its own model, and returns the redundancy that they find.
fn validate(
    kind: ModelKind,
    models: &[PixelModel],
    trainers: &mut [Trainer],
) -> Result<f64, Interrupted> {
    score_validation(kind, trainers, |fold| &models[fold])?;
    let rank = |trainer: &Trainer| trainer.validation.rank(Statistic::redundancy(kind));
    Ok(trainers.iter().map(rank).sum::<f64>() / models.len() as f64)
}

/// A fold's validation pixels lie in few images, which alone would leave most cores idle.
fn score_validation<'m>(
    kind: ModelKind,
    trainers: &mut [Trainer],
    model_for: impl Fn(usize) -> &'m PixelModel + Sync,
) -> Result<(), Interrupted> {
    let folds = trainers.par_iter_mut().enumerate();
    folds.try_for_each(|(fold, trainer)| {
        trainer.validation.score(kind, |_| model_for(fold), &Silent)
    })
}

/// By how much the first of two models beats the second, on the validation pixels of both folds,
/// which [`validate`] must have scored.
///
/// Each group counts equally, so that what suits one image averages out. So does the advantage
/// that each model has in the images of its own fold.
fn disagreement(
    kind: ModelKind,
    models: &[PixelModel],
    trainers: &mut [Trainer],
) -> Result<f64, Interrupted> {
    if models.len() < 2 {
        return Ok(0.0);
    }
    let first_less_second = |trainers: &[Trainer]| {
        let [first, second] = [0, 1].map(|fold| mean_of_groups(kind, &trainers[fold].validation));
        first - second
    };
    let with_own = first_less_second(trainers);
    score_validation(kind, trainers, |fold| &models[1 - fold])?;
    let sum = with_own - first_less_second(trainers);
    Ok(if sum.is_finite() { sum / 2.0 } else { 0.0 })
}

fn mean_of_groups(kind: ModelKind, evaluation: &Evaluation) -> f64 {
    let parts = evaluation
        .parts(Statistic::redundancy(kind))
        .unwrap_or_default();
    let groups = totals_by(&parts, |region| region.group);
    let means: Vec<f64> = groups
        .values()
        .filter_map(|group| Some(group.mean()?.nats()))
        .collect();
    means.iter().sum::<f64>() / means.len() as f64
}

/// The model that validates best over all sets and channels, or the histogram if none finds any redundancy.
pub(crate) fn best_model(ladders: &[Ladder]) -> ModelKind {
    let mut best = ModelKind::Marginal;
    let mut record = 0.0;
    for kind in ladders[0].rungs.iter().map(|rung| rung.kind) {
        let score: f64 = ladders
            .iter()
            .map(|ladder| ladder.rung(kind).validation)
            .sum();
        if score > record {
            best = kind;
            record = score;
        }
    }
    best
}
