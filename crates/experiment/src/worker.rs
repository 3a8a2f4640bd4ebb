//! Doing a batch of jobs that share their samples.

use std::cell::OnceCell;

use mirate_analysis::steps::{Fitter, PixelModel, Strip, Tally};
use mirate_core::{Block, PatchSource, Progress, Reading, Samples, Seed, Silent, Stencil};
use mirate_data::Patches;
use mirate_estimators::{Mean, Total, histogram_entropy};
use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use crate::config::Split;
use crate::job::Method;
use crate::material::{Division, Material, patches};
use crate::store::Outcome;
use crate::{Error, Job, Shape};

/// The pixels that go into a histogram for the pixel entropy, as in the paper.
const ENTROPY_PIXELS: usize = 1_000_000;

/// The sources of patches for one stencil.
pub(crate) struct Bench<'a> {
    material: &'a Material,
    split: Split,
    stencil: Stencil,
    everything: Patches<'a>,
    sides: Vec<Side<'a>>,
}

struct Side<'a> {
    division: &'a Division,
    /// Patches of all images, for the pixel entropy.
    everything: Patches<'a>,
    /// Training, validation and test, if those are not simply `everything`.
    parts: Option<[Patches<'a>; 3]>,
}

/// What the jobs of one batch share on one side.
struct Trial<'a> {
    bench: &'a Bench<'a>,
    side: &'a Side<'a>,
    fitter: Fitter<'a>,
    /// The number of test patches, their seed, and the patches once they are drawn.
    test: usize,
    seed: Seed,
    drawn: OnceCell<Vec<Block>>,
}

impl<'a> Bench<'a> {
    pub fn new(
        material: &'a Material,
        divisions: &'a [Division],
        split: Split,
        shape: &Shape,
    ) -> Result<Self, Error> {
        let (stencil, regions) = (shape.stencil(), material.regions());
        let side = |division: &'a Division| {
            let of = |regions, streak| patches(&division.images, regions, &stencil, streak);
            let parts = match split {
                Split::Patches => None,
                Split::Images => Some([
                    of(&division.training, Patches::STREAK)?,
                    of(&division.validation, Patches::STREAK)?,
                    of(&division.test, 1)?,
                ]),
            };
            Ok(Side {
                division,
                everything: of(&regions, 1)?,
                parts,
            })
        };
        let sides = divisions.iter().map(side).collect::<Result<_, Error>>()?;
        Ok(Self {
            material,
            split,
            everything: patches(&material.images, &regions, &stencil, 1)?,
            stencil,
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
        let Job {
            shape,
            train,
            test,
            repeat,
            ..
        } = jobs[0];
        let seed = seed.child(&shape.to_string()).index(*repeat as u64);
        let (entropy, modelled_entropy) = self.entropies(jobs[0], seed.child("entropy"));
        // Each fold is tested in proportion to its size, as the entropy is.
        let available: usize = self
            .sides
            .iter()
            .map(|side| side.sources()[2].available())
            .sum();
        let mut trials = Vec::new();
        for (side, index) in self.sides.iter().zip(0..) {
            let ([training, validation, testing], seed) = (side.sources(), seed.index(index));
            trials.push(Trial {
                bench: self,
                side,
                fitter: Fitter::new(training, validation, *train, seed),
                test: (*test as f64 * testing.available() as f64 / available as f64) as usize,
                seed: seed.child("test"),
                drawn: OnceCell::new(),
            });
        }

        for &job in jobs {
            let (mut totals, mut multiply_adds) = (Vec::new(), 0.0);
            for trial in &mut trials {
                let (scores, patches) = trial.run(job, progress)?;
                totals.extend(scores);
                multiply_adds += patches as f64 * job.method.multiply_adds(self.stencil.size());
            }
            let mean =
                Mean::over(&totals).filter(|mean| (mean.error.0 + modelled_entropy).is_finite());
            let mean = mean.ok_or_else(|| {
                Error::invalid(format!(
                    "no finite score for the job {job}; lower its rate, or raise `test`"
                ))
            })?;
            let (log_score, log_score_error, log_scale) = (
                mean.value.nats(),
                mean.error.nats(),
                self.material.log_scale,
            );
            finish(
                job,
                Outcome {
                    log_score,
                    log_score_error,
                    entropy,
                    modelled_entropy,
                    log_scale,
                    multiply_adds,
                },
            )?;
        }
        Ok(())
    }

    /// The pixel entropy of the images, and of those that the models see.
    fn entropies(&self, job: &Job, seed: Seed) -> (f64, f64) {
        let entropy_of = |source: &Patches| {
            let samples = Samples::draw(
                source,
                &Stencil::square(1),
                ENTROPY_PIXELS.min(10 * job.test),
                seed,
            );
            histogram_entropy(
                &samples
                    .blocks
                    .iter()
                    .flat_map(|block| *block[0])
                    .collect::<Vec<f32>>(),
            )
        };
        let entropy = entropy_of(&self.everything);
        let whitened = self.sides.iter().map(|side| entropy_of(&side.everything));
        (
            entropy,
            if job.prewhiten == 0 {
                entropy
            } else {
                whitened.sum::<f64>() / self.sides.len() as f64
            },
        )
    }
}

impl Side<'_> {
    /// Training, validation and test.
    fn sources(&self) -> [&Patches<'_>; 3] {
        self.parts
            .as_ref()
            .map_or([&self.everything; 3], |parts| parts.each_ref())
    }
}

