//! Holding somebody else's model against ours, on the same pixels.

use mirate_core::{Bits, Progress};
use mirate_data::{Image, Selection, Strip};
use mirate_estimators::Total;
use mirate_formats::Source;

use super::measurement::measure;
use crate::evaluate::Statistic;
use crate::train::{Study, load};
use crate::{Benchmark, Error, FORMAT, Options, Raster};

/// The redundancy that a model finds, and its paired margin over ours.
///
/// `bits` has, for each image or slice, the code length of each whole pixel, given earlier pixels
/// alone. Only pixels with a complete neighbourhood count, so those near the edges may be NaN.
pub fn evaluate(
    sources: &[Source],
    bits: &[Raster],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Benchmark, Error> {
    let dataset = load(sources, options, progress)?;
    let images = dataset.first().collection.fingerprints.len();
    if bits.len() != images {
        return Err(Error::MapCount {
            maps: bits.len(),
            images,
        });
    }
    for image in dataset.channels.iter().flat_map(|channel| &channel.images) {
        check_map(image, &bits[image.number])?;
    }
    let study = Study::new(vec![dataset], options, progress)?;
    let mut measurement = measure(&study, progress)?.remove(0);
    let channels = &mut measurement.evaluation.channels;
    let share = (channels.len() as f64).recip();
    for evaluation in channels {
        let selection = &evaluation.selection;
        let length = |strip| strip_length(selection, strip, bits).map(|nats| share * nats);
        evaluation.outside_lengths = Some(
            selection
                .strips()
                .iter()
                .map(length)
                .collect::<Result<_, _>>()?,
        );
    }

    let ours = measurement.estimate(progress)?;
    let no_interval = || Error::NoInterval(study.sets[0].images.first().images[0].id.clone());
    let theirs = |statistic: Statistic| measurement.mean(statistic.by_outside_model());
    let redundancy = theirs(Statistic::redundancy(ours.model)).ok_or_else(no_interval)?;
    let margin = theirs(Statistic::margin(ours.model, ours.model)).ok_or_else(no_interval)?;
    let within = theirs(Statistic::within_image(ours.model));
    let length = measurement
        .evaluation
        .total(Statistic::OUTSIDE_LENGTH)
        .and_then(Total::mean);
    Ok(Benchmark {
        format: FORMAT,
        redundancy: redundancy.value,
        interval: redundancy.interval(),
        within_image_redundancy: within.map(|mean| mean.value),
        within_image_interval: within.map(|mean| mean.interval()),
        entropy_rate: length.ok_or_else(no_interval)?,
        margin: margin.value,
        margin_interval: margin.interval(),
        pixels_scored: ours.pixels_scored,
        ours,
    })
}

fn check_map(image: &Image, map: &Raster) -> Result<(), Error> {
    if image.table.merged_nats.is_none() {
        return Err(Error::NoCode(image.id.clone()));
    }
    let height = image.whole_height() + 2 * image.border;
    let width = image.plane.width + 2 * image.border;
    if map.width != width || map.values.len() != height * width {
        return Err(Error::MapSize {
            image: image.id.clone(),
            height,
            width,
        });
    }
    Ok(())
}

/// The nats that the maps give to the complete pixels of a strip.
fn strip_length(selection: &Selection, strip: &Strip, maps: &[Raster]) -> Result<f64, Error> {
    let image = &selection.images()[strip.region.image];
    let map = &maps[image.number];
    let mut sum = 0.0;
    selection.for_each_row(strip, |pixels| {
        for pixel in pixels.iter().filter(|pixel| pixel.complete) {
            let row = image.border + image.plane.top + pixel.row as usize;
            let column = image.border + pixel.column as usize;
            let bits = map.values[row * map.width + column];
            if !(0.0..f32::INFINITY).contains(&bits) {
                return Err(Error::BadCodeLength {
                    image: image.id.clone(),
                    row,
                    column,
                    bits,
                });
            }
            sum += f64::from(bits);
        }
        Ok(())
    })?;
    Ok(Bits(sum).nats())
}
