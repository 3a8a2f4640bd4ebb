//! `estimate` and `compare`.

use std::path::absolute;

use anyhow::{Result, bail};
use mirate_analysis::{Error, Estimate, Inputs, Options, Output, Source, discover};
use mirate_report::{comparison_page, estimate_page, images_csv};

use super::print_result;
use crate::arguments::{CompareArguments, EstimateArguments, Results};
use crate::bar::Bar;

pub fn estimate(arguments: EstimateArguments) -> Result<()> {
    let results = arguments.results;
    let mut options = Options::from(arguments.settings);
    options.gallery = results.report.is_some();
    let sources = arguments.images.sources(&options.read)?;
    let files = Files::new(&results, &sources)?;

    let estimate = mirate_analysis::estimate(&sources, &options, &Bar::new())?;
    // The files are written even if the printing fails.
    let printed = print_result(&estimate, results.json);
    files.write(|| estimate_page(&estimate), &[&estimate])?;
    printed
}

pub fn compare(arguments: CompareArguments) -> Result<()> {
    let results = arguments.results;
    let mut options = Options::from(arguments.settings);
    options.gallery = results.report.is_some();
    let a = discover(&[arguments.a], &options.read)?;
    let b = discover(&[arguments.b], &options.read)?;
    let files = Files::new(&results, &[&a[..], &b].concat())?;

    let comparison = mirate_analysis::compare(&a, &b, arguments.paired, &options, &Bar::new())?;
    let printed = print_result(&comparison, results.json);
    let estimates = [&comparison.a, &comparison.b];
    files.write(|| comparison_page(&comparison), &estimates)?;
    printed
}

/// The files that were asked for beside the printed result.
#[derive(Default)]
struct Files {
    report: Option<Output>,
    csv: Option<Output>,
}

impl Files {
    fn new(results: &Results, sources: &[Source]) -> Result<Self> {
        match (&results.report, &results.csv) {
            // Listing the inputs takes time in a large collection.
            (None, None) => return Ok(Self::default()),
            (Some(report), Some(csv)) if absolute(report)? == absolute(csv)? => {
                bail!(
                    "{}: the report and the table need different files",
                    csv.display()
                );
            }
            _ => {}
        }
        let inputs = Inputs::new(sources, &[]);
        let output = |path| Output::new(path, &inputs);
        Ok(Self {
            report: results.report.as_deref().map(output).transpose()?,
            csv: results.csv.as_deref().map(output).transpose()?,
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
