//! The functions that show what is read.

use std::collections::{BTreeMap, VecDeque};

use mirate_analysis::{
    Error, Interface, PassedOver, Progress, Raster, ReadOptions, Source, StoredImage, Warning, demo,
};
use pyo3::prelude::*;

use crate::convert::{Described, Input, Pixels, parse_options, pixels, sources, to_json};
use crate::work::Work;

/// Sources that are inspected between two chances for Ctrl-C.
const INSPECTED_AT_ONCE: usize = 64;

/// What is read from each image, and the warnings about those that were skipped.
#[pyfunction]
pub fn inspect(images: Vec<Input>, read: &str, work: Work) -> PyResult<(Described, Vec<String>)> {
    let options: ReadOptions = parse_options(read)?;
    let mut inspections = Vec::new();
    let mut skipped = Vec::new();
    let passed_over = work.run(|progress| {
        let sources = sources(images, &options)?;
        progress.begin("reading", sources.len() as f64);
        for batch in sources.chunks(INSPECTED_AT_ONCE) {
            let (found, errors) = mirate_analysis::inspect(batch, &options)?;
            inspections.extend(found);
            skipped.extend(errors);
            progress.advance(batch.len() as f64)?;
        }
        Ok(PassedOver::beside(&sources))
    })?;
    let described = Described {
        json: to_json(&inspections),
        text: mirate_report::inspection_text(&inspections),
    };
    let skipped = skipped
        .into_iter()
        .map(|error| Warning::Skipped(error.into()));
    let warnings = skipped.chain(passed_over.map(Warning::PassedOver));
    let messages = warnings.map(|warning| warning.message(Interface::Python));
    Ok((described, messages.collect()))
}

/// The given images, or the built-in photographs for `None`.
#[pyfunction]
pub fn read<'py>(
    images: Option<Vec<Input>>,
    read: &str,
    work: Work<'py>,
) -> PyResult<Vec<Pixels<'py>>> {
    let options: ReadOptions = parse_options(read)?;
    let py = work.py();
    let stored = work.run(|progress| match images {
        Some(images) => read_all(&sources(images, &options)?, &options, progress),
        None => read_all(&demo(), &options, progress),
    })?;
    Ok(with_channels(stored)
        .iter()
        .map(|image| pixels(py, image))
        .collect())
}

/// Each image or slice, with its channels last and in the order of their numbers.
fn with_channels(planes: Vec<StoredImage>) -> Vec<Raster<f64>> {
    let mut by_channel: BTreeMap<Option<usize>, VecDeque<Raster<f64>>> = BTreeMap::new();
    let mut images = Vec::new();
    for plane in planes {
        let channel = plane.position.channel;
        let raster = Raster::grey(plane.width, plane.into_values());
        by_channel
            .entry(channel.number)
            .or_default()
            .push_back(raster);
        if by_channel.len() == channel.count {
            images.push(interleaved(
                by_channel
                    .values_mut()
                    .filter_map(VecDeque::pop_front)
                    .collect(),
            ));
            by_channel.retain(|_, waiting| !waiting.is_empty());
        }
    }
    images
}

fn interleaved(mut channels: Vec<Raster<f64>>) -> Raster<f64> {
    if channels.len() == 1 {
        return channels.remove(0);
    }
    let area = channels
        .iter()
        .map(|channel| channel.values.len())
        .min()
        .unwrap_or(0);
    let values =
        (0..area).flat_map(|pixel| channels.iter().map(move |channel| channel.values[pixel]));
    Raster {
        channels: channels.len(),
        ..Raster::grey(channels[0].width, values.collect())
    }
}

fn read_all(
    sources: &[Source],
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Vec<StoredImage>, Error> {
    let mut images = Vec::new();
    for source in sources {
        let outcome = source.read(options, &mut |image| images.push(image));
        if !options.skip_unreadable {
            outcome?;
        }
        // Gives Ctrl-C its chance.
        progress.advance(0.0)?;
    }
    Ok(images)
}
