//! What Python takes from the command's crate: the command itself, and experiments.

use std::ffi::OsString;
use std::mem;
use std::path::PathBuf;

use mirate::Experiment;
use mirate_analysis::Output;
use pyo3::prelude::*;

use crate::convert::{Described, to_json};
use crate::errors::{MirateError, experiment_exception};
use crate::work::Work;

/// Carries out a command line without the GIL, and returns its exit status.
#[pyfunction]
pub fn command(py: Python, command_line: Vec<OsString>) -> u8 {
    py.detach(|| mirate::run(command_line))
}

/// Waits for the files that are being written, and lets no other begin. The process must then end.
#[pyfunction]
pub fn stop_writes() {
    mem::forget(Output::pause_writes());
}

/// Runs an experiment. Returns what it did, and the files that it wrote.
#[pyfunction]
pub fn run(
    config: PathBuf,
    data: Vec<PathBuf>,
    out: PathBuf,
    quick: bool,
    shard: Option<&str>,
    work: Work,
) -> PyResult<(Described, Vec<PathBuf>)> {
    let shard = shard.map(str::parse).transpose();
    let experiment = Experiment {
        config,
        data,
        out,
        quick,
        shard: shard.map_err(|remedy| MirateError::new_err(format!("invalid shard: {remedy}")))?,
    };
    let outcome = work.run(|progress| Ok(experiment.run(progress)))?;
    let outcome = outcome.map_err(experiment_exception)?;

    let mut lines = vec![outcome.tally()];
    lines.extend(outcome.table.clone());
    lines.extend(
        outcome
            .warnings
            .iter()
            .map(|warning| format!("Note: {warning}")),
    );
    let described = Described {
        json: to_json(&outcome),
        text: lines.join("\n"),
    };
    Ok((described, outcome.files))
}
