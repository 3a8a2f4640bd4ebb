//! Doing a batch of jobs that share their samples.

use std::cell::OnceCell;

use mirate_analysis::fitting::{Fitter, Predictor};
use mirate_analysis::scan::Strip;
use mirate_core::{Block, Image, PatchSource, Progress, Reading, Samples, Seed, Silent, Stencil};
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
            Ok(Side { division, everything: of(&regions, 1)?, parts })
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
        let Job { shape, train, test, repeat, .. } = jobs[0];
        let seed = seed.child(&shape.to_string()).index(*repeat as u64);
        let entropy_of = |source: &Patches| {
            let samples = Samples::draw(
                source,
                &Stencil::square(1),
                ENTROPY_PIXELS.min(10 * test),
                seed.child("entropy"),
            );
            histogram_entropy(&samples.blocks.iter().flat_map(|block| *block[0]).collect::<Vec<f32>>())
        };
        let (entropy, count) = (entropy_of(&self.everything), self.sides.len() as f64);
        let modelled_entropy = match jobs[0].prewhiten {
            0 => entropy,
            _ => self.sides.iter().map(|side| entropy_of(&side.everything)).sum::<f64>() / count,
        };
        let mut states: Vec<_> = (self.sides.iter().zip(0..))
            .map(|(side, index)| {
                (
                    side,
                    seed.index(index),
                    Fitter::new(side.part(0), side.part(1), *train, seed.index(index)),
                    OnceCell::new(),
                )
            })
            .collect();
        // Each fold is tested in proportion to its size, as the entropy is.
        let available: usize = self.sides.iter().map(|side| side.part(2).available()).sum();

        for &job in jobs {
            let (mut totals, mut multiply_adds) = (Vec::new(), 0.0);
            for (side, seed, fitter, held) in &mut states {
                let share = (*test as f64 * side.part(2).available() as f64 / available as f64) as usize;
                let draw =
                    || side.part(2).draw_blocks(&self.stencil, Reading::Dithered, share, seed.child("test"));
                let trace = match job.method {
                    Method::Joint(recipe) => {
                        let fit = fitter.joint(&self.stencil, recipe, progress)?;
                        totals.extend(block_totals(held.get_or_init(draw), |block| {
                            fit.model.log_density(&block.pixels)
                        }));
                        fit.trace
                    }
                    Method::Conditional(recipe) => {
                        let fit = fitter.conditional(&self.stencil, recipe, progress)?;
                        let model = fit.model.conditional();
                        let score = |block: &Block| model.scorer().predict(block).score(block);
                        totals.extend(match self.split {
                            Split::Images => {
                                scan_totals(side.division, &fit.model, share, seed.child("test"))?
                            }
                            Split::Patches => block_totals(held.get_or_init(draw), score),
                        });
                        fit.trace
                    }
                    Method::Analytic { .. } => unreachable!("analytic jobs need no samples"),
                };
                multiply_adds += trace.last().map_or(*train, |step| step.patches) as f64
                    * job.method.multiply_adds(self.stencil.size());
            }
            let mean = Mean::over(&totals).filter(|mean| (mean.error.0 + modelled_entropy).is_finite());
            let mean = mean.ok_or_else(|| {
                Error::invalid(format!("no finite score for the job {job}; lower its rate, or raise `test`"))
            })?;
            let (log_score, log_score_error, log_scale) =
                (mean.value.nats(), mean.error.nats(), self.material.log_scale);
            finish(
                job,
                Outcome { log_score, log_score_error, entropy, modelled_entropy, log_scale, multiply_adds },
            )?;
        }
        Ok(())
    }
}

impl Side<'_> {
    fn part(&self, index: usize) -> &dyn PatchSource {
        self.parts.as_ref().map_or(&self.everything, |parts| &parts[index])
    }
}

/// An analytic value as the outcome of a perfect model on pixels of entropy zero.
pub(crate) fn analytic(material: &Material, job: &Job) -> Result<Outcome, Error> {
    let (squares, radii) = material
        .analytic
        .as_ref()
        .ok_or(Error::invalid("the field's covariance is not positive definite"))?;
    let bits = match job.shape {
        Shape::Square(side) => squares[side - 1],
        _ => radii[job.shape.stencil().extent().up - 1],
    };
    Ok(Outcome { log_score: bits.nats(), ..Outcome::default() })
}

fn block_totals(blocks: &[Block], score: impl Fn(&Block) -> Column + Sync) -> Vec<Total> {
    blocks.par_iter().map(|block| Total { nats: score(block).total(ROWS), pixels: ROWS as f64 }).collect()
}

/// Scores rows of the test images in raster order, which lets a model adapt.
fn scan_totals(
    division: &Division,
    predictor: &Predictor,
    pixels: usize,
    seed: Seed,
) -> Result<Vec<Total>, Error> {
    let scan = |strip: &Strip| {
        let (image, mut total): (&Image, _) = (&division.images[strip.region.image], Total::default());
        strip.scan(image, predictor, predictor.stencil.extent(), &Silent, |pixels, scores| {
            let complete = pixels.iter().zip(scores).filter(|(pixel, _)| pixel.complete);
            total += complete.map(|(_, &score)| Total { nats: score.into(), pixels: 1.0 }).sum();
        })?;
        Ok(total)
    };
    Strip::sample(&division.test, pixels, 0, seed).par_iter().map(scan).collect()
}
