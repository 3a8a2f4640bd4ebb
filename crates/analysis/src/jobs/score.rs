//! Scoring other images with a stored model: code lengths, and maps of each pixel's surprise.

use std::collections::HashSet;

use mirate_core::{Bits, Extent, Interrupted, Plane, Progress};
use mirate_data::{Collection, Entry, Region};
use mirate_estimators::Total;
use mirate_formats::{ReadOptions, Source};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::evaluate::code_length::{Overhead, paint};
use crate::evaluate::scan::Strip;
use crate::evaluate::tally::Tally;
use crate::train::study::reading_warnings;
use crate::{Error, FORMAT, Model, ModelKind, Raster};

/// A larger image is scored in bands of about this many pixels, side by side. An adapting model
/// starts afresh in each.
const BAND_PIXELS: usize = 800_000;

/// Images whose mean is more deviations than this from the model's, or whose deviation is this
/// many times smaller or larger, are probably in other units.
const FOREIGN: f64 = 8.0;

/// How well a stored model predicts some images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The version of this layout.
    pub format: u32,
    /// The kind of model.
    pub model: ModelKind,
    /// The number of images read.
    pub images: usize,
    /// The length of a lossless code; `None` for continuous data.
    pub bits_per_pixel: Option<Bits>,
    /// The mean of log₂ p(y | u), as a density of the values after the model's transform.
    pub log_density: Bits,
    /// The pixels that those are means over.
    pub pixels_scored: u64,
    /// The same for each image.
    pub per_image: Vec<ImageScore>,
    /// What a reader of the result should know.
    pub warnings: Vec<String>,
}

/// The score of one image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageScore {
    /// The file, followed by the position in it for a stack.
    pub name: String,
    /// Its code length.
    pub bits_per_pixel: Option<Bits>,
    /// Its mean log density.
    pub log_density: Option<Bits>,
    /// Whether the model was fitted to this very image, which flatters its score.
    pub was_fitted: bool,
}

/// Takes an image's index and name, and the code length of each of its pixels in bits.
pub type MapSink<'a> = &'a (dyn Fn(usize, &str, Raster) -> Result<(), Error> + Sync);

/// An image's log score, and its code length if it has one.
type Sums = (Total, Option<Total>);

impl Model {
    /// Scores every pixel of the images. They get their own tables of grey levels, at their own
    /// cost, so values that the model has never seen are no obstacle.
    pub fn score(
        &self,
        sources: &[Source],
        read: &ReadOptions,
        maps: Option<MapSink>,
        progress: &dyn Progress,
    ) -> Result<Scores, Error> {
        let fitted_with = &self.settings.read;
        let read = ReadOptions {
            channel: read.channel.or(fitted_with.channel),
            nodata: read.nodata.or(fitted_with.nodata),
            ..read.clone()
        };
        let (collection, catalogue) =
            Collection::survey(sources, &read, self.settings.root_seed(), progress)?;
        progress.begin("scoring", catalogue.area() as f64);
        let (image_of, fitted) = (
            collection.under(&self.transform),
            self.fitted_images.iter().collect::<HashSet<_>>(),
        );
        let density = |total: Total| {
            total
                .mean()
                .map(|bits| bits - Bits::from_nats(self.transform.scale.ln()))
        };
        let score = |index: usize, entry: Entry| -> Result<(ImageScore, Sums), Error> {
            let image = image_of(index, &entry)?;
            let ((score, code), map) =
                self.score_image(&collection, &entry, &image, maps.is_some(), progress)?;
            maps.zip(map)
                .map_or(Ok(()), |(sink, map)| sink(index, &entry.name, map))?;
            let figures = ImageScore {
                bits_per_pixel: code.and_then(Total::mean),
                log_density: density(score),
                was_fitted: fitted.contains(&format!("{:016x}", entry.fingerprint)),
                name: entry.name,
            };
            Ok((figures, (score, code)))
        };
        let (per_image, totals): (Vec<ImageScore>, Vec<Sums>) =
            catalogue.map(score)?.into_iter().unzip();
        let score: Total = totals.iter().map(|total| total.0).sum();
        let unscorable = || {
            Error::Invalid(
                "the model gives these images no finite score; are they in the units that it was fitted in?"
                    .into(),
            )
        };
        Ok(Scores {
            format: FORMAT,
            model: self.model,
            images: collection.fingerprints.len(),
            bits_per_pixel: totals
                .iter()
                .map(|total| total.1)
                .sum::<Option<Total>>()
                .and_then(Total::mean),
            log_density: density(score)
                .filter(|bits| bits.0.is_finite())
                .ok_or_else(unscorable)?,
            pixels_scored: score.pixels as u64,
            warnings: self.score_warnings(&collection, &per_image),
            per_image,
        })
    }

    /// The log score and code length of one image, and its map if that is wanted.
    fn score_image(
        &self,
        collection: &Collection,
        entry: &Entry,
        image: &Plane,
        mapped: bool,
        progress: &dyn Progress,
    ) -> Result<(Sums, Option<Raster>), Interrupted> {
        let overhead = Overhead::new(collection, entry, image);
        let (rows, reach) = (entry.rows.clone(), self.predictor.stencil.extent());
        let height = rows
            .len()
            .div_ceil((rows.len() * image.width).div_ceil(BAND_PIXELS));
        let band = |start: usize| {
            Strip::whole(Region::full_width(
                0,
                image,
                start..(start + height).min(rows.end),
            ))
        };
        let strips: Vec<Strip> = rows.clone().step_by(height).map(band).collect();

        let (width, border) = (image.width + 2 * entry.border, entry.border);
        let mut map = mapped.then(|| Raster {
            width,
            values: vec![f32::NAN; width * (image.height() + 2 * border)],
        });
        let scores: Result<Vec<Total>, _> = match &mut map {
            None => strips
                .par_iter()
                .map(|strip| Ok(Tally::of(strip, image, &self.predictor, reach, progress)?.all))
                .collect(),
            Some(map) => (strips
                .par_iter()
                .zip(map.values[border * width + border..].par_chunks_mut(height * width)))
            .map(|(strip, canvas)| {
                paint(
                    strip,
                    image,
                    &self.predictor,
                    reach,
                    &overhead,
                    (canvas, width),
                    progress,
                )
            })
            .collect(),
        };
        let score: Total = scores?.into_iter().sum();
        let of_strip =
            |strip: &Strip| overhead.of_counts(&strip.level_counts(image, Extent::default()));
        let overhead: Option<f64> = overhead
            .has_code()
            .then(|| strips.iter().map(of_strip).sum());
        Ok((
            (
                score,
                overhead.map(|overhead| Total {
                    nats: overhead - score.nats,
                    ..score
                }),
            ),
            map,
        ))
    }

    fn score_warnings(&self, collection: &Collection, per_image: &[ImageScore]) -> Vec<String> {
        let mut warnings = reading_warnings(collection);
        let mut seen = per_image.iter().filter(|image| image.was_fitted);
        if let Some(first) = seen.next() {
            let (count, name) = (1 + seen.count(), &first.name);
            warnings.push(format!("The model was fitted to {count} of these images, such as {name}, so their scores are not held out."));
        }
        let (own, fitted) = (collection.transform(self.transform.kind), &self.transform);
        if (own.centre - fitted.centre).abs() > FOREIGN * fitted.scale
            || (own.scale / fitted.scale).ln().abs() > 2.0 * FOREIGN.ln()
        {
            warnings.push(
                "These values are far from those that the model was fitted to. Are they in other units?"
                    .into(),
            );
        }
        warnings
    }
}
