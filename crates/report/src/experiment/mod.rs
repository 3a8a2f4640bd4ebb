//! An experiment's results as a figure and a table.

mod csv_table;
mod curves;
mod figure;
mod rows;
mod text_table;

use std::path::{Path, PathBuf};

use kuva::render::render::Scene;
use mirate_analysis::{Error, Inputs, Output};
use mirate_experiment::{Config, Results};

use crate::plot::{PlotFormat, diagram};
pub use text_table::results_text;

const PNG_SCALE: f32 = 2.0;

/// Writes `NAME.csv` if there are results, and `NAME.svg`, `.png` and `.pdf` if there is anything
/// to draw. Returns the files.
pub fn publish(
    config: &Config,
    results: Option<&Results>,
    folder: &Path,
    inputs: &Inputs,
) -> Result<Vec<PathBuf>, Error> {
    // All are encoded before any is written.
    let mut files = Vec::new();
    if let Some(results) = results {
        files.push(File {
            extension: "csv",
            content: csv_table::results_csv(config, results)?,
        });
        if !config.panels.is_empty() {
            files.extend(render(&figure::figure(config, results).draw())?);
        }
    } else {
        files.extend(render(&diagram::draw(&config.diagrams))?);
    }
    Output::folder(folder)?;
    let mut paths = Vec::new();
    for file in files {
        let path = folder.join(format!("{}.{}", config.name, file.extension));
        Output::new(&path, inputs)?.write(file.content)?;
        paths.push(path);
    }
    Ok(paths)
}

struct File {
    extension: &'static str,
    content: Vec<u8>,
}

fn render(scene: &Scene) -> Result<Vec<File>, Error> {
    let mut files = Vec::new();
    for format in PlotFormat::ALL {
        files.push(File {
            extension: format.extension(),
            content: format.encode(scene, PNG_SCALE)?,
        });
    }
    Ok(files)
}
