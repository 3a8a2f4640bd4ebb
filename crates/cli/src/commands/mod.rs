//! What each subcommand does. Outputs are checked before the long work, and written after it.

mod maps;
mod measure;
mod run;
mod set_names;
mod stored;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use mirate_analysis::{Error, PassedOver, ReadOptions, Warning};
use serde::Serialize;

use crate::arguments::{Cli, Command, InspectArguments};

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Estimate(arguments) => measure::estimate(arguments),
        Command::Compare(arguments) => measure::compare(arguments),
        Command::Fit(arguments) => stored::fit(arguments),
        Command::Score(arguments) => stored::score(arguments),
        Command::Sample(arguments) => stored::sample(arguments),
        Command::Inspect(arguments) => inspect(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Completions { shell } => completions(shell),
    }
}

fn inspect(arguments: InspectArguments) -> Result<()> {
    let options = ReadOptions::from(arguments.reading);
    let sources = arguments.images.sources(&options)?;
    let (images, skipped) = mirate_analysis::inspect(&sources, &options).map_err(Error::from)?;
    for error in skipped {
        eprintln!("{}", Warning::Skipped(error.into()));
    }
    if let Some(files) = PassedOver::beside(&sources) {
        eprintln!("{}", Warning::PassedOver(files));
    }
    if arguments.json {
        print_json(&images)
    } else {
        print_line(mirate_report::inspection_text(&images))
    }
}

fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mirate", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

fn print_result(result: &(impl Serialize + Display), json: bool) -> Result<()> {
    if json {
        print_json(result)
    } else {
        print_line(result)
    }
}

fn print_json(result: &impl Serialize) -> Result<()> {
    print_line(serde_json::to_string_pretty(result)?)
}

/// `println!` without its panic on a closed pipe.
fn print_line(text: impl Display) -> Result<()> {
    Ok(io::stdout().write_all(format!("{text}\n").as_bytes())?)
}
