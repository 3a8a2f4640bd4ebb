//! Scoring other images with a stored model: code lengths, redundancy, and maps of each pixel's surprise.

use std::collections::HashSet;

use mirate_core::{Bits, Progress};
use mirate_data::{Collection, Dataset, Folds, Image, ImageId, Index, LevelCounts, Selection};
use mirate_estimators::{Mean, Total};
use mirate_formats::{ReadOptions, Source};
use rayon::prelude::*;

use super::image_scoring::{ImageSums, blank_map, score_image};
use crate::evaluate::{Evaluation, Marginal, Statistic};
use crate::train::PixelModel;
use crate::{Effort, Error, FORMAT, ImageScore, Model, Raster, ScoreOptions, Scores, Warning};

/// Images whose mean is more deviations than this from the model's, or whose deviation is the
/// square of this many times smaller or larger, are probably in other units.
const FOREIGN: f64 = 8.0;

/// Takes an image's number and identity, and the code length of each of its pixels in bits.
pub type MapSink<'a> = &'a (dyn Fn(usize, &ImageId, Raster) -> Result<(), Error> + Sync);

/// What was found in one image.
struct Scored {
    id: ImageId,
    fingerprint: u64,
    sums: ImageSums,
}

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
        let read = self.read_options(&options.read);
        let model = if options.adapt {
            self.predictor.clone()
        } else {
            self.predictor.frozen()
        };
        let grouping = options.groups.of_set(0, 1)?;
        let seed = self.settings.root_seed();
        let index = Index::new(sources, &read, progress)?;
        let area = index.area();
        let dataset = Dataset::load(
            index,
            Dataset::DEFAULT_BUDGET,
            model.stencil.extent(),
            seed,
            progress,
        )?;
        let mut dataset = dataset.transformed(self.transform.clone())?;
        if let Some(grouping) = grouping {
            dataset.label(&grouping)?;
        }

        // Images that are not whole in memory are read once more, a few at a time.
        let whole_images = dataset
            .is_banded
            .then(|| Index::new(sources, &read, progress))
            .transpose()?;
        progress.begin("scoring", area as f64);
        let score = |image: &Image| Scored::new(&model, image, maps, progress);
        let images: Vec<Scored> = match whole_images {
            Some(index) => index.map(&self.transform, seed, |image| score(&image))?,
            None => dataset
                .images
                .par_iter()
                .map(score)
                .collect::<Result<_, _>>()?,
        };
        let evaluation = self.evaluate(&model, &dataset, &images, progress)?;
        self.scores(&dataset, &images, &evaluation)
    }

    /// Holds the scores against the histograms. Bands are scored afresh, as a sample of their images.
    fn evaluate<'a>(
        &self,
        model: &PixelModel,
        dataset: &'a Dataset,
        images: &[Scored],
        progress: &dyn Progress,
    ) -> Result<Evaluation<'a>, Error> {
        let all = Selection::new(
            &dataset.images,
            Folds::linked_regions(&dataset.images),
            model.stencil.extent(),
        );
        let marginal = Marginal::exact(dataset, LevelCounts::of_targets(&all).into());
        if !dataset.is_banded {
            let mut evaluation = Evaluation::new(all, &marginal);
            evaluation.insert(
                self.model,
                images.iter().map(|image| image.sums.log_scores).collect(),
            );
            return Ok(evaluation);
        }
        let sample = all.sample(
            Effort::Standard.scored_pixels(),
            0,
            self.settings.root_seed(),
        );
        progress.begin("scoring a sample", sample.area() as f64);
        let mut evaluation = Evaluation::new(sample, &marginal);
        evaluation.score(self.model, |_| model, progress)?;
        Ok(evaluation)
    }

    fn scores(
        &self,
        dataset: &Dataset,
        images: &[Scored],
        evaluation: &Evaluation,
    ) -> Result<Scores, Error> {
        let fitted: HashSet<&String> = self.fitted_images.iter().collect();
        let was_fitted = |image: &Scored| fitted.contains(&Self::image_key(image.fingerprint));
        let image_score = |image: &Scored| ImageScore {
            name: image.id.to_string(),
            bits_per_pixel: image.sums.code_length.and_then(Total::mean),
            log_density: self.log_density(image.sums.log_scores.all),
            redundancy: None,
            was_fitted: was_fitted(image),
        };
        let redundancy = Statistic::redundancy(self.model);
        let mut per_image: Vec<ImageScore> = images.iter().map(image_score).collect();
        for (number, image) in dataset.images.iter().enumerate() {
            per_image[image.number].redundancy = evaluation
                .total_of_image(number, redundancy)
                .and_then(Total::mean);
        }

        let mut warnings = Warning::of_collection(&dataset.collection);
        let mut seen = images.iter().filter(|image| was_fitted(image));
        if let Some(first) = seen.next() {
            warnings.push(Warning::NotHeldOut {
                count: 1 + seen.count(),
                example: first.id.clone(),
            });
        }
        warnings.extend(
            self.is_foreign(&dataset.collection)
                .then_some(Warning::OtherUnits),
        );

        let log_score: Total = images.iter().map(|image| image.sums.log_scores.all).sum();
        let code_length: Option<Total> = images.iter().map(|image| image.sums.code_length).sum();
        let log_density = self
            .log_density(log_score)
            .filter(|bits| bits.0.is_finite());
        let value = |statistic| evaluation.total(statistic).and_then(Total::mean);
        Ok(Scores {
            format: FORMAT,
            model: self.model,
            images: images.len(),
            bits_per_pixel: code_length.and_then(Total::mean),
            log_density: log_density.ok_or(Error::Unscorable)?,
            redundancy: value(redundancy),
            interval: evaluation.mean(redundancy).map(Mean::interval),
            within_image_redundancy: value(Statistic::within_image(self.model)),
            pixels_scored: log_score.pixels as u64,
            per_image,
            warnings,
        })
    }

    /// The options, with the model's channel and no-data value where they name none.
    fn read_options(&self, read: &ReadOptions) -> ReadOptions {
        let fitted_with = &self.settings.read;
        ReadOptions {
            channel: read.channel.or(fitted_with.channel),
            nodata: read.nodata.or(&fitted_with.nodata),
            ..read.clone()
        }
    }

    /// The mean log score as a density of the curve of the values, before it is standardised.
    fn log_density(&self, log_score: Total) -> Option<Bits> {
        Some(log_score.mean()? - Bits::from_nats(self.transform.scale.ln()))
    }

    fn is_foreign(&self, collection: &Collection) -> bool {
        let known = &self.transform;
        let found = collection.transform(known.kind, known.layout);
        let is_displaced = (found.centre - known.centre).abs() > FOREIGN * known.scale;
        let is_rescaled = (found.scale / known.scale).ln().abs() > 2.0 * FOREIGN.ln();
        is_displaced || is_rescaled
    }
}

impl Scored {
    fn new(
        model: &PixelModel,
        image: &Image,
        maps: Option<MapSink>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut map = maps.map(|_| blank_map(image));
        let sums = score_image(model, image, map.as_mut(), progress)?;
        if let Some((sink, map)) = maps.zip(map) {
            sink(image.number, &image.id, map)?;
        }
        Ok(Self {
            id: image.id.clone(),
            fingerprint: image.fingerprint,
            sums,
        })
    }
}
