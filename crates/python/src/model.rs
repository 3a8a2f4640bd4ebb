//! The functions of a fitted model, which Python holds as JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use mirate_analysis::{
    Inputs, Interface, MapSink, Model, Options, Output, Raster, ScoreOptions, Warning,
};
use mirate_report::Files;
use pyo3::prelude::*;

use crate::convert::{Described, Input, Pixels, describe, parse_options, pixels, sources};
use crate::errors::exception;
use crate::files::Paths;
use crate::work::Work;

const NEVER_POISONED: &str = "no thread panics while it holds the maps";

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

#[pyfunction]
pub fn load(path: PathBuf) -> PyResult<String> {
    let model = Model::load(&path).map_err(exception)?;
    Ok(model.to_json())
}

#[pyfunction]
pub fn save(model: &str, path: PathBuf) -> PyResult<()> {
    let output = Output::new(&path, &Inputs::default()).map_err(exception)?;
    output.write(model).map_err(exception)
}

/// The scores, and each image's map if those are wanted.
#[pyfunction]
pub fn score<'py>(
    model: &str,
    images: Vec<Input>,
    options: &str,
    with_maps: bool,
    paths: Paths,
    work: Work<'py>,
) -> PyResult<(Described, Vec<Pixels<'py>>)> {
    let options: ScoreOptions = parse_options(options)?;
    let py = work.py();
    // Maps arrive in any order, so they are kept by the index of their image.
    let maps = Mutex::new(BTreeMap::new());
    let keep: MapSink = &|index, _, map| {
        maps.lock().expect(NEVER_POISONED).insert(index, map);
        Ok(())
    };
    let scores = work.run(|progress| {
        let model = Model::from_json(model.as_bytes())?;
        let sources = sources(images, &model.read_options(&options.read))?;
        let files = Files::new(&paths.into(), &sources, &[])?;
        let mut scores = model.score(&sources, &options, with_maps.then_some(keep), progress)?;
        Warning::spell(&mut scores.warnings, Interface::Python);
        files.write_scores(&scores)?;
        Ok(scores)
    })?;
    let maps = maps.into_inner().expect(NEVER_POISONED);
    let to_python = |map: Raster| pixels(py, &map);
    let maps = maps.into_values().map(to_python).collect();
    Ok((describe(&scores), maps))
}

#[pyfunction]
pub fn sample<'py>(
    model: &str,
    width: usize,
    height: usize,
    slices: Option<usize>,
    seed: u64,
    work: Work<'py>,
) -> PyResult<Pixels<'py>> {
    let py = work.py();
    let sample = work.run(|progress| {
        let model = Model::from_json(model.as_bytes())?;
        match slices {
            None => model.sample(width, height, seed, progress),
            Some(slices) => model.sample_stack(width, height, slices, seed, progress),
        }
    })?;
    Ok(pixels(py, &sample))
}
