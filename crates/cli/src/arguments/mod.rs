//! The command line.

mod grouping;
mod reading;
mod settings;
mod subcommands;

use std::num::NonZeroUsize;

use clap::{Parser, Subcommand};

use crate::help;
pub use subcommands::{
    CompareArguments, EstimateArguments, FitArguments, InspectArguments, RunArguments,
    SampleArguments, ScoreArguments, Size,
};

/// Measure how redundant images are: a lower bound on their multi-information rate, in bits per pixel.
#[derive(Debug, Parser)]
#[command(name = "mirate", bin_name = "mirate", version, after_help = help::MAIN)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use, up to four for each core [default: all cores]. No result depends on it.
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Give a lower bound on the redundancy of images, with its interval.
    #[command(after_help = help::ESTIMATE)]
    Estimate(EstimateArguments),
    /// Test whether sets of images differ in redundancy from the first.
    #[command(after_help = help::COMPARE)]
    Compare(CompareArguments),
    /// Fit a model and store it.
    #[command(after_help = help::FIT)]
    Fit(FitArguments),
    /// Score images with a stored model, and map each pixel's surprise.
    #[command(after_help = help::SCORE)]
    Score(ScoreArguments),
    /// Draw an image from a stored model.
    #[command(after_help = help::SAMPLE)]
    Sample(SampleArguments),
    /// Show what is read from each image.
    #[command(after_help = help::INSPECT)]
    Inspect(InspectArguments),
    /// Run an experiment from a TOML file.
    #[command(after_help = help::RUN)]
    Run(RunArguments),
    /// Print a completion script for a shell.
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}
