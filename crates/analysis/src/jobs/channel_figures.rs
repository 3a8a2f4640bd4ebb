//! What each channel holds alone, and what lies across channels.

use itertools::izip;
use mirate_core::{Interrupted, Progress};
use mirate_data::Region;
use mirate_estimators::Total;

use super::measurement::Measurement;
use crate::evaluate::{Evaluation, Statistic};
use crate::settings::budget::Budget;
use crate::train::{Channel, Ladder, Study, in_waves};
use crate::{ChannelFigures, ModelKind};

impl Measurement<'_> {
    /// Fits the headline kind of model to each channel without the channels before it, and scores the
    /// same pixels with that.
    pub fn score_channels_apart(&mut self, progress: &dyn Progress) -> Result<(), Interrupted> {
        let Self { study, model, .. } = *self;
        let channels = izip!(
            self.set.channels(),
            &self.ladders,
            &mut self.evaluation.channels
        );
        let score = |(channel, joint, evaluation), progress: &dyn Progress| {
            score_apart(study, channel, model, joint, evaluation, progress)
        };
        in_waves(channels, study.options.effort, progress, score).map(drop)
    }

    /// In the order in which they are modelled. There are none for grey images.
    pub fn channel_figures(&self) -> Vec<ChannelFigures> {
        let channels = self.set.channels().zip(&self.evaluation.channels);
        let figures = channels.filter_map(|(channel, evaluation)| {
            self.figures_of_channel(channel.dataset.collection.channel?, evaluation)
        });
        figures.filter(|_| self.ladders.len() > 1).collect()
    }

    fn figures_of_channel(
        &self,
        channel: usize,
        evaluation: &Evaluation,
    ) -> Option<ChannelFigures> {
        let value = |statistic| evaluation.total(statistic).and_then(Total::mean);
        let redundancy = evaluation.mean(Statistic::redundancy(self.model))?;
        Some(ChannelFigures {
            channel,
            redundancy: redundancy.value,
            interval: redundancy.interval(),
            own_redundancy: value(Statistic::OWN_CHANNEL)?,
            within_image_redundancy: value(Statistic::within_image(self.model)),
            pixel_entropy: value(Statistic::PIXEL_ENTROPY),
            bits_per_sample: value(Statistic::code_length(self.model)),
        })
    }
}

/// `joint` has the models that read the earlier channels too.
fn score_apart(
    study: &Study,
    channel: Channel,
    kind: ModelKind,
    joint: &Ladder,
    evaluation: &mut Evaluation,
    progress: &dyn Progress,
) -> Result<(), Interrupted> {
    if kind == ModelKind::Marginal {
        evaluation.withdraw_apart();
        return Ok(());
    }
    let mut slices = channel.dataset.earlier.clone();
    slices.retain(|plane| plane.channels == 0);
    if slices == channel.dataset.earlier {
        if !joint.rung(kind).finds_redundancy() {
            evaluation.withdraw_apart();
        }
        evaluation.take_as_apart(kind);
        return Ok(());
    }

    let mut models = study.plan.reading(&slices);
    models.retain(|planned| planned.kind == kind);
    let budget = Budget {
        is_apart: true,
        ..study.budget
    };
    let ladder = Ladder::fit(
        study,
        channel,
        &models,
        budget,
        &channel.folds.folds,
        progress,
    )?;
    let rung = ladder.rung(kind);
    if !rung.finds_redundancy() {
        evaluation.withdraw_apart();
        return Ok(());
    }
    let pixels = evaluation.selection.area();
    progress.begin("scoring a channel alone", pixels as f64);
    let model_of = |region: &Region| rung.held_out_from(region, channel.folds);
    evaluation.score_apart(model_of, rung.optimism, progress)
}
