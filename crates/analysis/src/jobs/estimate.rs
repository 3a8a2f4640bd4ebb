//! The main job: images in, a lower bound on their redundancy out.

use std::collections::{BTreeMap, HashSet};

use mirate_core::{Bits, Progress};
use mirate_data::{Image, Split};
use mirate_estimators::{Mean, Total};
use mirate_formats::Source;

use super::measurement::{Measurement, measure};
use crate::evaluate::Statistic;
use crate::train::{Channel, Study, load};
use crate::{
    DataSummary, Error, Estimate, FORMAT, Gallery, ImageFigures, ModelFigures, ModelKind, Options,
    Warning,
};

/// Rarer recurrence, and smaller figures, are not worth a note.
const NOTABLE_RECURRENCE: f64 = 1e-6;
const NOTABLE_BITS: f64 = 0.1;

/// Fits a ladder of models to each half of the images, and scores the other half.
pub fn estimate(
    sources: &[Source],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Estimate, Error> {
    let study = Study::new(vec![load(sources, options, progress)?], options, progress)?;
    measure(&study, progress)?[0].estimate(progress)
}

impl Measurement<'_> {
    pub fn estimate(&self, progress: &dyn Progress) -> Result<Estimate, Error> {
        let dataset = self.set.images.first();
        let no_interval = || Error::NoInterval(dataset.images[0].id.clone());
        let models = self.model_figures().ok_or_else(no_interval)?;
        let headline = &models[&self.model];
        let within = self.mean(Statistic::within_image(self.model));
        // No redundancy is negative, so 0 is always a bound too.
        let redundancy = headline.redundancy.at_least_zero();
        let gaussian = models[&ModelKind::Gaussian].redundancy;
        let second_order = Bits(gaussian.0.min(redundancy.0)).at_least_zero();
        // Where the Gaussian finds nothing, all that is found is of higher order.
        let baseline = if gaussian.0 > 0.0 {
            ModelKind::Gaussian
        } else {
            ModelKind::Marginal
        };
        let higher_order = self.mean(Statistic::margin(self.model, baseline));
        let within_higher_order = self.mean(Statistic::within_image_higher_order(self.model));
        let across = self.mean(Statistic::across_channels(self.model));
        let pixel_entropy = self
            .evaluation
            .total(Statistic::PIXEL_ENTROPY)
            .and_then(Total::mean);

        let entropy_rate = self.mean(Statistic::entropy_rate(self.best_coder(redundancy)));
        let value = |mean: Mean| mean.value.at_least_zero();
        let interval = |mean: Mean| mean.interval().map(Bits::at_least_zero);
        let scored = self
            .evaluation
            .total(Statistic::redundancy(self.model))
            .unwrap_or_default();
        let mut estimate = Estimate {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            images: dataset.collection.images,
            model: self.model,
            redundancy,
            interval: headline.interval.map(Bits::at_least_zero),
            second_order,
            higher_order: redundancy - second_order,
            second_order_interval: Some(
                models[&ModelKind::Gaussian]
                    .interval
                    .map(Bits::at_least_zero),
            ),
            higher_order_interval: higher_order.map(interval),
            within_image_redundancy: within.map(value),
            within_image_interval: within.map(interval),
            within_image_higher_order: within_higher_order.map(value),
            within_image_higher_order_interval: within_higher_order.map(interval),
            pixel_entropy,
            entropy_rate: entropy_rate.map(value),
            entropy_rate_interval: entropy_rate.map(interval),
            marginal_entropy: Bits::from_nats(self.set.channels().map(marginal_entropy).sum()),
            bits_per_pixel: headline.bits_per_pixel,
            bits_per_sample: headline
                .bits_per_pixel
                .map(|bits| Bits(bits.0 / self.ladders.len() as f64)),
            across_channels: across.map(value),
            across_channels_interval: across.map(interval),
            noise: Vec::new(),
            noise_entropy: None,
            information: None,
            information_interval: None,
            redundancy_ceiling: None,
            channels: self.channel_figures(),
            per_image: self.image_figures(),
            pixels_scored: scored.pixels.round() as u64,
            data: self.data_summary(),
            warnings: self.warnings(),
            settings: Options {
                gallery: false,
                ..self.study.options.clone()
            },
            gallery: None,
            models,
        };
        self.add_information(&mut estimate);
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
        let mut previous = None;
        for rung in &self.ladders.last()?.rungs {
            let neighbours = rung.models[0].stencil.neighbours().len();
            figures.insert(rung.kind, self.figures_of(rung.kind, neighbours, previous)?);
            previous = Some(rung.kind);
        }
        if self.model == ModelKind::Marginal {
            figures.insert(self.model, self.figures_of(self.model, 0, None)?);
        }
        Some(figures)
    }

    fn figures_of(
        &self,
        kind: ModelKind,
        neighbours: usize,
        previous: Option<ModelKind>,
    ) -> Option<ModelFigures> {
        let pooled = self.mean(Statistic::redundancy(kind))?;
        let value = |statistic| self.evaluation.total(statistic).and_then(Total::mean);
        let margin = previous.and_then(|previous| self.mean(Statistic::margin(kind, previous)));
        Some(ModelFigures {
            margin_over: previous,
            margin: margin.map(|margin| margin.value),
            margin_interval: margin.map(Mean::interval),
            redundancy: pooled.value,
            interval: pooled.interval(),
            within_image_redundancy: value(Statistic::within_image(kind)),
            bits_per_pixel: value(Statistic::code_length(kind)),
            neighbours,
        })
    }

    fn image_figures(&self) -> Vec<ImageFigures> {
        let totals = |statistic| self.evaluation.totals_of_volumes(statistic);
        let pooled = totals(Statistic::redundancy(self.model));
        let within = totals(Statistic::within_image(self.model));
        let lengths = totals(Statistic::code_length(self.model));
        let figures = |slices: &[Image]| {
            let total = |totals: &BTreeMap<usize, Total>| {
                totals.get(&slices[0].volume()).copied().unwrap_or_default()
            };
            ImageFigures {
                name: slices[0].id.up_to(&slices[slices.len() - 1].id),
                pixels_scored: total(&pooled).pixels.round() as u64,
                redundancy: total(&pooled).mean(),
                within_image_redundancy: total(&within).mean(),
                bits_per_pixel: total(&lengths).mean(),
            }
        };
        self.set.images.first().volumes().map(figures).collect()
    }

    fn data_summary(&self) -> DataSummary {
        let dataset = self.set.images.first();
        let collection = &dataset.collection;
        let channels = &self.set.images.channels;
        let strips = self.evaluation.channels[0].selection.strips();
        let planes = collection.fingerprints.len();
        let groups: HashSet<usize> = strips.iter().map(|strip| strip.region.group).collect();
        DataSummary {
            pixels: collection.pixels,
            slices: (planes > collection.images).then_some(planes),
            transform: dataset.transform.kind,
            cells: dataset.transform.layout,
            radius: self.study.plan.radius,
            split: self.set.folds.split,
            scenes: Some(self.set.folds.scenes()),
            groups: groups.len(),
            converted_to_luma: collection.converted,
            shared_levels: collection.shared.values.len(),
            merged_levels: channels
                .iter()
                .any(|dataset| !dataset.collection.shared.is_exact),
            own_tables: channels
                .iter()
                .flat_map(|dataset| &dataset.images)
                .filter(|image| image.has_own_table)
                .count(),
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        let folds = &self.set.folds;
        let mut warnings = Warning::of_reading(&self.set.images, &self.study.options.read);
        if folds.split == Split::Blocks {
            warnings.push(Warning::SplitIntoTiles {
                scenes: folds.scenes(),
            });
        }
        warnings.extend(folds.is_split_in_time.then_some(Warning::SplitInTime));
        if folds.overlapping {
            warnings.push(Warning::Overlapping);
        } else if folds.recurrence > NOTABLE_RECURRENCE {
            warnings.push(Warning::Recurring(folds.recurrence.recip().round() as usize));
        } else if folds.linked > 0 {
            warnings.push(Warning::Linked(folds.linked));
        }
        warnings.extend(folds.is_series.then_some(Warning::Series));
        if !self.set.knows_each_image() {
            warnings.push(Warning::NoWithinImageFigure);
        }
        if self
            .evaluation
            .channels
            .iter()
            .any(|channel| channel.is_capped)
        {
            warnings.push(Warning::Capped);
        }
        warnings.extend(self.study.plan.warnings.iter().cloned());
        warnings
    }
}

/// The differential entropy of a sample before it is standardised, in nats.
fn marginal_entropy(channel: Channel) -> f64 {
    channel.marginal.entropy() + channel.dataset.transform.scale.ln()
}
