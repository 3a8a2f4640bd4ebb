//! An experiment's results as a figure and a table.

mod csv_table;
mod curves;
mod figure;
mod rows;
mod text_table;

use std::path::{Path, PathBuf};

use kuva::backend::svg::SvgBackend;
use kuva::render::render::Scene;
use kuva::{PdfBackend, RasterBackend};
use mirate_analysis::{Error, Inputs, Output};
use mirate_experiment::{Config, Results};

use crate::encoding_failed;
use crate::plot::diagram;
pub use text_table::results_text;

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

fn render(scene: &Scene) -> Result<[File; 3], Error> {
    let svg = SvgBackend::new().render_scene(scene);
    let png = RasterBackend::new().with_scale(2.0).render_scene(scene);
    let pdf = PdfBackend::new().render_scene(scene);
    Ok([
        File {
            extension: "svg",
            content: svg.into_bytes(),
        },
        File {
            extension: "png",
            content: png.map_err(encoding_failed)?,
        },
        File {
            extension: "pdf",
            content: pdf.map_err(encoding_failed)?,
        },
    ])
}