impl Trial<'_> {
    /// Fits a job's model and tests it. Returns the scores, and the patches that the fit went through.
    fn run(&mut self, job: &Job, progress: &dyn Progress) -> Result<(Vec<Total>, usize), Error> {
        let (totals, trace) = match &job.method {
            Method::Joint(recipe) => {
                let fit = self.fitter.joint(&self.bench.stencil, *recipe, progress)?;
                (
                    self.score_patches(|block| fit.model.log_density(&block.pixels)),
                    fit.trace,
                )
            }
            Method::Conditional(recipe) => {
                let fit = self
                    .fitter
                    .conditional(&self.bench.stencil, recipe, progress)?;
                let model = fit.model.conditional();
                let totals = match self.bench.split {
                    Split::Images => self.scan_rows(&fit.model)?,
                    Split::Patches => {
                        self.score_patches(|block| model.scorer().predict(block).score(block))
                    }
                };
                (totals, fit.trace)
            }
            Method::Analytic { .. } => unreachable!("analytic jobs need no samples"),
        };
        Ok((totals, trace.last().map_or(job.train, |step| step.patches)))
    }

    fn score_patches(&self, score: impl Fn(&Block) -> Column + Sync) -> Vec<Total> {
        let draw = || {
            self.side.sources()[2].draw_blocks(
                &self.bench.stencil,
                Reading::Dithered,
                self.test,
                self.seed,
            )
        };
        let total = |block| Total {
            nats: score(block).total(ROWS),
            pixels: ROWS as f64,
        };
        self.drawn.get_or_init(draw).par_iter().map(total).collect()
    }

    /// Scores rows of the test images in raster order, which lets a model adapt.
    fn scan_rows(&self, predictor: &PixelModel) -> Result<Vec<Total>, Error> {
        let (Division { images, test, .. }, reach) =
            (self.side.division, predictor.stencil.extent());
        let scan = |strip: &Strip| {
            Ok(Tally::of(
                strip,
                &images[strip.region.image],
                predictor,
                reach,
                &Silent,
            )?
            .complete)
        };
        Strip::sample(test, self.test, 0, self.seed)
            .par_iter()
            .map(scan)
            .collect()
    }
}

/// An analytic value as the outcome of a perfect model on pixels of entropy zero.
pub(crate) fn analytic(material: &Material, job: &Job) -> Result<Outcome, Error> {
    let (squares, radii) = material.analytic.as_ref().ok_or(Error::invalid(
        "the field's covariance is not positive definite",
    ))?;
    let bits = match job.shape {
        Shape::Square(side) => squares[side - 1],
        _ => radii[job.shape.stencil().extent().up - 1],
    };
    Ok(Outcome {
        log_score: bits.nats(),
        ..Outcome::default()
    })
}
