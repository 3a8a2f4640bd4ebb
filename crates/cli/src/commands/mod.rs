//! What each subcommand does. Outputs are checked before the long work, and written after it.

mod measure;
mod run;
mod stored;

use std::fmt::Display;
use std::io::{self, Write};

use clap::CommandFactory;
use mirate_analysis::{ReadOptions, inspect};
use serde::Serialize;

use crate::arguments::{Cli, Command};

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Estimate {
            images,
            settings,
            results,
        } => measure::estimate(&images, settings.into(), &results),
        Command::Compare {
            a,
            b,
            paired,
            settings,
            results,
        } => measure::compare([a, b], paired, settings.into(), &results),
        Command::Fit {
            images,
            out,
            settings,
        } => stored::fit(&images, &out, &settings.into()),
        Command::Score {
            model,
            images,
            maps,
            json,
            reading,
        } => stored::score(&model, &images, &reading.into(), maps.as_deref(), json),
        Command::Sample {
            model,
            size,
            out,
            seed,
        } => stored::sample(&model, size, seed, &out),
        Command::Run(arguments) => run::run(arguments),
        Command::Inspect {
            images,
            json,
            reading,
        } => {
            let options: ReadOptions = reading.into();
            let (images, skipped) = inspect(&images.sources(&options)?, &options)?;
            skipped
                .iter()
                .for_each(|error| eprintln!("Skipped {error}"));
            show(&images, || mirate_report::inspection_text(&images), json)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mirate", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn show<T: Display>(
    result: &impl Serialize,
    text: impl FnOnce() -> T,
    json: bool,
) -> anyhow::Result<()> {
    if json {
        say(serde_json::to_string_pretty(result)?)
    } else {
        say(text())
    }
}

/// `println!` without its panic on a closed pipe.
fn say(text: impl Display) -> anyhow::Result<()> {
    Ok(io::stdout().write_all(format!("{text}\n").as_bytes())?)
}
