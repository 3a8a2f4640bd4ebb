//! The `mirate` command: arguments, progress and output. It holds no formula.
//!
//! The program and the Python package both call [`run`]. Ending the process is left to them.

mod arguments;
mod bar;
mod commands;
mod experiment;
mod help;

use std::ffi::OsString;
use std::io;

use clap::Parser;
use mirate_analysis::{Error, Interface, ReadError, pool_size};

use arguments::Cli;
pub use experiment::{Experiment, Outcome};

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const WRONG_USAGE: u8 = 2;

/// The exit status that shells report for a command that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

/// Carries out a command line, whose first word is the program, and returns its exit status.
pub fn run(command_line: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(command_line) {
        Ok(cli) => cli,
        Err(usage) => return print_usage(&usage),
    };
    match run_on_threads(cli) {
        Ok(()) => SUCCESS,
        // A reader such as `head` has seen enough.
        Err(error) if is_broken_pipe(&error) => SUCCESS,
        Err(error) => {
            eprintln!("error: {}", message(&error));
            FAILURE
        }
    }
}

/// Prints the help, the version, or what is wrong with the command line.
fn print_usage(usage: &clap::Error) -> u8 {
    // If the stream is closed, there is nowhere to say so.
    let _ = usage.print();
    if usage.use_stderr() {
        WRONG_USAGE
    } else {
        SUCCESS
    }
}

fn run_on_threads(cli: Cli) -> anyhow::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(pool_size(cli.threads))
        .build()?;
    pool.install(|| commands::run(cli.command))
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
