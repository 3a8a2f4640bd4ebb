//! The `mirate` command: arguments, progress and output. It holds no formula.

mod arguments;
mod bar;
mod commands;
mod help;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use mirate_analysis::Output;

use arguments::Cli;

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    ctrlc::set_handler(|| Output::exit(INTERRUPTED))?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, usize::from))
        .build_global()?;
    commands::run(cli.command)
}
