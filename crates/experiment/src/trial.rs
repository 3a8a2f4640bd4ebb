//! Fitting and testing the models of one batch on one division.

use std::cell::OnceCell;

use mirate_analysis::steps::{Fitter, PixelModel, TestPatches};
use mirate_core::{Progress, Seed, Stencil};
use mirate_data::Patches;
use mirate_estimators::Total;

use crate::config::Holdout;
use crate::job::Method;
use crate::test_set::{PatchSample, Scores, TestSet};
use crate::{Error, Job};

/// The samples that the jobs of one batch share.
pub(crate) struct Trial<'a> {
    holdout: Holdout,
    stencil: Stencil,
    fitter: Fitter<'a>,
    test_set: &'a TestSet<'a>,
    test_count: usize,
    seeds: Seeds,
    test_patches: OnceCell<PatchSample>,
    /// The patches that the latest fit went through.
    pub training_patches: usize,
}

/// Where one stencil's models get their patches in one division.
pub(crate) struct Side<'a> {
    pub test_set: &'a TestSet<'a>,
    holdout: Holdout,
    stencil: Stencil,
    training: Patches<'a>,
    validation: Patches<'a>,
}

/// The randomness of one repeat. Only that of the fit depends on the stencil.
#[derive(Clone, Copy)]
pub(crate) struct Seeds {
    fit: Seed,
    test: Seed,
    entropy: Seed,
}

impl<'a> Trial<'a> {
    /// The trial for the batch of `job`.
    pub fn new(side: &'a Side<'a>, job: &Job, test_count: usize, seeds: Seeds) -> Self {
        Self {
            holdout: side.holdout,
            stencil: side.stencil.clone(),
            fitter: Fitter::new(&side.training, &side.validation, job.train, seeds.fit),
            test_set: side.test_set,
            test_count,
            seeds,
            test_patches: OnceCell::new(),
            training_patches: 0,
        }
    }

    /// Fits a job's model, and tests it.
    pub fn run(&mut self, job: &Job, progress: &dyn Progress) -> Result<Scores, Error> {
        let (scores, trace) = match &job.method {
            Method::Joint(recipe) => {
                let fit = self.fitter.joint(&self.stencil, *recipe, progress)?;
                let scores = self.score_patches(job, |patches| patches.score_joint(&*fit.model));
                (scores, fit.trace)
            }
            Method::Conditional(recipe) => {
                let fit = self.fitter.conditional(&self.stencil, recipe, progress)?;
                let scores = match self.holdout {
                    Holdout::Images => self.score_rows(job, &fit.model)?,
                    Holdout::Patches => {
                        self.score_patches(job, |patches| patches.score_conditional(&fit.model))
                    }
                };
                (scores, fit.trace)
            }
            Method::Analytic { .. } => unreachable!("analytic jobs need no samples"),
        };
        self.training_patches = trace.last().map_or(job.train, |step| step.patches);
        Ok(scores)
    }

    fn score_patches(&self, job: &Job, score: impl Fn(&TestPatches) -> Vec<Total>) -> Scores {
        let test_set = self.test_set;
        let draw = || test_set.draw_patches(&self.stencil, self.test_count, self.seeds.test);
        let sample = self.test_patches.get_or_init(draw);
        test_set.score_patches(job, sample, self.seeds.entropy, score)
    }

    fn score_rows(&self, job: &Job, model: &PixelModel) -> Result<Scores, Error> {
        let rows = self.test_set.draw_rows(self.test_count, self.seeds.test);
        self.test_set
            .score_rows(job, rows, self.seeds.entropy, model)
    }
}

impl<'a> Side<'a> {
    pub fn new(
        test_set: &'a TestSet<'a>,
        job: &Job,
        stencil: &Stencil,
        holdout: Holdout,
    ) -> Result<Self, Error> {
        let division = test_set.division;
        // A nearest neighbour is sought among independent patches.
        let streak = match holdout {
            Holdout::Images if job.method.is_bound() => Patches::STREAK,
            _ => 1,
        };
        Ok(Self {
            test_set,
            holdout,
            stencil: stencil.clone(),
            training: division.patches(&division.training, stencil, streak)?,
            validation: division.patches(&division.validation, stencil, streak)?,
        })
    }
}

impl Seeds {
    pub fn new(root: Seed, job: &Job, division: usize) -> Self {
        let repeat = job.repeat as u64;
        let division = division as u64;
        let of_shape = root.child(&job.shape.to_string());
        Self {
            fit: of_shape.index(repeat).index(division),
            test: root.child("test").index(repeat).index(division),
            entropy: root.child("entropy").index(repeat),
        }
    }
}
