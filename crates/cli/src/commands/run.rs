//! `run`: an experiment from a TOML file.

use std::path::PathBuf;

use anyhow::Result;
use mirate_analysis::{Inputs, Interface};
use mirate_experiment::{Config, Shard};
use mirate_report::{publish, results_text};

use super::print_line;
use crate::arguments::RunArguments;
use crate::bar::Bar;

pub fn run(arguments: RunArguments) -> Result<()> {
    let mut config = Config::load(&arguments.config)?;
    if !arguments.data.is_empty() {
        config = config.with_data(arguments.data.clone());
    }
    if arguments.quick {
        config = config.quick();
    }
    if arguments.dry_run {
        return list_jobs(&config, arguments.shard);
    }
    let files = if config.diagrams.is_empty() {
        run_jobs(&config, &arguments)?
    } else {
        let inputs = Inputs::new(&[], &[&arguments.config]);
        publish(&config, None, &arguments.out, &inputs)?
    };
    for file in files {
        eprintln!("Wrote {}", file.display());
    }
    Ok(())
}

fn list_jobs(config: &Config, shard: Option<Shard>) -> Result<()> {
    let jobs = match shard {
        Some(shard) => shard.jobs(config),
        None => config.jobs(),
    };
    for job in &jobs {
        print_line(job)?;
    }
    print_line(format!("{} jobs", jobs.len()))
}

/// Returns the files that were written. A shard has no results, and writes none.
fn run_jobs(config: &Config, arguments: &RunArguments) -> Result<Vec<PathBuf>> {
    let store = arguments.out.join("jobs");
    let run = mirate_experiment::run(config, &store, arguments.shard, &Bar::new())?;
    for warning in &run.warnings {
        eprintln!("Note: {}", warning.message(Interface::Config));
    }
    eprintln!(
        "{} jobs computed, {} found in the store",
        run.computed, run.reused
    );
    let Some(results) = run.results else {
        return Ok(Vec::new());
    };
    let inputs = Inputs::new(&run.sources, &[&arguments.config]);
    let files = publish(config, Some(&results), &arguments.out, &inputs)?;
    print_line(results_text(&results))?;
    Ok(files)
}
