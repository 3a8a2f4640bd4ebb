//! The functions that measure redundancy.

use mirate_analysis::{
    Design, ImageSet, Interface, Options, Quantity, Raster, Warning, compare_sets,
};
use mirate_report::{FilePaths, Files};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::convert::{Described, Input, describe, parse_options, sources, to_json};
use crate::errors::MirateError;
use crate::files::Paths;
use crate::work::Work;

/// A comparison, which reaches Python as a dict.
#[derive(IntoPyObject)]
pub struct Compared {
    all_sets: Described,
    /// The JSON of the shorter form that two sets have.
    pair: Option<String>,
    /// The text of each set's estimate.
    set_texts: Vec<String>,
}

#[pyfunction]
pub fn estimate(
    images: Vec<Input>,
    options: &str,
    paths: Paths,
    work: Work,
) -> PyResult<Described> {
    let paths = FilePaths::from(paths);
    let mut options: Options = parse_options(options)?;
    options.gallery = paths.report.is_some();
    work.run(|progress| {
        let sources = sources(images, &options.read)?;
        let files = Files::new(&paths, &sources, &[])?;
        let mut estimate = mirate_analysis::estimate(&sources, &options, progress)?;
        Warning::spell(&mut estimate.warnings, Interface::Python);
        files.write_estimate(&estimate)?;
        Ok(describe(&estimate))
    })
}

/// Each of the `named_sets` is a name and its images.
#[pyfunction]
pub fn compare(
    named_sets: Vec<(String, Vec<Input>)>,
    paired: bool,
    quantity: Option<&str>,
    options: &str,
    paths: Paths,
    work: Work,
) -> PyResult<Compared> {
    let paths = FilePaths::from(paths);
    let mut options: Options = parse_options(options)?;
    options.gallery = paths.report.is_some();
    let design = Design {
        paired,
        quantity: quantity.map(parse_quantity).transpose()?,
    };
    let comparison = work.run(|progress| {
        let mut sets = Vec::new();
        for (name, images) in named_sets {
            let sources = sources(images, &options.read)?;
            sets.push(ImageSet { name, sources });
        }
        let files = Files::new(&paths, sets.iter().flat_map(|set| &set.sources), &[])?;
        let mut comparison = compare_sets(&sets, design, &options, progress)?;
        for set in &mut comparison.sets {
            Warning::spell(&mut set.estimate.warnings, Interface::Python);
        }
        files.write_comparison(&comparison)?;
        Ok(comparison)
    })?;
    let estimates = comparison.sets.iter().map(|set| &set.estimate);
    Ok(Compared {
        all_sets: describe(&comparison),
        pair: comparison.pair().map(|pair| to_json(&pair)),
        set_texts: estimates.map(ToString::to_string).collect(),
    })
}

/// Each of `bits` is a width, and the bytes of `f32` values in raster order.
/// Returns the benchmark, and the text of our estimate in it.
#[pyfunction]
pub fn evaluate(
    images: Vec<Input>,
    bits: Vec<(usize, PyBackedBytes)>,
    options: &str,
    work: Work,
) -> PyResult<(Described, String)> {
    let options: Options = parse_options(options)?;
    let to_raster = |(width, bytes): (usize, PyBackedBytes)| {
        Raster::grey(width, bytemuck::pod_collect_to_vec(&bytes))
    };
    let bits: Vec<Raster> = bits.into_iter().map(to_raster).collect();
    let mut benchmark = work.run(|progress| {
        let sources = sources(images, &options.read)?;
        mirate_analysis::evaluate(&sources, &bits, &options, progress)
    })?;
    Warning::spell(&mut benchmark.ours.warnings, Interface::Python);
    Ok((describe(&benchmark), benchmark.ours.to_string()))
}

fn parse_quantity(name: &str) -> PyResult<Quantity> {
    Quantity::from_name(name).ok_or_else(|| {
        let names = Quantity::ALL.map(Quantity::name).join(", ");
        MirateError::new_err(format!("unknown quantity {name:?}; use one of {names}"))
    })
}
