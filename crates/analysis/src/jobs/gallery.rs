//! Making the pictures of a report: the most and least predictable images, and samples from the model.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::{Interrupted, Progress, Reading, Silent};
use mirate_data::{Region, Selection};
use rayon::prelude::*;

use super::measurement::Measurement;
use super::sample::{Painter, Size, draw};
use crate::evaluate::{Canvas, Overhead, Walker};
use crate::results::Palette;
use crate::{Estimate, Example, Gallery, Raster};

/// The side of the central crop that is shown of each image, and of each sample.
const EXAMPLE_SIDE: usize = 384;
const SAMPLE_SIDE: usize = 256;

/// Pictures show the first channels that are modelled, as colours.
const SHOWN_CHANNELS: usize = 3;

impl Gallery {
    pub(super) fn new(
        measurement: &Measurement,
        estimate: &Estimate,
        progress: &dyn Progress,
    ) -> Result<Self, Interrupted> {
        progress.begin("drawing pictures", 1.0);
        let examples = extremes(estimate)
            .into_par_iter()
            .map(|image| example(measurement, image));
        let samples = (0..2).into_par_iter().map(|fold| sample(measurement, fold));
        let gallery = Self {
            examples: examples.collect::<Result<_, _>>()?,
            samples: samples.collect::<Result<_, _>>()?,
        };
        progress.advance(1.0)?;
        Ok(gallery)
    }
}

/// The most predictable image, then the least unless that is the same.
fn extremes(estimate: &Estimate) -> Vec<usize> {
    let ranking = estimate.ranking();
    let ends = [ranking.first(), ranking.last()];
    let mut numbers: Vec<usize> = ends.into_iter().flatten().copied().collect();
    numbers.dedup();
    numbers
}

/// The centre of an image, or of the middle slice of a volume.
fn example(measurement: &Measurement, number: usize) -> Result<Example, Interrupted> {
    let dataset = measurement.set.images.first();
    let volume = dataset.volumes().nth(number).unwrap_or_default();
    let scored: Vec<_> = volume
        .iter()
        .filter(|slice| !slice.target_rows().is_empty())
        .collect();
    let middle = scored[scored.len() / 2];
    let place = dataset
        .images
        .element_offset(middle)
        .expect("the slice is of this dataset");
    let whole = Region::whole(place, middle);
    let crop = Region {
        rows: centre(&whole.rows),
        columns: centre(&whole.columns),
        ..whole
    };
    Ok(Example {
        image: number,
        picture: picture(measurement, &crop),
        surprise: surprise(measurement, &crop)?,
    })
}

fn picture(measurement: &Measurement, crop: &Region) -> Raster {
    let mut shown: Vec<_> = measurement
        .set
        .images
        .channels
        .iter()
        .take(SHOWN_CHANNELS)
        .collect();
    shown.sort_by_key(|dataset| dataset.collection.channel);
    let mut values = Vec::new();
    for row in crop.rows.clone() {
        for column in crop.columns.clone() {
            for dataset in &shown {
                let value = std::slice::from_mut(values.push_mut(0.0));
                dataset.images[crop.image]
                    .plane
                    .read(Reading::Centres, row, column, value);
            }
        }
    }
    Raster {
        channels: shown.len(),
        ..Raster::grey(crop.columns.len(), values)
    }
}

fn surprise(measurement: &Measurement, crop: &Region) -> Result<Raster, Interrupted> {
    let folds = &measurement.set.folds;
    let cropped = |region: Region| Region {
        rows: overlap(&region.rows, &crop.rows),
        columns: overlap(&region.columns, &crop.columns),
        ..region
    };
    let mut map = Raster::grey(crop.columns.len(), vec![f32::NAN; crop.area()]);
    let mut canvas = Canvas {
        values: &mut map.values,
        top: crop.rows.start,
        stride: crop.columns.len(),
        columns: crop.columns.clone(),
    };
    for (channel, ladder) in measurement.set.channels().zip(&measurement.ladders) {
        let images = &channel.dataset.images;
        let regions = folds.regions().filter(|region| region.image == crop.image);
        let selection = Selection::new(
            images,
            regions.map(cropped),
            measurement.study.plan.extent(),
        );
        let overhead = Overhead(&images[crop.image]);
        for strip in selection.strips() {
            let model = ladder
                .rung(measurement.model)
                .held_out_from(&strip.region, folds);
            Walker::new(&selection, [strip], model).walk(&Silent, |pixel, score| {
                canvas.paint(pixel, score, &overhead)
            })?;
        }
    }
    Ok(map)
}

fn sample(measurement: &Measurement, fold: usize) -> Result<Raster, Interrupted> {
    let mut painters = Vec::new();
    for (channel, ladder) in measurement
        .set
        .channels()
        .zip(&measurement.ladders)
        .take(SHOWN_CHANNELS)
    {
        let cells = Palette::of(channel.dataset).cells(&channel.dataset.transform);
        painters.push(Painter {
            model: &ladder.rung(measurement.model).models[fold],
            values: cells.iter().map(|cell| cell.lower.into()).collect(),
            cells: Arc::new(cells),
            number: channel.dataset.collection.channel,
        });
    }
    let size = Size {
        width: SAMPLE_SIDE,
        height: SAMPLE_SIDE,
        slices: 1,
    };
    let seed = measurement.study.options.root_seed().child("samples");
    let sample = draw(&painters, size, seed.index(fold as u64), &Silent)?;
    Ok(sample.map(|&value| value as f32))
}

fn centre(range: &Range<usize>) -> Range<usize> {
    let spare = range.len().saturating_sub(EXAMPLE_SIDE);
    range.start + spare / 2..range.end - spare.div_ceil(2)
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
