//! Every pixel of one image under a stored model, in sum and as a map.

use std::slice;

use mirate_core::{Bits, Extent, Interrupted, Progress};
use mirate_data::{Image, ImageId, Region, Selection, Strip};
use mirate_estimators::Total;
use rayon::prelude::*;

use crate::evaluate::{Canvas, LogScores, Overhead, Walker};
use crate::train::PixelModel;
use crate::{Error, MapSink, Model, Raster};

/// A larger image is scored in strips of about this many pixels, side by side. An adapting model
/// starts afresh in each.
const STRIP_PIXELS: usize = 800_000;

/// What was found in one image or slice.
pub(super) struct Scored {
    pub id: ImageId,
    /// The number of the first slice of its volume.
    pub volume: usize,
    pub fingerprint: u64,
    pub channels: Vec<ImageSums>,
}

/// The sums over the pixels of one plane.
pub(super) struct ImageSums {
    pub log_scores: LogScores,
    /// `None` for continuous data.
    code_length: Option<Total>,
}

impl Scored {
    /// Scores each channel of an image, and gives the sum of their maps to `maps`.
    pub fn new(
        model: &Model,
        channels: &[Image],
        extent: Extent,
        maps: Option<MapSink>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let first = &channels[0];
        let mut map = maps.map(|_| blank_map(first));
        let mut sums = Vec::new();
        for (image, channel) in channels.iter().zip(&model.channels) {
            sums.push(score_image(
                &channel.predictor,
                image,
                extent,
                map.as_mut(),
                progress,
            )?);
        }
        if let Some((sink, map)) = maps.zip(map) {
            sink(first.number, &first.id, map)?;
        }
        Ok(Self {
            id: first.id.clone(),
            volume: first.volume(),
            fingerprint: first.fingerprint,
            channels: sums,
        })
    }

    /// The mean code length of a pixel in some images.
    pub fn code_length(images: &[Self]) -> Option<Bits> {
        Self::per_pixel(images, |sums| sums.code_length)
    }

    /// Its mean log score.
    pub fn log_score(images: &[Self]) -> Option<Bits> {
        Self::per_pixel(images, |sums| Some(sums.log_scores.all))
    }

    fn per_pixel(images: &[Self], part: fn(&ImageSums) -> Option<Total>) -> Option<Bits> {
        let of_channel = |channel: usize| {
            let total: Option<Total> = images
                .iter()
                .map(|image| part(&image.channels[channel]))
                .sum();
            Some(total?.mean()?.0)
        };
        (0..images[0].channels.len())
            .map(of_channel)
            .sum::<Option<f64>>()
            .map(Bits)
    }
}

/// Scores a plane, and adds each pixel's code length to `map`.
fn score_image(
    model: &PixelModel,
    image: &Image,
    extent: Extent,
    map: Option<&mut Raster>,
    progress: &dyn Progress,
) -> Result<ImageSums, Interrupted> {
    let selection = Selection::new(slice::from_ref(image), strip_regions(image), extent);
    let strips = selection.strips();
    let overhead = Overhead(image);
    let walker = |strip| Walker::new(&selection, [strip], model);
    let score = |strip| walker(strip).walk(progress, |_, _| ());
    let paint = |(strip, mut canvas): (_, Canvas)| {
        walker(strip).walk(progress, |pixel, score| {
            canvas.paint(pixel, score, &overhead)
        })
    };
    let of_strips: Result<Vec<Vec<LogScores>>, _> = match map {
        None => strips.par_iter().map(score).collect(),
        Some(map) => strips
            .par_iter()
            .zip(canvases(map, image.border, strips))
            .map(paint)
            .collect(),
    };
    let mut log_scores = LogScores::default();
    for of_strip in of_strips?.concat() {
        log_scores += of_strip;
    }
    let overheads = strips
        .iter()
        .map(|strip| overhead.of_counts(&selection.strip_counts(strip)));
    let code_length = |overhead: f64| Total {
        nats: overhead - log_scores.all.nats,
        ..log_scores.all
    };
    Ok(ImageSums {
        log_scores,
        code_length: overheads.sum::<Option<f64>>().map(code_length),
    })
}

fn strip_regions(image: &Image) -> Vec<Region> {
    let whole = Region::whole(0, image);
    let height = whole.rows.len();
    let strip_height = height.div_ceil(whole.area().div_ceil(STRIP_PIXELS));
    let tops = (0..height).step_by(strip_height);
    tops.map(|top| whole.with_rows(top..(top + strip_height).min(height)))
        .collect()
}

/// A map of the size that the image has in its file, with its border.
fn blank_map(image: &Image) -> Raster {
    let width = image.plane.width + 2 * image.border;
    let height = image.plane.height() + 2 * image.border;
    Raster::grey(width, vec![f32::NAN; width * height])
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
