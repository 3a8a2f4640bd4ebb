//! `reproduce-figure`: the files in `configs/`, run and drawn.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mirate_analysis::{Inputs, Silent};
use mirate_experiment::{Config, Results};

use crate::{table, workspace};

pub fn reproduce(figure: &str, data: Option<PathBuf>, out: &Path, quick: bool) -> Result<()> {
    let run = |name: &str| -> Result<(Config, Option<Results>, Inputs)> {
        let config = Config::load(&workspace("configs").join(format!("{name}.toml")))?
            .with_data(Vec::from_iter(data.clone()));
        let config = if quick { config.quick() } else { config };
        if !config.diagrams.is_empty() {
            return Ok((config, None, Inputs::default()));
        }
        eprintln!("{name}: {} jobs", config.jobs().len());
        let run = mirate_experiment::run(&config, &out.join("jobs"), None, &Silent)?;
        run.warnings
            .iter()
            .for_each(|warning| eprintln!("Note: {warning}"));
        Ok((config, run.results, Inputs::new(&run.sources, &[])))
    };
    let figures = if figure == "all" {
        vec!["1", "2", "3", "4", "5", "6", "7", "table"]
    } else {
        vec![figure]
    };
    for figure in figures {
        let files = if figure == "table" {
            table::write(
                &table::CONFIGS
                    .iter()
                    .filter_map(|name| run(name).map(|run| run.1).transpose())
                    .collect::<Result<Vec<_>>>()?,
                out,
            )?
        } else {
            let (config, results, inputs) = run(&format!("figure-{figure}"))?;
            mirate_report::publish(&config, results.as_ref(), out, &inputs)?
        };
        files.iter().for_each(|file| println!("{}", file.display()));
    }
    Ok(())
}
