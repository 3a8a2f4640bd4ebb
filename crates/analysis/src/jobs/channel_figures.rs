//! What each channel holds alone, and what lies across channels.

use mirate_core::{Interrupted, PlaneOffset, Progress};
use mirate_estimators::Total;

use super::measurement::Measurement;
use crate::evaluate::{Evaluation, Statistic};
use crate::settings::budget::Budget;
use crate::train::Ladder;
use crate::{ChannelFigures, ModelKind};

impl Measurement<'_> {
    /// Fits the headline kind of model to each channel without the channels before it, and scores the
    /// same pixels with that.
    pub fn score_channels_apart(&mut self, progress: &dyn Progress) -> Result<(), Interrupted> {
        let kind = self.model;
        let channels = self.set.channels().zip(&self.ladders);
        for ((channel, joint), evaluation) in channels.zip(&mut self.evaluation.channels) {
            let is_same_channel = |plane: &PlaneOffset| plane.channels == 0;
            let slices: Vec<PlaneOffset> = channel
                .dataset
                .earlier
                .iter()
                .copied()
                .filter(is_same_channel)
                .collect();
            if self.model == ModelKind::Marginal {
                evaluation.withdraw_apart();
                continue;
            }
            if slices == channel.dataset.earlier {
                if !joint.rung(kind).finds_redundancy() {
                    evaluation.withdraw_apart();
                }
                evaluation.take_as_apart(kind);
                continue;
            }
            let mut models = self.study.plan.reading(&slices);
            models.retain(|planned| planned.kind == kind);
            let ladder = Ladder::fit(
                self.study,
                channel,
                &models,
                Budget {
                    is_apart: true,
                    ..self.study.budget
                },
                &channel.folds.folds,
                progress,
            )?;
            let rung = ladder.rung(kind);
            if !rung.finds_redundancy() {
                evaluation.withdraw_apart();
                continue;
            }
            progress.begin(
                "scoring a channel alone",
                evaluation.selection.area() as f64,
            );
            evaluation.score_apart(
                |region| rung.held_out_from(region, channel.folds),
                rung.optimism,
                progress,
            )?;
        }
        Ok(())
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
