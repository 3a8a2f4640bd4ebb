//! Choosing the transform on validation data.
//!
//! No pointwise curve changes the redundancy, but the models all start from a linear prediction,
//! and the wrong curve can hide a bit or more from them.

use mirate_core::{Interrupted, Silent};
use mirate_data::TransformKind;

use super::plan::Planned;
use super::{Ladder, Study};
use crate::{Effort, ModelKind};

/// The nats by which a transform must win. A tie goes to the stored values, whose result does not
/// depend on an offset, and then to the log, which is the paper's.
const LOG_MARGIN: f64 = 0.005;
const RANK_MARGIN: f64 = 0.015;

/// The Gaussian decides between the stored values and their log, since its choice is stable.
/// Ranks flatter it on photographs, so they must also win for the GSM.
pub(super) fn choose_transform(study: &Study) -> Result<TransformKind, Interrupted> {
    let score = |transform, model| score_under(study, transform, model);
    let plain = score(TransformKind::None, ModelKind::Gaussian)?;
    let log = score(TransformKind::Log, ModelKind::Gaussian)?;
    let (simple, record) = match log > plain + LOG_MARGIN {
        true => (TransformKind::Log, log),
        false => (TransformKind::None, plain),
    };
    let ranks_win = score(TransformKind::Rank, ModelKind::Gaussian)? > record + RANK_MARGIN
        && score(TransformKind::Rank, ModelKind::Gsm)?
            > score(simple, ModelKind::Gsm)? + RANK_MARGIN;
    Ok(if ranks_win {
        TransformKind::Rank
    } else {
        simple
    })
}

/// A model's mean validation score over the sets, in nats.
fn score_under(
    study: &Study,
    transform: TransformKind,
    kind: ModelKind,
) -> Result<f64, Interrupted> {
    let models = [Planned {
        kind,
        stencil: study.plan.models[0].stencil.clone(),
    }];
    let mut sum = 0.0;
    for set in &study.sets {
        // An image's own levels can lie below the range of the collection's logarithm.
        let Ok(set) = set.under(transform) else {
            return Ok(f64::NEG_INFINITY);
        };
        let ladder = Ladder::fit_models(
            &models,
            Effort::Quick,
            study,
            &set,
            &set.folds.folds,
            &Silent,
        )?;
        sum += ladder.rungs[0].validation;
    }
    Ok(sum / study.sets.len() as f64)
}
