//! The functions that show what is read.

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
    Ok(Raster::of_planes(stored)
        .iter()
        .map(|image| pixels(py, image))
        .collect())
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
