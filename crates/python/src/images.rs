//! The functions that start from images.

use mirate_analysis::{
    Error, Interface, Options, Progress, ReadOptions, Source, StoredImage, Warning, demo,
};
use pyo3::prelude::*;

use crate::convert::{Described, Input, Pixels, describe, parse_options, pixels, sources};
use crate::work::Work;

#[pyfunction]
pub fn estimate(images: Vec<Input>, options: &str, work: Work) -> PyResult<Described> {
    let options: Options = parse_options(options)?;
    let mut estimate = work.run(|progress| {
        let sources = sources(images, &options.read)?;
        mirate_analysis::estimate(&sources, &options, progress)
    })?;
    Warning::spell(&mut estimate.warnings, Interface::Python);
    Ok(describe(&estimate))
}

/// The comparison, then the estimates of `a` and `b`.
#[pyfunction]
pub fn compare(
    a: Vec<Input>,
    b: Vec<Input>,
    paired: bool,
    options: &str,
    work: Work,
) -> PyResult<[Described; 3]> {
    let options: Options = parse_options(options)?;
    let mut comparison = work.run(|progress| {
        let a = sources(a, &options.read)?;
        let b = sources(b, &options.read)?;
        mirate_analysis::compare(&a, &b, paired, &options, progress)
    })?;
    Warning::spell(&mut comparison.a.warnings, Interface::Python);
    Warning::spell(&mut comparison.b.warnings, Interface::Python);
    Ok([
        describe(&comparison),
        describe(&comparison.a),
        describe(&comparison.b),
    ])
}

/// The model as JSON.
#[pyfunction]
pub fn fit(images: Vec<Input>, options: &str, work: Work) -> PyResult<String> {
    let options: Options = parse_options(options)?;
    work.run(|progress| {
        let sources = sources(images, &options.read)?;
        let mut model = mirate_analysis::fit(&sources, &options, progress)?;
        Warning::spell(&mut model.warnings, Interface::Python);
        Ok(model.to_json())
    })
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
    let to_python = |image: StoredImage| pixels(py, image.width, &image.into_values());
    Ok(stored.into_iter().map(to_python).collect())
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
