//! Scoring each fold with the models of the other.

use mirate_core::{Interrupted, Progress};
use mirate_data::{Folds, Selection};

use super::{Evaluation, Marginal};
use crate::train::{Ladder, Study};

/// An image's share of the scored pixels is none, or at least this many: enough to fill several
/// blocks, and for a model to start adapting.
const LEAST_PIXELS: usize = 4096;

/// Evaluates every model of a ladder on the same held-out sample of `all`, whose regions have the
/// groups of `folds`.
pub(crate) fn cross_validate<'a>(
    study: &Study,
    folds: &Folds,
    ladder: &Ladder,
    all: Selection<'a>,
    marginal: &Marginal,
    progress: &dyn Progress,
) -> Result<Evaluation<'a>, Interrupted> {
    let seed = study.options.root_seed().child("strips");
    let selection = all.sample(study.budget.scored_pixels(), LEAST_PIXELS, seed);
    progress.begin("scoring", (ladder.rungs.len() * selection.area()) as f64);
    let mut evaluation = Evaluation::new(selection, marginal);
    for rung in &ladder.rungs {
        evaluation.score(
            rung.kind,
            |region| rung.held_out_from(region, folds),
            progress,
        )?;
        evaluation.charge(rung.kind, rung.optimism);
        // A channel of noise must not cost the others what the model wastes on it.
        if study.budget.channels > 1 && !rung.finds_redundancy() {
            evaluation.withdraw(rung.kind);
        }
    }
    evaluation.score_own_gaussians(&ladder.rungs[0].models[0].stencil);
    Ok(evaluation)
}
