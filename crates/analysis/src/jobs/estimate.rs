//! The main job: images in, a lower bound on their redundancy out.

use std::collections::{BTreeMap, HashSet};

use mirate_core::{Bits, Progress};
use mirate_data::Split;
use mirate_estimators::{Mean, Total};
use mirate_formats::Source;

use crate::evaluate::{Evaluation, Statistic, cross_validate};
use crate::train::{Ladder, Set, Study, best_model, load};
use crate::{
    DataSummary, Error, Estimate, FORMAT, Gallery, ImageFigures, ModelFigures, ModelKind, Options,
    Warning,
};

/// Rarer recurrence, and smaller figures, are not worth a note.
const NOTABLE_RECURRENCE: f64 = 1e-6;
const NOTABLE_BITS: f64 = 0.1;

/// The held-out pixels overrule validation only where it is wrong by more bits than this, and beyond
/// doubt. A choice that is so clear gains nothing from chance.
const OVERRULING_BITS: f64 = 0.05;
const CLEAR_ERRORS: f64 = 2.0;

/// Fits a ladder of models to each half of the images, and scores the other half.
pub fn estimate(
    sources: &[Source],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Estimate, Error> {
    let study = Study::new(vec![load(sources, options, progress)?], options, progress)?;
    measure(&study, progress)?[0].estimate(progress)
}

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
        let evaluation = cross_validate(study, set, &ladder, progress)?;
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

/// The model that beats `chosen` by the most on held-out pixels, if one does so clearly.
///
/// Validation can be wrong where the images are few: on rows of the training images it favours a
/// model that has learnt them by heart, and one whole image may be unlike the rest.
fn clearly_better(chosen: ModelKind, measurements: &[Measurement]) -> Option<ModelKind> {
    let clear_margin = |kind| {
        let margins = measurements
            .iter()
            .map(|set| set.evaluation.mean(Statistic::margin(kind, chosen)));
        let margins: Vec<Mean> = margins.collect::<Option<_>>()?;
        let mean = margins.iter().map(|margin| margin.value.0).sum::<f64>() / margins.len() as f64;
        let is_clear = margins
            .iter()
            .any(|margin| margin.value.0 > CLEAR_ERRORS * margin.error.0);
        (is_clear && mean > OVERRULING_BITS).then_some((kind, mean))
    };
    let fitted = measurements[0].ladder.rungs.iter().map(|rung| rung.kind);
    let rivals = fitted.chain([ModelKind::Marginal]).filter_map(clear_margin);
    rivals
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .map(|(kind, _)| kind)
}

impl Measurement<'_> {
    pub fn estimate(&self, progress: &dyn Progress) -> Result<Estimate, Error> {
        let dataset = &self.set.dataset;
        let no_interval = || Error::NoInterval(dataset.images[0].id.clone());
        let models = self.model_figures().ok_or_else(no_interval)?;
        let headline = &models[&self.model];
        let within = self.evaluation.mean(Statistic::within_image(self.model));
        // No redundancy is negative, so 0 is always a bound too.
        let redundancy = headline.redundancy.at_least_zero();
        let gaussian = models[&ModelKind::Gaussian].redundancy;
        let second_order = Bits(gaussian.0.min(redundancy.0)).at_least_zero();
        let scored = self
            .evaluation
            .total(Statistic::redundancy(self.model))
            .unwrap_or_default();
        let mut estimate = Estimate {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            images: dataset.collection.fingerprints.len(),
            model: self.model,
            redundancy,
            interval: headline.interval.map(Bits::at_least_zero),
            second_order,
            higher_order: redundancy - second_order,
            within_image_redundancy: within.map(|mean| mean.value.at_least_zero()),
            within_image_interval: within.map(|mean| mean.interval().map(Bits::at_least_zero)),
            marginal_entropy: Bits::from_nats(
                self.set.marginal.entropy() + dataset.transform.scale.ln(),
            ),
            bits_per_pixel: headline.bits_per_pixel,
            per_image: (0..dataset.images.len())
                .map(|image| self.image_figures(image))
                .collect(),
            pixels_scored: scored.pixels as u64,
            data: self.data_summary(),
            warnings: self.warnings(),
            settings: Options {
                gallery: false,
                ..self.study.options.clone()
            },
            gallery: None,
            models,
        };
        if let Some(within) = estimate.within_image_redundancy
            && (redundancy - within).0 > within.0.max(NOTABLE_BITS)
        {
            estimate.warnings.push(Warning::MostlyBetweenImages);
        }
        if self.study.options.gallery {
            estimate.gallery = Some(Gallery::new(self, &estimate, progress)?);
        }
        Ok(estimate)
    }

    fn model_figures(&self) -> Option<BTreeMap<ModelKind, ModelFigures>> {
        let mut figures = BTreeMap::new();
        for planned in &self.study.plan.models {
            let neighbours = planned.stencil.neighbours().len();
            figures.insert(planned.kind, self.figures_of(planned.kind, neighbours)?);
        }
        if self.model == ModelKind::Marginal {
            figures.insert(self.model, self.figures_of(self.model, 0)?);
        }
        Some(figures)
    }

    fn figures_of(&self, kind: ModelKind, neighbours: usize) -> Option<ModelFigures> {
        let pooled = self.evaluation.mean(Statistic::redundancy(kind))?;
        let value = |statistic| self.evaluation.total(statistic).and_then(Total::mean);
        Some(ModelFigures {
            redundancy: pooled.value,
            interval: pooled.interval(),
            within_image_redundancy: value(Statistic::within_image(kind)),
            bits_per_pixel: value(Statistic::code_length(kind)),
            neighbours,
        })
    }

    fn image_figures(&self, image: usize) -> ImageFigures {
        let total = |statistic| {
            self.evaluation
                .total_of_image(image, statistic)
                .unwrap_or_default()
        };
        let pooled = total(Statistic::redundancy(self.model));
        ImageFigures {
            name: self.set.dataset.images[image].id.to_string(),
            pixels_scored: pooled.pixels as u64,
            redundancy: pooled.mean(),
            within_image_redundancy: total(Statistic::within_image(self.model)).mean(),
            bits_per_pixel: total(Statistic::code_length(self.model)).mean(),
        }
    }

    fn data_summary(&self) -> DataSummary {
        let dataset = &self.set.dataset;
        let collection = &dataset.collection;
        let strips = self.evaluation.selection.strips();
        let groups: HashSet<usize> = strips.iter().map(|strip| strip.region.group).collect();
        DataSummary {
            pixels: collection.pixels,
            transform: dataset.transform.kind,
            cells: dataset.transform.layout,
            radius: self.study.plan.radius,
            split: self.set.folds.split,
            groups: groups.len(),
            converted_to_luma: collection.converted,
            shared_levels: collection.shared.values.len(),
            merged_levels: !collection.shared.is_exact,
            own_tables: dataset
                .images
                .iter()
                .filter(|image| image.has_own_table)
                .count(),
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        let folds = &self.set.folds;
        let mut warnings = Warning::of_reading(&self.set.dataset);
        if folds.split == Split::Blocks {
            warnings.push(Warning::SplitIntoTiles);
        }
        if folds.overlapping {
            warnings.push(Warning::Overlapping);
        } else if folds.recurrence > NOTABLE_RECURRENCE {
            warnings.push(Warning::Recurring(folds.recurrence.recip().round() as usize));
        } else if folds.linked > 0 {
            warnings.push(Warning::Linked(folds.linked));
        }
        if !self.set.marginal.knows_each_image() {
            warnings.push(Warning::NoWithinImageFigure);
        }
        if self.evaluation.is_capped {
            warnings.push(Warning::Capped);
        }
        warnings.extend(self.study.plan.warnings.iter().cloned());
        warnings
    }
}
