//! Scoring other images with a stored model: code lengths, and maps of each pixel's surprise.

use std::collections::HashSet;
use std::slice;

use mirate_core::{Bits, Interrupted, Progress};
use mirate_data::{Collection, Image, ImageId, Index, Region, Selection, Strip};
use mirate_estimators::Total;
use mirate_formats::{ReadOptions, Source};
use rayon::prelude::*;

use crate::evaluate::{Canvas, Overhead, Walker};
use crate::{Error, FORMAT, ImageScore, Model, Raster, Scores, Warning};

/// A larger image is scored in strips of about this many pixels, side by side. An adapting model
/// starts afresh in each.
const STRIP_PIXELS: usize = 800_000;

/// Images whose mean is more deviations than this from the model's, or whose deviation is the
/// square of this many times smaller or larger, are probably in other units.
const FOREIGN: f64 = 8.0;

/// Takes an image's number and identity, and the code length of each of its pixels in bits.
pub type MapSink<'a> = &'a (dyn Fn(usize, &ImageId, Raster) -> Result<(), Error> + Sync);

/// The sums over all pixels of one image.
struct ImageSums {
    id: ImageId,
    was_fitted: bool,
    log_score: Total,
    code_length: Option<Total>,
}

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
        let read = self.read_options(read);
        let index = Index::new(sources, &read, progress)?;
        let collection = index.collection.clone();
        let fitted: HashSet<&String> = self.fitted_images.iter().collect();
        progress.begin("scoring", index.area() as f64);
        let images = index.map(
            &self.transform,
            self.settings.root_seed(),
            |number, image| {
                let mut map = maps.map(|_| blank_map(&image));
                let mut sums = self.score_image(&image, map.as_mut(), progress)?;
                sums.was_fitted = fitted.contains(&Self::image_key(image.fingerprint));
                if let Some((sink, map)) = maps.zip(map) {
                    sink(number, &image.id, map)?;
                }
                Ok::<_, Error>(sums)
            },
        )?;

        let log_score: Total = images.iter().map(|image| image.log_score).sum();
        let code_length: Option<Total> = images.iter().map(|image| image.code_length).sum();
        let log_density = self
            .log_density(log_score)
            .filter(|bits| bits.0.is_finite());
        Ok(Scores {
            format: FORMAT,
            model: self.model,
            images: images.len(),
            bits_per_pixel: code_length.and_then(Total::mean),
            log_density: log_density.ok_or(Error::Unscorable)?,
            pixels_scored: log_score.pixels as u64,
            per_image: images.iter().map(|image| self.image_score(image)).collect(),
            warnings: self.score_warnings(&collection, &images),
        })
    }

    /// The options, with the model's channel and no-data value where they name none.
    fn read_options(&self, read: &ReadOptions) -> ReadOptions {
        let fitted_with = &self.settings.read;
        ReadOptions {
            channel: read.channel.or(fitted_with.channel),
            nodata: read.nodata.or(fitted_with.nodata),
            ..read.clone()
        }
    }

    fn score_image(
        &self,
        image: &Image,
        map: Option<&mut Raster>,
        progress: &dyn Progress,
    ) -> Result<ImageSums, Interrupted> {
        let whole = Region::whole(0, image);
        let height = whole.rows.len();
        let strip_height = height.div_ceil(whole.area().div_ceil(STRIP_PIXELS));
        let tops = (0..height).step_by(strip_height);
        let regions = tops.map(|top| whole.with_rows(top..(top + strip_height).min(height)));
        let selection = Selection::new(
            slice::from_ref(image),
            regions,
            self.predictor.stencil.extent(),
        );
        let strips = selection.strips();

        let overhead = Overhead(image);
        let walker = |strip| Walker::new(&selection, strip, &self.predictor);
        let log_scores: Vec<_> = match map {
            None => strips
                .par_iter()
                .map(|strip| walker(strip).walk(progress, |_, _| ()))
                .collect(),
            Some(map) => (strips.par_iter().zip(canvases(map, image.border, strips)))
                .map(|(strip, mut canvas)| {
                    walker(strip).walk(progress, |pixel, score| {
                        canvas.paint(pixel, score, &overhead)
                    })
                })
                .collect(),
        };
        let log_score: Total = log_scores
            .into_iter()
            .map(|scores| Ok(scores?.all))
            .sum::<Result<_, Interrupted>>()?;
        let overheads = strips
            .iter()
            .map(|strip| overhead.of_counts(&selection.strip_counts(strip)));
        let code_length = |overhead: f64| Total {
            nats: overhead - log_score.nats,
            ..log_score
        };
        Ok(ImageSums {
            id: image.id.clone(),
            was_fitted: false,
            log_score,
            code_length: overheads.sum::<Option<f64>>().map(code_length),
        })
    }

    /// The mean log score as a density of the curve of the values, before it is standardised.
    fn log_density(&self, log_score: Total) -> Option<Bits> {
        Some(log_score.mean()? - Bits::from_nats(self.transform.scale.ln()))
    }

    fn image_score(&self, sums: &ImageSums) -> ImageScore {
        ImageScore {
            name: sums.id.to_string(),
            bits_per_pixel: sums.code_length.and_then(Total::mean),
            log_density: self.log_density(sums.log_score),
            was_fitted: sums.was_fitted,
        }
    }

    fn score_warnings(&self, collection: &Collection, images: &[ImageSums]) -> Vec<Warning> {
        let mut warnings = Warning::of_collection(collection);
        let mut fitted = images.iter().filter(|image| image.was_fitted);
        if let Some(first) = fitted.next() {
            warnings.push(Warning::NotHeldOut {
                count: 1 + fitted.count(),
                example: first.id.clone(),
            });
        }
        let known = &self.transform;
        let found = collection.transform(known.kind, known.layout);
        let is_displaced = (found.centre - known.centre).abs() > FOREIGN * known.scale;
        let is_rescaled = (found.scale / known.scale).ln().abs() > 2.0 * FOREIGN.ln();
        if is_displaced || is_rescaled {
            warnings.push(Warning::OtherUnits);
        }
        warnings
    }
}

/// A map of the size that the image has in its file, with its border.
fn blank_map(image: &Image) -> Raster {
    let width = image.plane.width + 2 * image.border;
    let height = image.plane.height() + 2 * image.border;
    Raster {
        width,
        values: vec![f32::NAN; width * height],
    }
}

/// The part of a map that each strip paints. All strips but the last are equally high.
fn canvases<'a>(map: &'a mut Raster, border: usize, strips: &[Strip]) -> Vec<Canvas<'a>> {
    let stride = map.width;
    let inside = &mut map.values[border * stride + border..];
    let parts = inside.chunks_mut(strips[0].region.rows.len() * stride);
    let canvas = |(values, strip): (&'a mut [f32], &Strip)| Canvas {
        values,
        top: strip.region.rows.start,
        columns: strip.region.columns.clone(),
        stride,
    };
    parts.zip(strips).map(canvas).collect()
}
