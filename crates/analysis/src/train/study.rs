//! The steps that `estimate`, `compare` and `fit` share: plan, split, pick a transform, fit, validate.
//!
//! A study of several sets makes each choice once for all, so that their figures compare.

use std::sync::Arc;

use mirate_core::{Interrupted, PatchSource, Plane, Progress, Silent, Stencil};
use mirate_data::{Collection, Fold, Folds, Patches, Region, Transform};
use mirate_estimators::Total;
use mirate_formats::Source;
use rayon::prelude::*;

use crate::evaluate::level_counts::LevelCounts;
use crate::evaluate::marginal::Marginal;
use crate::evaluate::scan::Strip;
use crate::evaluate::tally::Tally;
use crate::train::fitter::{Fitter, PixelModel};
use crate::train::plan::Plan;
use crate::{Effort, Error, ModelKind, Options, TransformChoice};

/// Validation scores one pixel for this many that the held-out score takes, and at most this many.
const VALIDATION_RATIO: usize = 16;
const MAX_VALIDATION_PIXELS: usize = 500_000;

/// Sets of images that are ready for fitting.
pub(crate) struct Study<'a> {
    pub sets: Vec<Set<'a>>,
    pub plan: Plan,
    pub options: &'a Options,
}

/// One collection under the study's transform.
pub(crate) struct Set<'a> {
    pub collection: &'a Collection,
    pub transform: Transform,
    pub images: Vec<Plane>,
    pub folds: Folds,
    pub counts: Arc<LevelCounts>,
    pub marginal: Marginal<'a>,
}

/// One model of the ladder, fitted to each fold of a set.
pub(crate) struct Rung {
    pub kind: ModelKind,
    pub predictors: Vec<PixelModel>,
    /// The redundancy that it finds in the validation pixels.
    pub validation: Total,
}

