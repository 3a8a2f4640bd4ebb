//! Doing the jobs of one stencil, which share their sources of patches.

use std::cell::OnceCell;

use mirate_analysis::steps::{Evaluation, Fitter, PixelModel, Statistic, TestPatches};
use mirate_analysis::{Bits, ModelKind};
use mirate_core::{PatchSource, Progress, Seed, Silent, Stencil};
use mirate_data::Patches;
use mirate_estimators::{Mean, Total};

use crate::config::Holdout;
use crate::job::Method;
use crate::marginals::Marginals;
use crate::material::{Division, Material};
use crate::store::Outcome;
use crate::{Config, Error, Job};

/// The sources of patches for one stencil.
pub(crate) struct Bench<'a> {
    holdout: Holdout,
    stencil: Stencil,
    /// Of the images before any pre-whitening.
    originals: Marginals<'a>,
    sides: Vec<Side<'a>>,
}

/// Those of one division.
struct Side<'a> {
    division: &'a Division,
    marginals: Marginals<'a>,
    training: Patches<'a>,
    validation: Patches<'a>,
    test: Patches<'a>,
}

/// What the jobs of one batch share on one side.
struct Trial<'b, 'a> {
    bench: &'b Bench<'a>,
    side: &'b Side<'a>,
    fitter: Fitter<'b>,
    test_count: usize,
    test_seed: Seed,
    entropy_seed: Seed,
    test_patches: OnceCell<TestPatches>,
}

/// What one job found on one side, or on all.
#[derive(Default)]
struct Sums {
    log_score: Total,
    /// The entropy of a pixel, once for each of those scores.
    entropy: Total,
    /// Independent parts of the bound, whose spread gives its error.
    parts: Vec<Total>,
    training_patches: usize,
}

impl<'a> Bench<'a> {
    /// The bench for the stencil and the filter of `job`.
    pub fn new(
        job: &Job,
        config: &Config,
        material: &'a Material,
        divisions: &'a [Division],
        holdout: Holdout,
    ) -> Result<Self, Error> {
        let stencil = job.shape.stencil();
        let streak = if holdout == Holdout::Images {
            Patches::STREAK
        } else {
            1
        };
        let mut sides = Vec::new();
        for division in divisions {
            sides.push(Side {
                division,
                marginals: Marginals::new(&division.dataset, config.marginal, &stencil, 0),
                training: division.patches(&division.training, &stencil, streak)?,
                validation: division.patches(&division.validation, &stencil, streak)?,
                test: division.patches(&division.test, &stencil, 1)?,
            });
        }
        let originals = Marginals::new(&material.dataset, config.marginal, &stencil, job.prewhiten);
        Ok(Self {
            holdout,
            stencil,
            originals,
            sides,
        })
    }

    /// Does the jobs of one batch, and hands each outcome to `finish` as soon as it is known.
    pub fn work(
        &self,
        jobs: &[&Job],
        seed: Seed,
        progress: &dyn Progress,
        mut finish: impl FnMut(&Job, Outcome) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let first = jobs[0];
        let seed = seed
            .child(&first.shape.to_string())
            .index(first.repeat as u64);
        let mut trials: Vec<Trial> = (0..self.sides.len())
            .map(|side| self.trial(side, first, seed))
            .collect();
        for &job in jobs {
            let mut sums = Sums::default();
            for trial in &mut trials {
                trial.run(job, &mut sums, progress)?;
            }
            let outcome = self.outcome(job, &sums, seed.child("entropy"));
            finish(
                job,
                outcome.ok_or_else(|| Error::NoFiniteScore(job.to_string()))?,
            )?;
        }
        Ok(())
    }

    fn trial(&self, number: usize, job: &Job, seed: Seed) -> Trial<'_, 'a> {
        let side = &self.sides[number];
        let own_seed = seed.index(number as u64);
        // Each fold is tested in proportion to its size, as the entropy is.
        let available: usize = self.sides.iter().map(|side| side.test.available()).sum();
        let share = side.test.available() as f64 / available as f64;
        Trial {
            bench: self,
            side,
            fitter: Fitter::new(&side.training, &side.validation, job.train, own_seed),
            test_count: (job.test as f64 * share) as usize,
            test_seed: own_seed.child("test"),
            entropy_seed: seed.child("entropy"),
            test_patches: OnceCell::new(),
        }
    }

