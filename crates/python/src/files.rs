//! Reports, tables and plots of results that Python holds as JSON.

use std::path::PathBuf;

use mirate_analysis::Error;
use mirate_report::{FilePaths, Files, PlotFormat, comparison_plot};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::errors::{MirateError, exception};

/// The files to write. They arrive as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Paths {
    report: Option<PathBuf>,
    csv: Option<PathBuf>,
    plot: Option<PathBuf>,
}

impl From<Paths> for FilePaths {
    fn from(paths: Paths) -> Self {
        Self {
            report: paths.report,
            csv: paths.csv,
            plot: paths.plot,
        }
    }
}

#[pyfunction]
pub fn write_estimate(estimate: &str, paths: Paths) -> PyResult<()> {
    write(estimate, paths, Files::write_estimate)
}

#[pyfunction]
pub fn write_comparison(comparison: &str, paths: Paths) -> PyResult<()> {
    write(comparison, paths, Files::write_comparison)
}

#[pyfunction]
pub fn write_scores(scores: &str, paths: Paths) -> PyResult<()> {
    write(scores, paths, Files::write_scores)
}

/// The plot of a comparison, for a notebook.
#[pyfunction]
pub fn plot_svg(comparison: &str) -> PyResult<Vec<u8>> {
    comparison_plot(&parse_result(comparison)?, PlotFormat::Svg).map_err(exception)
}

fn write<T: DeserializeOwned>(
    json: &str,
    paths: Paths,
    write_result: fn(&Files, &T) -> Result<(), Error>,
) -> PyResult<()> {
    let files = Files::new(&paths.into(), [], &[]).map_err(exception)?;
    write_result(&files, &parse_result(json)?).map_err(exception)
}

fn parse_result<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json)
        .map_err(|error| MirateError::new_err(format!("the result was altered: {error}")))
}
