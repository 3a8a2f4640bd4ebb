//! `run`: an experiment from a TOML file.

use anyhow::Result;
use mirate_analysis::Inputs;
use mirate_experiment::Config;
use mirate_report::{publish, results_text};

use super::say;
use crate::arguments::RunArguments;
use crate::bar::Bar;

pub fn run(
    RunArguments {
        config: path,
        data,
        out,
        quick,
        dry_run,
        shard,
    }: RunArguments,
) -> Result<()> {
    let mut config = Config::load(&path)?;
    if !data.is_empty() {
        config = config.with_data(data);
    }
    if quick {
        config = config.quick();
    }
    if dry_run {
        let jobs = shard.map_or_else(|| config.jobs(), |shard| shard.jobs(&config));
        jobs.iter().try_for_each(say)?;
        return say(format!("{} jobs", jobs.len()));
    }
    let files = if config.diagrams.is_empty() {
        let run = mirate_experiment::run(&config, &out.join("jobs"), shard, &Bar::new())?;
        run.warnings
            .iter()
            .for_each(|warning| eprintln!("Note: {warning}"));
        eprintln!(
            "{} jobs computed, {} found in the store",
            run.computed, run.reused
        );
        let Some(results) = run.results else {
            return Ok(());
        };
        let files = publish(
            &config,
            Some(&results),
            &out,
            &Inputs::new(&run.sources, &[&path]),
        )?;
        say(results_text(&results))?;
        files
    } else {
        publish(&config, None, &out, &Inputs::new(&[], &[&path]))?
    };
    files
        .iter()
        .for_each(|file| eprintln!("Wrote {}", file.display()));
    Ok(())
}