    fn outcome(&self, job: &Job, sums: &Sums, entropy_seed: Seed) -> Option<Outcome> {
        let error = Mean::over(&sums.parts)?.error;
        let modelled_entropy = sums.entropy.mean()?;
        let originals = self.originals.dataset;
        let entropy = match job.prewhiten {
            0 => modelled_entropy,
            _ => Bits::from_nats(
                self.originals
                    .of(job, entropy_seed)
                    .capped_entropy(originals),
            ),
        };
        // A model gives back what it could learn of content that the folds share.
        let optimism =
            job.method.parameters(self.stencil.size()) as f64 * self.sides[0].division.recurrence;
        let outcome = Outcome {
            log_score: sums.log_score.mean()?.nats() - optimism,
            log_score_error: error.nats(),
            entropy: entropy.nats(),
            modelled_entropy: modelled_entropy.nats(),
            log_scale: originals.transform.scale.ln(),
            multiply_adds: sums.training_patches as f64
                * job.method.multiply_adds(self.stencil.size()),
        };
        (error + modelled_entropy).0.is_finite().then_some(outcome)
    }
}

impl Trial<'_, '_> {
    /// Fits a job's model, and adds what its test finds to `sums`.
    fn run(&mut self, job: &Job, sums: &mut Sums, progress: &dyn Progress) -> Result<(), Error> {
        let stencil = &self.bench.stencil;
        let trace = match &job.method {
            Method::Joint(recipe) => {
                let fit = self.fitter.joint(stencil, *recipe, progress)?;
                self.add_patches(job, self.test_patches().score_joint(&*fit.model), sums);
                fit.trace
            }
            Method::Conditional(recipe) => {
                let fit = self.fitter.conditional(stencil, recipe, progress)?;
                match self.bench.holdout {
                    Holdout::Images => self.add_rows(job, recipe.kind(), &fit.model, sums)?,
                    Holdout::Patches => self.add_patches(
                        job,
                        self.test_patches().score_conditional(&fit.model),
                        sums,
                    ),
                }
                fit.trace
            }
            Method::Analytic { .. } => unreachable!("analytic jobs need no samples"),
        };
        sums.training_patches += trace.last().map_or(job.train, |step| step.patches);
        Ok(())
    }

    fn test_patches(&self) -> &TestPatches {
        let draw = || {
            TestPatches::draw(
                &self.side.test,
                &self.bench.stencil,
                self.test_count,
                self.test_seed,
            )
        };
        self.test_patches.get_or_init(draw)
    }

    fn add_patches(&self, job: &Job, log_scores: Vec<Total>, sums: &mut Sums) {
        let marginal = self.side.marginals.of(job, self.entropy_seed);
        let log_score: Total = log_scores.iter().copied().sum();
        let entropy = marginal.capped_entropy(&self.side.division.dataset);
        sums.log_score += log_score;
        sums.entropy += Total {
            nats: entropy * log_score.pixels,
            ..log_score
        };
        sums.parts.extend(log_scores);
    }

    /// Scores rows of the test images in raster order, as `estimate` does.
    fn add_rows(
        &self,
        job: &Job,
        kind: ModelKind,
        model: &PixelModel,
        sums: &mut Sums,
    ) -> Result<(), Error> {
        let division = self.side.division;
        let all = division.select(&division.test, &model.stencil);
        let selection = all.sample(self.test_count, 0, self.test_seed);
        let marginal = self.side.marginals.of(job, self.entropy_seed);
        let mut evaluation = Evaluation::new(selection, &marginal);
        evaluation.score(kind, |_| model, &Silent)?;

        let parts = evaluation
            .parts(Statistic::redundancy(kind))
            .unwrap_or_default();
        let redundancy: Total = parts.iter().map(|(_, part)| *part).sum();
        let log_score = evaluation.log_score(kind);
        sums.log_score += log_score;
        sums.entropy += Total {
            nats: redundancy.nats - log_score.nats,
            ..log_score
        };
        sums.parts.extend(parts.iter().map(|(_, part)| *part));
        Ok(())
    }
}
