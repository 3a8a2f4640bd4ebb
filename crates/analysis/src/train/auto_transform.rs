//! Choosing the transform on validation data.
//!
//! No pointwise curve changes the redundancy, but the models all start from a linear prediction,
//! and the wrong curve can hide a bit or more from them.

use mirate_core::{Interrupted, Silent};
use mirate_data::TransformKind;

use crate::evaluate::marginal::Marginal;
use crate::train::study::Study;
use crate::{Effort, Error, ModelKind};

/// The nats by which a transform must win. A tie goes to the stored values, whose result does not
/// depend on an offset, and then to the log, which is the paper's.
const LOG_MARGIN: f64 = 0.005;
const RANK_MARGIN: f64 = 0.015;

impl Study<'_> {
    /// The Gaussian decides between the stored values and their log, since its choice is stable.
    /// Ranks flatter it on photographs, so they must also win for the GSM.
    pub(crate) fn choose_transform(&mut self) -> Result<(), Error> {
        let mut score = |transform, model| self.score_under(transform, model);
        let (plain, log) = (
            score(TransformKind::None, ModelKind::Gaussian)?,
            score(TransformKind::Log, ModelKind::Gaussian)?,
        );
        let (simple, record) = if log > plain + LOG_MARGIN {
            (TransformKind::Log, log)
        } else {
            (TransformKind::None, plain)
        };
        let ranks_win = score(TransformKind::Rank, ModelKind::Gaussian)? > record + RANK_MARGIN
            && score(TransformKind::Rank, ModelKind::Gsm)?
                > score(simple, ModelKind::Gsm)? + RANK_MARGIN;
        self.set_transform(if ranks_win {
            TransformKind::Rank
        } else {
            simple
        })
    }

    /// A model's mean validation score over the sets, in nats.
    fn score_under(
        &mut self,
        transform: TransformKind,
        model: ModelKind,
    ) -> Result<f64, Interrupted> {
        // An image's own levels can lie below the range of the collection's logarithm.
        if self.set_transform(transform).is_err() {
            return Ok(f64::MIN);
        }
        let (models, mut sum) = ([(model, self.plan.models[0].1.clone())], 0.0);
        for set in &self.sets {
            let validation =
                self.fit_models(&models, Effort::Quick, set, &set.folds.folds, &Silent)?[0]
                    .validation;
            sum += validation.nats / validation.pixels.max(1.0);
        }
        Ok(sum / self.sets.len() as f64)
    }

    fn set_transform(&mut self, kind: TransformKind) -> Result<(), Error> {
        for set in self
            .sets
            .iter_mut()
            .filter(|set| set.transform.kind != kind)
        {
            let transform = set.collection.transform(kind);
            set.images = set.collection.images(&transform)?;
            set.marginal = Marginal::new(set.collection, &set.images, set.counts.clone());
            set.transform = transform;
        }
        Ok(())
    }
}
