//! Fitting and scoring the sets of a study, and choosing the model behind their headline figures.

use mirate_core::Progress;
use mirate_data::Selection;
use mirate_estimators::Mean;

use crate::evaluate::{Evaluation, Statistic, cross_validate};
use crate::train::{Ladder, Set, Study, best_model};
use crate::{Error, ModelKind};

/// The held-out pixels overrule validation only where it is wrong by more bits than this, and by
/// this many standard errors. A choice that is so clear gains nothing from chance.
const OVERRULING_BITS: f64 = 0.05;
const CLEAR_ERRORS: f64 = 2.0;

/// The held-out scores of one set of a study.
pub(super) struct Measurement<'a> {
    pub study: &'a Study<'a>,
    pub set: &'a Set,
    pub ladder: Ladder,
    pub evaluation: Evaluation<'a>,
    /// The model behind the headline figures. It is the same for all sets.
    pub model: ModelKind,
}

/// Fits and scores each set of a study.
pub(super) fn measure<'a>(
    study: &'a Study,
    progress: &dyn Progress,
) -> Result<Vec<Measurement<'a>>, Error> {
    let fit = |set: &Set| Ladder::fit(study, set, &set.folds.folds, progress);
    let ladders: Vec<Ladder> = study.sets.iter().map(fit).collect::<Result<_, _>>()?;
    let model = best_model(&ladders);
    let mut measurements = Vec::new();
    for (set, ladder) in study.sets.iter().zip(ladders) {
        let all = Selection::new(
            &set.dataset.images,
            set.folds.regions(),
            study.plan.extent(),
        );
        let evaluation = cross_validate(study, set, &ladder, all, &set.marginal, progress)?;
        measurements.push(Measurement {
            study,
            set,
            ladder,
            evaluation,
            model,
        });
    }
    if let Some(better) = clearly_better(model, &measurements) {
        for measurement in &mut measurements {
            measurement.model = better;
        }
    }
    Ok(measurements)
}

impl Measurement<'_> {
    /// A statistic, with the errors of sampling the images and of fitting the models.
    pub fn mean(&self, statistic: Statistic) -> Option<Mean> {
        let sampling = self.evaluation.mean(statistic)?;
        Some(sampling.minus(self.ladder.fitting_noise(statistic)))
    }
}

/// The model that beats `chosen` by the most on held-out pixels, if one does so clearly.
///
/// Validation can be wrong where the images are few: on rows of the training images it favours a
/// model that has learnt them by heart, and one whole image may be unlike the rest.
fn clearly_better(chosen: ModelKind, measurements: &[Measurement]) -> Option<ModelKind> {
    let fitted = measurements[0].ladder.rungs.iter().map(|rung| rung.kind);
    let rivals = fitted.chain([ModelKind::Marginal]);
    let margins =
        rivals.filter_map(|rival| Some((rival, clear_margin(rival, chosen, measurements)?)));
    let (best, _) = margins.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some(best)
}

fn clear_margin(rival: ModelKind, chosen: ModelKind, measurements: &[Measurement]) -> Option<f64> {
    let of_set = |set: &Measurement| set.evaluation.mean(Statistic::margin(rival, chosen));
    let margins: Vec<Mean> = measurements.iter().map(of_set).collect::<Option<_>>()?;
    let mean = margins.iter().map(|margin| margin.value.0).sum::<f64>() / margins.len() as f64;
    let is_clear = margins
        .iter()
        .any(|margin| margin.value.0 > CLEAR_ERRORS * margin.error.0);
    (is_clear && mean > OVERRULING_BITS).then_some(mean)
}
