//! Stochastic ascent, for the models that are too large for a pass over all samples at each step.

mod batch;
mod schedule;
mod training;

use mirate_core::{Interrupted, Progress, Seed};
use mirate_numerics::optimize::Adam;

pub use schedule::Schedule;
pub use training::Training;
pub(crate) use training::mean_score;

use crate::fitted::Meter;
use crate::{Fitted, Step};
use batch::Batch;

/// Times that a fit is validated. It keeps the best, which is the last unless it overfits.
const CHECKPOINTS: usize = 8;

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

/// What [`ascend`] ends with.
pub(crate) struct Ascended {
    /// Those that validated best.
    pub parameters: Vec<f32>,
    /// The optimiser's last state.
    pub adam: Adam,
}

/// Runs Adam from `parameters`.
pub(crate) fn ascend<O: Stochastic>(
    objective: &O,
    mut parameters: Vec<f32>,
    schedule: Schedule,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Fitted<Ascended>, Interrupted> {
    let steps = schedule.steps();
    let mut batch = Batch::new(objective, schedule.blocks(), parameters.len());
    let mut adam = Adam::new(parameters.len());
    let mut meter = Meter::new(progress);
    let mut best = parameters.clone();
    let mut record = f64::NEG_INFINITY;
    let mut trace = Vec::new();
    let mut recent_scores = Vec::new();
    for step in 0..steps {
        recent_scores.push(batch.evaluate(&parameters, seed, step));
        let rate = schedule.rate_at(step);
        for parameter in &mut parameters {
            *parameter *= 1.0 - rate * O::WEIGHT_DECAY;
        }
        clipped_step(
            &mut adam,
            &mut parameters,
            &batch.gradient,
            batch.patches(),
            rate,
        );

        let is_checkpoint = (step + 1) * CHECKPOINTS / steps > step * CHECKPOINTS / steps;
        if is_checkpoint {
            let score = objective.validate(&parameters);
            if score > record {
                best.clone_from(&parameters);
                record = score;
            }
            trace.push(Step {
                patches: (step + 1) * batch.patches(),
                training: recent_scores.iter().sum::<f64>() / recent_scores.len() as f64,
                validation: Some(score),
            });
            recent_scores.clear();
        }
        meter.reach((step + 1) as f64 / steps as f64)?;
    }
    let model = Ascended {
        parameters: best,
        adam,
    };
    Ok(Fitted { model, trace })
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
    let norm = norm(gradient);
    if norm.is_finite() {
        adam.step(parameters, gradient, norm.max(count as f32).recip(), rate);
    }
}

fn norm(vector: &[f32]) -> f32 {
    // Separate sums let the compiler vectorise.
    let (groups, rest) = vector.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for group in groups {
        for (sum, value) in sums.iter_mut().zip(group) {
            *sum += value * value;
        }
    }
    let rest = rest.iter().map(|value| value * value);
    sums.into_iter().chain(rest).sum::<f32>().sqrt()
}
