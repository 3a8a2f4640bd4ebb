//! The files that a result is written to. They are checked before the work, and written after it.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use mirate_analysis::{
    Error, Estimate, Inputs, Output, OutputFault, Scores, SetComparison, Source,
};

use crate::{
    PlotFormat, comparison_csv, comparison_page, comparison_plot, estimate_csv, estimate_page,
    scores_csv,
};

/// The files that a user asks for.
#[derive(Clone, Debug, Default)]
pub struct FilePaths {
    /// The HTML page of an estimate or a comparison.
    pub report: Option<PathBuf>,
    /// The table with a row for each image.
    pub csv: Option<PathBuf>,
    /// The plot of a comparison.
    pub plot: Option<PathBuf>,
}

/// Files that were found to be writable.
#[derive(Debug, Default)]
pub struct Files {
    report: Option<Output>,
    csv: Option<Output>,
    plot: Option<(Output, PlotFormat)>,
}

impl Files {
    /// Checks that no file would replace another, one of the `sources`, or one of the `other_inputs`.
    pub fn new<'a>(
        paths: &FilePaths,
        sources: impl IntoIterator<Item = &'a Source>,
        other_inputs: &[&Path],
    ) -> Result<Self, Error> {
        let all = [&paths.report, &paths.csv, &paths.plot];
        let wanted: Vec<&PathBuf> = all.into_iter().flatten().collect();
        if wanted.is_empty() {
            // Listing the inputs takes time in a large collection.
            return Ok(Self::default());
        }
        if let Some(path) = wanted.iter().duplicates_by(|path| resolved(path)).next() {
            return Err(Error::Output {
                path: path.into(),
                fault: OutputFault::UsedTwice,
            });
        }
        let sources: Vec<Source> = sources.into_iter().cloned().collect();
        let inputs = Inputs::new(&sources, other_inputs);
        let output = |path| Output::new(path, &inputs);
        let plot = match &paths.plot {
            Some(path) => Some((output(path)?, PlotFormat::of(path)?)),
            None => None,
        };
        Ok(Self {
            report: paths.report.as_deref().map(output).transpose()?,
            csv: paths.csv.as_deref().map(output).transpose()?,
            plot,
        })
    }

    /// Writes the table and the report.
    pub fn write_estimate(&self, estimate: &Estimate) -> Result<(), Error> {
        if let Some(output) = &self.csv {
            output.write(estimate_csv(estimate)?)?;
        }
        if let Some(output) = &self.report {
            output.write(estimate_page(estimate)?)?;
        }
        Ok(())
    }

    /// Writes the table, the plot and the report.
    pub fn write_comparison(&self, comparison: &SetComparison) -> Result<(), Error> {
        if let Some(output) = &self.csv {
            output.write(comparison_csv(comparison)?)?;
        }
        if let Some((output, format)) = &self.plot {
            output.write(comparison_plot(comparison, *format)?)?;
        }
        if let Some(output) = &self.report {
            output.write(comparison_page(comparison)?)?;
        }
        Ok(())
    }

    /// Writes the table.
    pub fn write_scores(&self, scores: &Scores) -> Result<(), Error> {
        match &self.csv {
            Some(output) => output.write(scores_csv(scores)?),
            None => Ok(()),
        }
    }
}

/// One spelling for all paths to a file, whether or not it exists yet.
fn resolved(path: &Path) -> PathBuf {
    let in_resolved_folder = || {
        let folder = Path::new(".").join(path.parent()?);
        Some(folder.canonicalize().ok()?.join(path.file_name()?))
    };
    let existing = path.canonicalize().ok();
    existing.or_else(in_resolved_folder).unwrap_or(path.into())
}
