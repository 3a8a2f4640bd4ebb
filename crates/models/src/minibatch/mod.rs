//! Stochastic ascent, for the models that are too large for a pass over all samples at each step.

mod batch;
mod schedule;
mod training;

use mirate_core::{Interrupted, Progress, Seed};
use mirate_numerics::optimize::Optimiser;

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

/// Steps from `parameters`, and returns those that validate best.
pub(crate) fn ascend<O: Stochastic>(
    objective: &O,
    optimiser: &mut impl Optimiser,
    mut parameters: Vec<f32>,
    schedule: Schedule,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Fitted<Vec<f32>>, Interrupted> {
    let steps = schedule.steps();
    let mut batch = Batch::new(objective, schedule.blocks(), parameters.len());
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
        optimiser.clipped_step(&mut parameters, &batch.gradient, batch.patches(), rate);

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
    Ok(Fitted { model: best, trace })
}
