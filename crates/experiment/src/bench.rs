//! Doing the jobs that score the same pixels.

use std::collections::BTreeMap;

use mirate_analysis::steps::ChannelNoise;
use mirate_core::{Bits, Extent, Progress, Seed};
use mirate_estimators::Total;
use rayon::prelude::*;

use crate::config::Holdout;
use crate::material::{Division, Material};
use crate::store::{Outcome, Terms, UnitOutcome};
use crate::tally::Tally;
use crate::test_set::{Scores, TestSet};
use crate::trial::{Seeds, Side, Trial};
use crate::{Config, Error, Job};

/// One channel of some images under one filter, divided in one way.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub config: &'a Config,
    pub material: &'a Material,
    pub holdout: Holdout,
    pub filter_radius: usize,
    pub divisions: &'a [Division],
}

/// The test pixels of a setup that are complete within one extent.
struct Bench<'a> {
    setup: Setup<'a>,
    extent: Extent,
    test_sets: Vec<TestSet<'a>>,
}

impl Setup<'_> {
    /// Does jobs that have one extent, and hands on each outcome as soon as it is known.
    pub fn work(
        self,
        jobs: &[&Job],
        tally: &mut Tally,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let common = Bench::new(self, jobs[0].extent);
        let share_patches =
            |a: &&Job, b: &&Job| a.shape == b.shape && a.method.is_bound() == b.method.is_bound();
        for of_shape in jobs.chunk_by(share_patches) {
            if let Some(bench) = &common {
                bench.work(of_shape, tally, progress)?;
                continue;
            }
            // Small images can have room for each stencil, and none for the box around them all.
            let first = of_shape[0];
            let bench = Bench::new(self, first.own_extent())
                .ok_or_else(|| Error::NoPatches(first.shape.stencil().size()))?;
            bench.work(of_shape, tally, progress)?;
        }
        Ok(())
    }
}

impl<'a> Bench<'a> {
    /// `None` if some division has no test pixel.
    fn new(setup: Setup<'a>, extent: Extent) -> Option<Self> {
        let material = setup.material;
        let marginal = setup.config.marginal;
        let mut test_sets = Vec::new();
        for division in setup.divisions {
            if material.select(&division.test, extent).count() == 0 {
                return None;
            }
            let radius = setup.filter_radius;
            test_sets.push(TestSet::new(material, division, marginal, extent, radius));
        }
        Some(Self {
            setup,
            extent,
            test_sets,
        })
    }

    /// Does the jobs of one stencil, which are all bounds or all estimates.
    fn work(&self, jobs: &[&Job], tally: &mut Tally, progress: &dyn Progress) -> Result<(), Error> {
        let stencil = self.setup.material.stencil(jobs[0]);
        let side = |test_set| Side::new(test_set, jobs[0], &stencil, self.setup.holdout);
        let sides: Vec<Side> = self.test_sets.iter().map(side).collect::<Result<_, _>>()?;
        for batch in jobs.chunk_by(|a, b| a.batch() == b.batch()) {
            let mut trials = self.trials(&sides, batch[0]);
            for job in batch {
                let mut scores = Scores::default();
                let of_folds = trials.par_iter_mut().map(|trial| trial.run(job, progress));
                for of_fold in of_folds.collect::<Vec<_>>() {
                    scores.absorb(of_fold?);
                }
                let training_patches = trials.iter().map(|trial| trial.training_patches).sum();
                tally.add(job, self.outcome(job, &scores, training_patches)?)?;
            }
        }
        Ok(())
    }

    /// Each fold is tested in proportion to its size, as the entropy is.
    fn trials<'s>(&self, sides: &'s [Side<'s>], job: &Job) -> Vec<Trial<'s>> {
        let pixels: usize = self.test_sets.iter().map(TestSet::count).sum();
        let mut trials = Vec::new();
        for (number, side) in sides.iter().enumerate() {
            let test_count = job.test * side.test_set.count() / pixels;
            let seeds = Seeds::new(Seed::new(self.setup.config.seed), job, number);
            trials.push(Trial::new(side, job, test_count, seeds));
        }
        trials
    }

    /// Fails if a model's code is shorter than the noise, where that is known.
    fn check_noise(&self, job: &Job, log_score: f64, noise: Total) -> Result<(), Error> {
        if noise.pixels == 0.0 || !job.method.is_bound() {
            return Ok(());
        }
        let coded_pixels = if job.method.is_joint() {
            job.shape.stencil().size()
        } else {
            1
        };
        let information = -log_score / coded_pixels as f64 - mean(noise);
        let pixels = noise.pixels.min(job.test as f64);
        let total = Total {
            nats: information * pixels,
            pixels,
        };
        Ok(ChannelNoise::check(
            total,
            &self.setup.material.dataset.images[0].id,
        )?)
    }

    fn outcome(
        &self,
        job: &Job,
        scores: &Scores,
        training_patches: usize,
    ) -> Result<Outcome, Error> {
        let size = self.setup.material.stencil(job).size();
        let log_score = mean(scores.log_score.values().copied().sum());
        let entropy = mean(scores.original.total);
        let modelled_entropy = mean(scores.modelled.total);
        if !(log_score + entropy + modelled_entropy).is_finite() {
            return Err(Error::NoFiniteScore(job.to_string()));
        }
        let noise: Total = scores.noise.values().copied().sum();
        self.check_noise(job, log_score, noise)?;
        // A model gives back what it could learn of content that the folds share.
        let recurrence = match self.setup.holdout {
            Holdout::Images => self.setup.material.folds.recurrence,
            Holdout::Patches => 0.0,
        };
        Ok(Outcome {
            mean: Terms {
                log_score: log_score - job.method.parameters(size) as f64 * recurrence,
                entropy,
                modelled_entropy,
                noise_entropy: noise.mean().map(Bits::nats),
            },
            units: unit_outcomes(scores),
            log_scale: self.setup.material.dataset.transform.scale.ln(),
            multiply_adds: training_patches as f64 * job.method.multiply_adds(size),
            has_own_pixels: self.extent != job.extent,
        })
    }
}

fn unit_outcomes(scores: &Scores) -> BTreeMap<usize, UnitOutcome> {
    let mut units = BTreeMap::new();
    for (&unit, &log_score) in &scores.log_score {
        let modelled = scores.modelled.by_unit[&unit];
        // Beside holes, a pixel can be complete after the filter and not before.
        let original = scores.original.by_unit.get(&unit).unwrap_or(&modelled);
        let terms = Terms {
            log_score: mean(log_score),
            entropy: mean(*original),
            modelled_entropy: mean(modelled),
            noise_entropy: scores.noise.get(&unit).copied().map(mean),
        };
        let pixels = log_score.pixels;
        units.insert(unit, UnitOutcome { pixels, terms });
    }
    units
}

/// In nats.
fn mean(total: Total) -> f64 {
    total.nats / total.pixels
}
