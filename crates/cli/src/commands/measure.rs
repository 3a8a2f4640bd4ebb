//! `estimate` and `compare`.

use anyhow::Result;
use mirate_analysis::{Design, ImageSet, Options, SetComparison, compare_sets, discover};
use mirate_report::{FilePaths, Files};

use super::set_names::set_names;
use super::{print_json, print_result};
use crate::arguments::{CompareArguments, EstimateArguments};
use crate::bar::Bar;

pub fn estimate(arguments: EstimateArguments) -> Result<()> {
    let paths = FilePaths {
        report: arguments.results.report,
        csv: arguments.results.csv,
        plot: None,
    };
    let mut options = Options::from(arguments.settings);
    options.gallery = paths.report.is_some();
    let sources = arguments.images.sources(&options.read)?;
    let files = Files::new(&paths, &sources, &[])?;

    let estimate = mirate_analysis::estimate(&sources, &options, &Bar::new())?;
    // The files are written even if the printing fails.
    let printed = print_result(&estimate, arguments.results.json);
    files.write_estimate(&estimate)?;
    printed
}

pub fn compare(arguments: CompareArguments) -> Result<()> {
    let paths = FilePaths {
        report: arguments.results.report,
        csv: arguments.results.csv,
        plot: arguments.plot,
    };
    let mut options = Options::from(arguments.settings);
    options.gallery = paths.report.is_some();
    let set_paths = [vec![arguments.first], arguments.others].concat();
    let mut sets = Vec::new();
    for (path, name) in set_paths.iter().zip(set_names(&set_paths)) {
        let sources = discover(&[path], &options.read)?;
        sets.push(ImageSet { name, sources });
    }
    let files = Files::new(&paths, sets.iter().flat_map(|set| &set.sources), &[])?;
    let design = Design {
        paired: arguments.paired,
        quantity: arguments.quantity,
    };

    let comparison = compare_sets(&sets, design, &options, &Bar::new())?;
    let printed = print_comparison(&comparison, arguments.results.json);
    files.write_comparison(&comparison)?;
    printed
}

/// The JSON of two sets has a shorter form.
fn print_comparison(comparison: &SetComparison, json: bool) -> Result<()> {
    match comparison.pair() {
        Some(pair) if json => print_json(&pair),
        _ => print_result(comparison, json),
    }
}
