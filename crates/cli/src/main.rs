//! The `mirate` command: arguments, progress and output. It holds no formula.

mod arguments;
mod bar;
mod commands;
mod help;

use std::io;
use std::process::{self, ExitCode};

use clap::Parser;
use mirate_analysis::{Error, Interface, Output, ReadError, pool_size};

use arguments::Cli;

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen enough.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", message(&error));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    ctrlc::set_handler(exit_between_writes)?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(pool_size(cli.threads))
        .build_global()?;
    commands::run(cli.command)
}

fn exit_between_writes() {
    let _pause = Output::pause_writes();
    process::exit(INTERRUPTED);
}

/// The message of an error, with options spelt as on the command line.
fn message(error: &anyhow::Error) -> String {
    if let Some(error) = error.downcast_ref::<Error>() {
        error.message(Interface::Command)
    } else if let Some(error) = error.downcast_ref::<ReadError>() {
        error.message(Interface::Command)
    } else {
        error.to_string()
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}
