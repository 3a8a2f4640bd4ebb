//! `run`: an experiment from a TOML file.

use anyhow::Result;

use super::print_line;
use crate::Experiment;
use crate::arguments::RunArguments;
use crate::bar::Bar;

pub fn run(arguments: RunArguments) -> Result<()> {
    if arguments.dry_run {
        return list_jobs(&arguments.experiment);
    }
    let outcome = arguments.experiment.run(&Bar::new())?;
    for warning in &outcome.warnings {
        eprintln!("Note: {warning}");
    }
    eprintln!("{}", outcome.tally());
    if let Some(table) = &outcome.table {
        print_line(table)?;
    }
    for file in &outcome.files {
        eprintln!("Wrote {}", file.display());
    }
    Ok(())
}

fn list_jobs(experiment: &Experiment) -> Result<()> {
    let jobs = experiment.jobs()?;
    for job in &jobs {
        print_line(job)?;
    }
    print_line(format!("{} jobs", jobs.len()))
}
