//! Fitting and scoring the sets of a study, and choosing the model behind their headline figures.

use mirate_core::{Bits, Progress};
use mirate_estimators::Mean;

use crate::evaluate::{JointEvaluation, Statistic, cross_validate};
use crate::train::{Ladder, Set, Study, best_model, in_waves};
use crate::{Error, ModelKind};

/// The held-out pixels overrule validation only where it is wrong by more bits than this, and by
/// this many standard errors. A choice that is so clear gains nothing from chance.
const OVERRULING_BITS: f64 = 0.05;
const CLEAR_ERRORS: f64 = 2.0;

/// The held-out scores of one set of a study.
pub(super) struct Measurement<'a> {
    pub study: &'a Study<'a>,
    pub set: &'a Set,
    /// For each channel.
    pub ladders: Vec<Ladder>,
    pub evaluation: JointEvaluation<'a>,
    /// The model behind the headline figures. It is the same for all sets.
    pub model: ModelKind,
}

/// Fits and scores each set of a study.
pub(super) fn measure<'a>(
    study: &'a Study,
    progress: &dyn Progress,
) -> Result<Vec<Measurement<'a>>, Error> {
    let effort = study.options.effort;
    let channels = || study.sets.iter().flat_map(Set::channels);
    let ladders = in_waves(channels(), effort, progress, |channel, progress| {
        channel.fit(study, &channel.folds.folds, progress)
    })?;
    let model = best_model(&ladders);
    let fitted = channels().zip(&ladders);
    let evaluations = in_waves(fitted, effort, progress, |(channel, ladder), progress| {
        let all = channel.select_all(study.plan.extent());
        cross_validate(
            study,
            channel.folds,
            ladder,
            all,
            channel.marginal,
            progress,
        )
    })?;

    let mut scored = ladders.into_iter().zip(evaluations);
    let mut measurements = Vec::new();
    for set in &study.sets {
        let (ladders, mut channels): (_, Vec<_>) =
            scored.by_ref().take(study.budget.channels).unzip();
        for (evaluation, noise) in channels.iter_mut().zip(&*set.noise) {
            evaluation.count_noise(noise);
        }
        measurements.push(Measurement {
            study,
            set,
            ladders,
            evaluation: JointEvaluation { channels },
            model,
        });
    }
    if let Some(better) = clearly_better(model, &measurements) {
        for measurement in &mut measurements {
            measurement.model = better;
        }
    }
    measurements.iter().try_for_each(Measurement::check_noise)?;
    if study.budget.channels > 1 {
        for measurement in &mut measurements {
            measurement.score_channels_apart(progress)?;
        }
    }
    Ok(measurements)
}

impl Measurement<'_> {
    /// The headline model, or the histogram if that model finds no `redundancy`.
    pub fn best_coder(&self, redundancy: Bits) -> ModelKind {
        if redundancy.0 > 0.0 {
            self.model
        } else {
            ModelKind::Marginal
        }
    }

    /// A statistic, with the errors of sampling the images and of fitting the models.
    pub fn mean(&self, statistic: Statistic) -> Option<Mean> {
        let sampling = self.evaluation.mean(statistic)?;
        Some(sampling.minus(self.fitting_noise(statistic)))
    }

    /// The noise that fitting adds to a statistic, as a mean of 0 with its error.
    ///
    /// The folds' models are two draws from it. If they differ by d, each has a variance of d²/2, and
    /// a figure that takes half its pixels from each has d²/4.
    pub fn fitting_noise(&self, statistic: Statistic) -> Mean {
        Mean::noise(self.disagreement(statistic).0.powi(2) / 4.0, 1.0)
    }

    /// By how much a statistic is higher with the first fold's models than with the second's.
    pub fn disagreement(&self, statistic: Statistic) -> Bits {
        Bits(
            self.ladders
                .iter()
                .map(|ladder| ladder.disagreement(statistic).0)
                .sum(),
        )
    }
}

/// The model that beats `chosen` by the most on held-out pixels, if one does so clearly.
///
/// Validation can be wrong where the images are few: on rows of the training images it favours a
/// model that has learnt them by heart, and one whole image may be unlike the rest.
fn clearly_better(chosen: ModelKind, measurements: &[Measurement]) -> Option<ModelKind> {
    let fitted = measurements[0].ladders[0]
        .rungs
        .iter()
        .map(|rung| rung.kind);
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
