//! Making the pictures of a report: the most and least predictable images, and samples from the model.

use std::ops::Range;

use mirate_core::{Interrupted, Progress, Reading, Silent};
use mirate_data::{Region, Selection};
use rayon::prelude::*;

use super::measurement::Measurement;
use super::sample::draw;
use crate::evaluate::{Canvas, Overhead, Walker};
use crate::results::Palette;
use crate::{Estimate, Example, Gallery, Raster};

/// The side of the central crop that is shown of each image, and of each sample.
const EXAMPLE_SIDE: usize = 384;
const SAMPLE_SIDE: usize = 256;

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

fn example(measurement: &Measurement, number: usize) -> Result<Example, Interrupted> {
    let Measurement {
        study,
        set,
        ladder,
        model,
        ..
    } = measurement;
    let image = &set.dataset.images[number];
    let rows = centre(image.target_rows());
    let columns = centre(0..image.plane.width);
    let mut grey = Raster {
        width: columns.len(),
        values: vec![f32::NAN; rows.len() * columns.len()],
    };
    let mut surprise = grey.clone();
    for (row, values) in rows.clone().zip(grey.values.chunks_mut(columns.len())) {
        image
            .plane
            .read(Reading::Centres, row, columns.start, values);
    }

    let cropped = |region: Region| Region {
        rows: overlap(&region.rows, &rows),
        columns: overlap(&region.columns, &columns),
        ..region
    };
    let regions = set.folds.regions().filter(|region| region.image == number);
    let selection = Selection::new(
        &set.dataset.images,
        regions.map(cropped),
        study.plan.extent(),
    );
    let overhead = Overhead(image);
    let mut canvas = Canvas {
        values: &mut surprise.values,
        top: rows.start,
        stride: columns.len(),
        columns,
    };
    for strip in selection.strips() {
        let model = ladder.rung(*model).held_out_from(&strip.region, &set.folds);
        Walker::new(&selection, strip, model).walk(&Silent, |pixel, score| {
            canvas.paint(pixel, score, &overhead)
        })?;
    }
    Ok(Example {
        image: number,
        grey,
        surprise,
    })
}

fn sample(measurement: &Measurement, fold: usize) -> Result<Raster, Interrupted> {
    let dataset = &measurement.set.dataset;
    let model = &measurement.ladder.rung(measurement.model).models[fold];
    let cells = Palette::of(dataset).cells(&dataset.transform);
    let seed = measurement
        .study
        .options
        .root_seed()
        .child("samples")
        .index(fold as u64);
    let levels = draw(
        model,
        cells.clone(),
        SAMPLE_SIDE,
        SAMPLE_SIDE,
        seed,
        &Silent,
    )?;
    let values = levels.iter().map(|&level| cells[usize::from(level)].lower);
    Ok(Raster {
        width: SAMPLE_SIDE,
        values: values.collect(),
    })
}

fn centre(range: Range<usize>) -> Range<usize> {
    let spare = range.len().saturating_sub(EXAMPLE_SIDE);
    range.start + spare / 2..range.end - spare.div_ceil(2)
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
