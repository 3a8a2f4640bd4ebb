//! Scoring other images with a stored model: code lengths, redundancy, and maps of each pixel's surprise.

use std::collections::HashSet;

use mirate_core::{Bits, Extent, Progress, Reading};
use mirate_data::{Dataset, Folds, Image, ImageId, Index, LevelCounts, Multichannel, Selection};
use mirate_estimators::{Mean, Total};
use mirate_formats::{Channels, ReadOptions, Source};
use rayon::prelude::*;

use super::image_scoring::Scored;
use crate::evaluate::{Evaluation, JointEvaluation, Marginal, Statistic};
use crate::train::fitting_radius;
use crate::{Effort, Error, FORMAT, ImageScore, Model, Raster, ScoreOptions, Scores, Warning};

/// Images whose mean is more deviations than this from the model's, or whose deviation is the
/// square of this many times smaller or larger, are probably in other units.
const FOREIGN: f64 = 8.0;

/// Takes the number and identity of an image or slice, and the code length of each of its pixels in bits.
pub type MapSink<'a> = &'a (dyn Fn(usize, &ImageId, Raster) -> Result<(), Error> + Sync);

impl Model {
    /// Scores every pixel of the images. They get their own tables of grey levels, at their own
    /// cost, so values that the model has never seen are no obstacle.
    pub fn score(
        &self,
        sources: &[Source],
        options: &ScoreOptions,
        maps: Option<MapSink>,
        progress: &dyn Progress,
    ) -> Result<Scores, Error> {
        let model = if options.adapt { self } else { &self.frozen() };
        let read = self.read_options(&options.read);
        let grouping = options.groups.of_set(0, 1)?;
        let seed = self.settings.root_seed();
        let transforms = Vec::from_iter(
            self.channels
                .iter()
                .map(|channel| channel.transform.clone()),
        );
        let earlier = Vec::from_iter(
            self.channels
                .iter()
                .map(|channel| channel.predictor.stencil.planes()),
        );
        let index = self.index(sources, &read, progress)?;
        let area = index.area();
        let loaded = Multichannel::load(
            index,
            Dataset::DEFAULT_BUDGET,
            self.extent(),
            seed,
            progress,
        )?;
        let mut images = loaded.seen_by(&transforms, &earlier)?;
        let extent = self.extent_in(&images);
        if let Some(grouping) = grouping {
            images.label(&grouping)?;
        }

        // Images that are not whole in memory are read once more, a few at a time.
        let whole_images = images
            .first()
            .is_banded
            .then(|| self.index(sources, &read, progress))
            .transpose()?;
        progress.begin("scoring", area as f64);
        let score = |channels: &[Image]| Scored::new(model, channels, extent, maps, progress);
        let score_loaded = |place: usize| {
            let channels = images
                .channels
                .iter()
                .map(|dataset| dataset.images[place].clone());
            score(&Vec::from_iter(channels))
        };
        let scored: Vec<Scored> = match whole_images {
            Some(index) => index.stream(&transforms, &earlier, seed, score)?,
            None => (0..images.first().images.len())
                .into_par_iter()
                .map(score_loaded)
                .collect::<Result<_, _>>()?,
        };
        let evaluation = model.evaluate(&images, extent, &scored, progress)?;
        self.scores(&images, &scored, &evaluation)
    }

    /// The options, with the model's channels, volumes and no-data values where they name none.
    pub fn read_options(&self, read: &ReadOptions) -> ReadOptions {
        let fitted_with = &self.settings.read;
        let numbers: Option<Vec<usize>> =
            self.channels.iter().map(|channel| channel.number).collect();
        let channels = numbers
            .map(Channels::Listed)
            .or(fitted_with.channel.clone());
        ReadOptions {
            channel: read.channel.clone().or(channels),
            volume: read.volume || fitted_with.volume,
            nodata: read.nodata.or(&fitted_with.nodata),
            ..read.clone()
        }
    }

    fn index<'a>(
        &self,
        sources: &'a [Source],
        read: &'a ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Index<'a>, Error> {
        let mut index = Index::new(sources, read, progress)?;
        if index.collections.len() != self.channels.len() {
            return Err(Error::ChannelCount {
                model: self.channels.len(),
                images: index.collections.len(),
            });
        }
        index.earlier_slices = self.channels[0].predictor.slices_read();
        Ok(index)
    }

    fn extent(&self) -> Extent {
        self.channels[0].predictor.stencil.extent()
    }

