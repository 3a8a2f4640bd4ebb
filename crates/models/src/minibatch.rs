//! Stochastic ascent, for the models that are too large for a pass over all samples at each step.

use mirate_core::{Block, Conditional, Interrupted, PatchSource, Progress, Reading, Seed, Stencil};
use mirate_numerics::optimize::Adam;
use mirate_numerics::{ROWS, add_to};
use rayon::prelude::*;

use crate::fitted::Meter;
use crate::{Fitted, Schedule, Step};

/// Steps over which the rate rises to its peak.
const WARM_UP: usize = 40;

/// Times that a fit is validated. It keeps the best, which is the last unless it overfits.
const CHECKPOINTS: usize = 8;

/// Validation takes one patch for this many that training takes, within these limits.
const VALIDATION_RATIO: usize = 100;
const VALIDATION_PATCHES: (usize, usize) = (1 << 13, 1 << 17);

/// Parameters whose gradients one task sums.
const CHUNK: usize = 1 << 14;

/// Where a fit that draws fresh patches at every step gets them.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// The shape of the patches.
    pub stencil: &'a Stencil,
    /// Patches to learn from.
    pub patches: &'a dyn PatchSource,
    /// Patches that tell when learning has turned into memorising.
    pub validation: &'a dyn PatchSource,
    /// The root of all randomness in the fit.
    pub seed: Seed,
}

impl Training<'_> {
    pub(crate) fn validation_blocks(&self, reading: Reading, schedule: Schedule) -> Vec<Block> {
        let count =
            (schedule.patches / VALIDATION_RATIO).clamp(VALIDATION_PATCHES.0, VALIDATION_PATCHES.1);
        let count = count.min(2 * self.validation.available());
        self.validation
            .draw_blocks(self.stencil, reading, count, self.seed.child("validation"))
    }
}

/// The mean log score of full blocks, without adapting.
pub(crate) fn mean_score(blocks: &[Block], model: &dyn Conditional) -> f64 {
    let score_part = |part: &[Block]| {
        let mut scorer = model.scorer();
        let totals = part
            .iter()
            .map(|block| scorer.predict(block).score(block).total(ROWS));
        totals.sum::<f64>()
    };
    let sums: Vec<f64> = blocks.par_chunks(8).map(score_part).collect();
    sums.iter().sum::<f64>() / (blocks.len() * ROWS) as f64
}

/// A log-likelihood that is known through random blocks.
pub(crate) trait Stochastic: Sync {
    /// The share of each parameter that a step of rate 1 takes away.
    const WEIGHT_DECAY: f32 = 0.0;

    /// Buffers that last from one block to the next.
    type Workspace: Send + Sync;

    fn workspace(&self) -> Self::Workspace;

    /// Adds the gradient of the summed log score of one random block, and returns that sum.
    fn add_block(
        &self,
        parameters: &[f32],
        seed: Seed,
        workspace: &mut Self::Workspace,
        gradient: &mut [f32],
    ) -> f64;

    /// The same for any term that does not depend on the data, for `count` patches.
    fn add_constant(&self, _parameters: &[f32], _count: usize, _gradient: &mut [f32]) -> f64 {
        0.0
    }

    /// The mean log score of the validation patches.
    fn validate(&self, parameters: &[f32]) -> f64;
}

/// Runs Adam from `parameters`. Returns the best parameters and the optimiser's last state.
pub(crate) fn ascend<O: Stochastic>(
    objective: &O,
    mut parameters: Vec<f32>,
    schedule: Schedule,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Fitted<(Vec<f32>, Adam)>, Interrupted> {
    let (blocks, size) = (schedule.batch.div_ceil(ROWS), parameters.len());
    let (batch, steps) = (blocks * ROWS, schedule.patches.div_ceil(blocks * ROWS));
    // A gradient for each block, summed in order, makes the result independent of the threads.
    let mut slots: Vec<_> = (0..blocks)
        .map(|_| (objective.workspace(), vec![0.0; size]))
        .collect();
    let (mut adam, mut gradient, mut meter) =
        (Adam::new(size), vec![0.0; size], Meter::new(progress));
    let (mut best, mut record) = (parameters.clone(), f64::NEG_INFINITY);
    let (mut trace, mut recent) = (Vec::new(), Vec::new());
    for step in 0..steps {
        let add_block = |(index, (workspace, gradient)): (usize, &mut (_, Vec<f32>))| {
            gradient.fill(0.0);
            objective.add_block(
                &parameters,
                seed.index((step * blocks + index) as u64),
                workspace,
                gradient,
            )
        };
        let scores: Vec<f64> = slots.par_iter_mut().enumerate().map(add_block).collect();
        gradient
            .par_chunks_mut(CHUNK)
            .enumerate()
            .for_each(|(index, sum)| {
                sum.fill(0.0);
                slots
                    .iter()
                    .for_each(|(_, gradient)| add_to(sum, &gradient[index * CHUNK..]));
            });
        recent.push(
            (scores.iter().sum::<f64>()
                + objective.add_constant(&parameters, batch, &mut gradient))
                / batch as f64,
        );
        let warmth = ((step + 1) as f32 / WARM_UP.min(steps.div_ceil(4)) as f32).min(1.0);
        let rate = schedule.rate * warmth * (1.0 - step as f32 / steps as f32);
        parameters
            .iter_mut()
            .for_each(|parameter| *parameter *= 1.0 - rate * O::WEIGHT_DECAY);
        clipped_step(&mut adam, &mut parameters, &gradient, batch, rate);

        if (step + 1) * CHECKPOINTS / steps > step * CHECKPOINTS / steps {
            let score = objective.validate(&parameters);
            if score > record {
                (best, record) = (parameters.clone(), score);
            }
            let training = recent.iter().sum::<f64>() / recent.len() as f64;
            trace.push(Step {
                patches: (step + 1) * batch,
                training,
                validation: Some(score),
            });
            recent.clear();
        }
        meter.reach((step + 1) as f64 / steps as f64)?;
    }
    Ok(Fitted {
        model: (best, adam),
        trace,
    })
}

/// A step along the mean gradient of `count` patches, shortened to a norm of 1 if it is longer.
/// A gradient that is not finite is passed over.
pub(crate) fn clipped_step(
    adam: &mut Adam,
    parameters: &mut [f32],
    gradient: &[f32],
    count: usize,
    rate: f32,
) {
    let (groups, rest) = gradient.as_chunks::<16>();
    let mut squares = [0.0; 16];
    for group in groups {
        squares
            .iter_mut()
            .zip(group)
            .for_each(|(sum, slope)| *sum += slope * slope);
    }
    let norm = squares
        .into_iter()
        .chain(rest.iter().map(|slope| slope * slope))
        .sum::<f32>()
        .sqrt();
    if norm.is_finite() {
        adam.step(parameters, gradient, norm.max(count as f32).recip(), rate);
    }
}
