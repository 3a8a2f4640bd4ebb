//! Small fits that say which cells and which transform suit some images.

use std::sync::Arc;

use mirate_core::{Extent, Interrupted, PatchSource, Seed, Silent};
use mirate_data::{
    CellLayout, Dataset, Fold, LevelCounts, Multichannel, Patches, Selection, TransformKind,
};

use super::Fitter;
use crate::evaluate::{Evaluation, Marginal, Statistic};
use crate::{Effort, ModelKind};

/// A probe's model has at most this radius.
const MAX_RADIUS: usize = 3;

/// Its recipe is that for this many different patches at most, which keeps its fit short.
const MAX_TRAINING_PIXELS: usize = 40_000;
const MAX_TUNING_PIXELS: usize = 15_000;

/// The pixels that it is scored on, and the most images that it looks at.
const VALIDATION_PIXELS: usize = 50_000;
const MAX_IMAGES: usize = 4096;

/// One channel of a set, with some rows of every image set aside.
pub(super) struct Probe<'a> {
    images: &'a Multichannel,
    channel: usize,
    counts: Arc<LevelCounts>,
    fold: Fold,
    radius: usize,
    seed: Seed,
}

impl<'a> Probe<'a> {
    /// `counts` are those of the pixels that are complete within `radius`.
    pub fn new(
        images: &'a Multichannel,
        channel: usize,
        counts: Arc<LevelCounts>,
        radius: usize,
        seed: Seed,
    ) -> Self {
        let fold = Fold::of_rows(&images.first().images, MAX_IMAGES, seed);
        Self {
            images,
            channel,
            counts,
            fold,
            radius,
            seed,
        }
    }

    pub fn dataset(&self) -> &'a Dataset {
        &self.images.channels[self.channel]
    }

    /// The redundancy that a small model finds in the rows set aside, in nats a pixel. Every call
    /// draws the same pixels, so that scores differ by little but the choices.
    pub fn score(
        &self,
        kind: ModelKind,
        transform: TransformKind,
        layout: CellLayout,
    ) -> Result<f64, Interrupted> {
        // An image's own levels can lie below the range of the collection's logarithm.
        let Ok(dataset) = self.images.channel_under(self.channel, transform, layout) else {
            return Ok(f64::NEG_INFINITY);
        };
        let extent = Extent::radius(self.radius);
        let training = Selection::new(&dataset.images, self.fold.training.iter().cloned(), extent);
        let validation = Selection::new(
            &dataset.images,
            self.fold.validation.iter().cloned(),
            extent,
        );
        let training_patches = Patches::new(&training, Patches::STREAK);
        let validation_patches = Patches::new(&validation, Patches::STREAK);
        // A model that has a prior needs its own radius for that, and then less training.
        let (radius, most_pixels) = match kind.facts().knows_borders {
            true => (Effort::Quick.radius(kind), MAX_TUNING_PIXELS),
            false => (self.radius.min(MAX_RADIUS), MAX_TRAINING_PIXELS),
        };
        let available = training_patches.available().min(most_pixels);
        if available == 0 || validation_patches.available() == 0 {
            return Ok(f64::NEG_INFINITY);
        }

        let stencil = kind.stencil(radius).with_planes(&dataset.earlier);
        let recipe = Effort::Quick.recipe(kind, &stencil, available);
        let held = Effort::Quick.held_patches(available);
        let mut fitter = Fitter::new(&training_patches, &validation_patches, held, self.seed);
        let model = fitter.conditional(&stencil, &recipe, &Silent)?.model;

        let marginal = Marginal::exact(&dataset, self.counts.clone());
        let sample = validation.sample(VALIDATION_PIXELS, 0, self.seed);
        let mut evaluation = Evaluation::new(sample, &marginal);
        evaluation.score(kind, |_| &model, &Silent)?;
        let pooled = evaluation.rank(Statistic::redundancy(kind));
        if !marginal.knows_each_image() {
            return Ok(pooled);
        }
        // Widths of an image's own can raise the within-image figure and lower the pooled one.
        Ok(pooled.midpoint(evaluation.rank(Statistic::within_image(kind))))
    }
}