    /// The box within which pixels must be complete. As in an estimate, it shrinks in small images if
    /// the model knows borders.
    fn extent_in(&self, images: &Multichannel) -> Extent {
        let may_shrink = self.settings.radius.is_none()
            && self.channels[0].predictor.conditional().reading() == Reading::Surroundings;
        match may_shrink {
            true => Extent::radius(fitting_radius(&[images.first()], self.extent().up)),
            false => self.extent(),
        }
    }

    /// Holds the scores against the histograms. Bands are scored afresh, as a sample of their images.
    fn evaluate<'a>(
        &self,
        images: &'a Multichannel,
        extent: Extent,
        scored: &[Scored],
        progress: &dyn Progress,
    ) -> Result<JointEvaluation<'a>, Error> {
        let regions = Folds::linked_regions(images);
        let mut channels = Vec::new();
        for (channel, dataset) in images.channels.iter().enumerate() {
            let all = Selection::new(&dataset.images, regions.clone(), extent);
            let marginal = Marginal::exact(dataset, LevelCounts::of_targets(&all).into());
            if dataset.is_banded {
                let sample = all.sample(
                    Effort::Standard.scored_pixels(),
                    0,
                    self.settings.root_seed(),
                );
                progress.begin("scoring a sample", sample.area() as f64);
                let evaluation = channels.push_mut(Evaluation::new(sample, &marginal));
                evaluation.score(self.model, |_| &self.channels[channel].predictor, progress)?;
            } else {
                let log_scores = scored
                    .iter()
                    .map(|image| image.channels[channel].log_scores);
                channels
                    .push_mut(Evaluation::new(all, &marginal))
                    .insert(self.model, log_scores.collect());
            }
        }
        Ok(JointEvaluation { channels })
    }

    fn scores(
        &self,
        images: &Multichannel,
        scored: &[Scored],
        evaluation: &JointEvaluation,
    ) -> Result<Scores, Error> {
        let fitted: HashSet<&String> = self.fitted_images.iter().collect();
        let was_fitted = |slices: &[Scored]| {
            slices
                .iter()
                .any(|slice| fitted.contains(&Self::image_key(slice.fingerprint)))
        };
        let redundancy = Statistic::redundancy(self.model);
        let redundancies = evaluation.totals_of_volumes(redundancy);
        let volumes = scored.chunk_by(|a, b| a.volume == b.volume);
        let image_score = |slices: &[Scored]| ImageScore {
            name: slices[0].id.up_to(&slices[slices.len() - 1].id),
            bits_per_pixel: Scored::code_length(slices),
            log_density: self.log_density(slices),
            redundancy: redundancies
                .get(&slices[0].volume)
                .and_then(|total| total.mean()),
            was_fitted: was_fitted(slices),
        };

        let mut warnings = Warning::of_collections(images);
        let mut seen = volumes.clone().filter(|slices| was_fitted(slices));
        if let Some(first) = seen.next() {
            warnings.push(Warning::NotHeldOut {
                count: 1 + seen.count(),
                example: first[0].id.clone(),
            });
        }
        warnings.extend(
            images
                .channels
                .iter()
                .any(is_foreign)
                .then_some(Warning::OtherUnits),
        );

        let log_density = self.log_density(scored).filter(|bits| bits.0.is_finite());
        let value = |statistic| evaluation.total(statistic).and_then(Total::mean);
        let bits_per_pixel = Scored::code_length(scored);
        Ok(Scores {
            format: FORMAT,
            model: self.model,
            images: volumes.clone().count(),
            bits_per_pixel,
            bits_per_sample: bits_per_pixel.map(|bits| Bits(bits.0 / self.channels.len() as f64)),
            log_density: log_density.ok_or(Error::Unscorable)?,
            redundancy: value(redundancy),
            interval: evaluation.mean(redundancy).map(Mean::interval),
            within_image_redundancy: value(Statistic::within_image(self.model)),
            pixels_scored: images.first().collection.pixels,
            per_image: volumes.map(image_score).collect(),
            warnings,
        })
    }

    /// The mean log score as a density of the curve of the values, before it is standardised.
    fn log_density(&self, scored: &[Scored]) -> Option<Bits> {
        let log_scales = self
            .channels
            .iter()
            .map(|channel| channel.transform.scale.ln());
        Some(Scored::log_score(scored)? - Bits::from_nats(log_scales.sum()))
    }
}

/// Whether images, under a stored transform, lie far from those that it was made for.
fn is_foreign(dataset: &Dataset) -> bool {
    let known = &dataset.transform;
    let found = dataset.collection.transform(known.kind, known.layout);
    let is_displaced = (found.centre - known.centre).abs() > FOREIGN * known.scale;
    let is_rescaled = (found.scale / known.scale).ln().abs() > 2.0 * FOREIGN.ln();
    is_displaced || is_rescaled
}
