//! `estimate` and `compare`.

use std::path::{PathBuf, absolute};

use anyhow::{Result, bail};
use mirate_analysis::{Error, Estimate, Inputs, Options, Output, Source, discover};
use mirate_report::{comparison_page, estimate_page, images_csv};

use super::show;
use crate::arguments::{Images, Results};
use crate::bar::Bar;

pub fn estimate(images: &Images, options: Options, results: &Results) -> Result<()> {
    let sources = images.sources(&options.read)?;
    let (files, options) = (
        Files::new(results, &sources)?,
        Options {
            gallery: results.report.is_some(),
            ..options
        },
    );
    let estimate = mirate_analysis::estimate(&sources, &options, &Bar::new())?;
    let shown = show(&estimate, || &estimate, results.json);
    files
        .write(|| estimate_page(&estimate), &[&estimate])
        .and(shown)
}

pub fn compare(
    [a, b]: [PathBuf; 2],
    paired: bool,
    options: Options,
    results: &Results,
) -> Result<()> {
    let (a, b) = (
        discover(&[a], &options.read)?,
        discover(&[b], &options.read)?,
    );
    let (files, options) = (
        Files::new(results, &[&a[..], &b].concat())?,
        Options {
            gallery: results.report.is_some(),
            ..options
        },
    );
    let comparison = mirate_analysis::compare(&a, &b, paired, &options, &Bar::new())?;
    let shown = show(&comparison, || &comparison, results.json);
    files
        .write(
            || comparison_page(&comparison),
            &[&comparison.a, &comparison.b],
        )
        .and(shown)
}

/// The files that were asked for beside the printed result.
struct Files {
    report: Option<Output>,
    csv: Option<Output>,
}

impl Files {
    fn new(Results { report, csv, .. }: &Results, sources: &[Source]) -> Result<Self> {
        if let (Some(report), Some(csv)) = (report, csv)
            && absolute(report)? == absolute(csv)?
        {
            bail!(
                "{}: the report and the table need different files",
                csv.display()
            );
        }
        let inputs = if report.is_some() || csv.is_some() {
            Inputs::new(sources, &[])
        } else {
            Inputs::default()
        };
        let output = |path: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| Output::new(path, &inputs))
                .transpose()
        };
        Ok(Self {
            report: output(report)?,
            csv: output(csv)?,
        })
    }

    fn write(
        self,
        page: impl FnOnce() -> Result<String, Error>,
        estimates: &[&Estimate],
    ) -> Result<()> {
        if let Some(output) = self.csv {
            output.write(images_csv(estimates)?)?;
        }
        if let Some(output) = self.report {
            output.write(page()?)?;
        }
        Ok(())
    }
}