pub(crate) fn load(
    sources: &[Source],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Collection, Error> {
    options.check()?;
    Ok(Collection::load(
        sources,
        &options.read,
        Collection::DEFAULT_BUDGET,
        options.root_seed(),
        progress,
    )?)
}

/// What was done to the files on the way in.
pub fn reading_warnings(collection: &Collection) -> Vec<String> {
    let mut warnings: Vec<String> = collection
        .skipped
        .iter()
        .map(|error| format!("Skipped {error}"))
        .collect();
    if collection.converted > 0 {
        warnings.push(format!(
            "{} of the images were converted from colour to luma (0.299 R + 0.587 G + 0.114 B).",
            collection.converted
        ));
    }
    if collection.is_banded {
        warnings
            .push("The collection is large, so a random band of rows stood for each image.".into());
    }
    warnings
}

/// The model that validates best over all sets, or the marginal if none finds any redundancy.
pub(crate) fn choose(ladders: &[Vec<Rung>]) -> (ModelKind, usize) {
    let score = |rung: usize| {
        ladders
            .iter()
            .filter_map(|ladder| ladder[rung].validation.mean())
            .map(|bits| bits.0)
            .sum::<f64>()
    };
    let best = (0..ladders[0].len()).fold(0, |best, rung| {
        if score(rung) > score(best) {
            rung
        } else {
            best
        }
    });
    (
        if score(best) > 0.0 {
            ladders[0][best].kind
        } else {
            ModelKind::Marginal
        },
        best,
    )
}

impl<'a> Study<'a> {
    pub fn new(
        collections: &'a [Collection],
        options: &'a Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.begin("splitting", 1.0);
        let transforms: Vec<Transform> = collections
            .iter()
            .map(|collection| collection.transform(options.transform.first()))
            .collect();
        let images = collections
            .iter()
            .zip(&transforms)
            .map(|(collection, transform)| collection.images(transform));
        let images = images.collect::<Result<Vec<_>, _>>()?;
        let mut plan = Plan::new(
            &collections
                .iter()
                .zip(images.iter().map(Vec::as_slice))
                .collect::<Vec<_>>(),
            options,
        )?;
        let set = |((collection, transform), images): ((&'a Collection, Transform), Vec<Plane>)| {
            let folds = Folds::new(
                collection,
                &images,
                plan.reach(),
                options.root_seed().child("folds"),
            );
            let counts = Arc::new(LevelCounts::new(collection, &images, plan.reach()));
            let marginal = Marginal::new(collection, &images, counts.clone());
            Set {
                collection,
                transform,
                images,
                folds,
                counts,
                marginal,
            }
        };
        let sets: Vec<Set> = collections
            .iter()
            .zip(transforms)
            .zip(images)
            .map(set)
            .collect();
        if sets.iter().any(|set| set.folds.overlapping) {
            plan.keep_small_models();
        }
        let mut study = Self {
            sets,
            plan,
            options,
        };
        study.check_folds()?;
        if options.transform == TransformChoice::Auto {
            study.choose_transform()?;
        }
        progress.advance(1.0)?;
        Ok(study)
    }

    /// Thins the training pixels of each set to those of the smallest. A bound tightens with more
    /// training, and that must not pass for a difference between sets.
    pub fn equalise_training(&mut self) {
        let area = |fold: &Fold| fold.training.iter().map(Region::area).sum::<usize>();
        let areas = self
            .sets
            .iter()
            .map(|set| set.folds.folds.iter().map(area).sum::<usize>() / 2);
        let (least, seed) = (
            areas.min().unwrap_or(0),
            self.options.root_seed().child("equal training"),
        );
        for set in &mut self.sets {
            for fold in set
                .folds
                .folds
                .iter_mut()
                .filter(|fold| area(fold) > least + least / 2)
            {
                let rows = |strip: Strip| {
                    strip.rows.into_iter().map(move |row| Region {
                        rows: row..row + 1,
                        ..strip.region.clone()
                    })
                };
                let thinned: Vec<Region> = Strip::sample(&fold.training, least, 0, seed)
                    .into_iter()
                    .flat_map(rows)
                    .collect();
                if thinned.iter().any(|region| {
                    region.complete_pixels(&set.images[region.image], self.plan.reach()) > 0
                }) {
                    fold.training = thinned;
                }
            }
        }
    }

    /// Fits and validates every model of the plan on each of `folds`.
    pub fn fit(
        &self,
        set: &Set,
        folds: &[Fold],
        progress: &dyn Progress,
    ) -> Result<Vec<Rung>, Interrupted> {
        self.fit_models(&self.plan.models, self.options.effort, set, folds, progress)
    }

    pub fn fit_models(
        &self,
        models: &[(ModelKind, Stencil)],
        effort: Effort,
        set: &Set,
        folds: &[Fold],
        progress: &dyn Progress,
    ) -> Result<Vec<Rung>, Interrupted> {
        let (reach, seed) = (self.plan.reach(), self.options.root_seed());
        let patches = |regions| Patches::new(&set.images, regions, reach, Patches::STREAK);
        let sources: Vec<_> = folds
            .iter()
            .map(|fold| (patches(&fold.training), patches(&fold.validation)))
            .collect();
        let mut fitters = Vec::new();
        for ((training, validation), index) in sources.iter().zip(0..) {
            let (available, seed) = (training.available(), seed.child("fit").index(index));
            fitters.push((
                Fitter::new(training, validation, effort.held_patches(available), seed),
                available,
            ));
        }

        let budget =
            (effort.scored_pixels() / VALIDATION_RATIO).min(MAX_VALIDATION_PIXELS) / folds.len();
        let strips = |(side, fold): (usize, &Fold)| {
            Strip::sample(
                &fold.validation,
                budget,
                Strip::WORTHWHILE / 4,
                seed.child("validation"),
            )
            .into_iter()
            .map(move |strip| (side, strip))
        };
        let strips: Vec<(usize, Strip)> = folds.iter().enumerate().flat_map(strips).collect();
        let baseline = |(_, strip): &(usize, Strip)| {
            let image = &set.images[strip.region.image];
            set.marginal
                .baseline(strip.region.image, image, &strip.level_counts(image, reach))
                .pooled
        };
        let baseline: f64 = strips
            .par_iter()
            .map(baseline)
            .collect::<Vec<_>>()
            .iter()
            .sum();

        let mut ladder = Vec::new();
        for (kind, stencil) in models {
            progress.begin(&format!("fitting {kind}"), folds.len() as f64);
            let fit = |(fitter, available): &mut (Fitter, usize)| {
                Ok(fitter
                    .conditional(
                        stencil,
                        &effort.recipe(*kind, stencil, *available),
                        progress,
                    )?
                    .model)
            };
            let predictors: Vec<PixelModel> = fitters
                .par_iter_mut()
                .map(fit)
                .collect::<Result<_, Interrupted>>()?;
            let tally = |(side, strip): &(usize, Strip)| {
                Tally::of(
                    strip,
                    &set.images[strip.region.image],
                    &predictors[*side],
                    reach,
                    &Silent,
                )
            };
            let tallies: Vec<Tally> = strips.par_iter().map(tally).collect::<Result<_, _>>()?;
            let score: Total = tallies.iter().map(|tally| tally.complete).sum();
            let nats = if score.nats.is_finite() {
                score.nats - baseline
            } else {
                f64::MIN
            };
            ladder.push(Rung {
                kind: *kind,
                predictors,
                validation: Total { nats, ..score },
            });
        }
        Ok(ladder)
    }

    fn check_folds(&self) -> Result<(), Error> {
        for set in &self.sets {
            let has_pixels = |regions: &[Region]| {
                regions.iter().any(|region| {
                    region.complete_pixels(&set.images[region.image], self.plan.reach()) > 0
                })
            };
            if !set
                .folds
                .folds
                .iter()
                .all(|fold| has_pixels(&fold.training) && has_pixels(&fold.validation))
            {
                return Err(Error::Invalid(format!(
                    "{}: too little data: the usable pixels lie in too few rows or images to be split for fitting and \
                     testing; a single image needs at least 24 rows",
                    set.collection.entries[0].name
                )));
            }
        }
        Ok(())
    }
}
