//! The `mirate` program: the command, in a process that Ctrl-C ends.

use std::env;
use std::process::{self, ExitCode};

use mirate_analysis::Output;

fn main() -> ExitCode {
    if let Err(error) = ctrlc::set_handler(exit_between_writes) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    mirate::run(env::args_os()).into()
}

fn exit_between_writes() {
    let _pause = Output::pause_writes();
    process::exit(mirate::INTERRUPTED.into());
}
