//! Tasks for the project itself: `cargo xtask --help`.

mod bench;
mod calibrate;
mod figures;
mod prior;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use mirate_analysis::{Channels, ReadOptions};
use mirate_models::Prior;

/// Tasks for the mirate project.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Reproduce a figure of the paper, or the numbers in its text.
    ReproduceFigure {
        /// `all` is figures 1 to 7 and the table; `beyond` shows the newer models.
        #[arg(value_parser = ["1", "2", "3", "4", "5", "6", "7", "table", "all", "beyond"])]
        figure: String,
        /// The images [default: the built-in photographs].
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// The folder for the figures and the store of finished jobs.
        #[arg(long, value_name = "DIR", default_value = "results")]
        out: PathBuf,
        /// One pair of 100,000 patches in place of ten pairs of a million.
        #[arg(long)]
        quick: bool,
    },
    /// Count false and true differences, and check entropy rates, on simulated images.
    Calibrate {
        /// The simulated studies of each design.
        #[arg(long, value_name = "N", default_value_t = 100)]
        trials: u64,
    },
    /// Train the weights that networks start from, on simulated images.
    TrainPrior {
        /// The priors to train [default: all].
        #[arg(value_parser = Prior::ALL.map(|prior| prior.name))]
        names: Vec<String>,
        /// The root of all randomness.
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Time mirate beside its peers and its floors.
    Bench {
        /// The parts to run [default: all].
        parts: Vec<bench::Part>,
        /// The images [default: the built-in photographs].
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// The channels to read, such as all.
        #[arg(long)]
        channel: Option<Channels>,
        /// Read the data as one volume.
        #[arg(long)]
        volume: bool,
        /// A Python that has the peers' packages [default: a new environment under target/].
        #[arg(long, value_name = "FILE")]
        python: Option<PathBuf>,
        /// Make the workloads this many times larger.
        #[arg(long, value_name = "N", default_value_t = 1)]
        scale: usize,
    },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::ReproduceFigure {
            figure,
            data,
            out,
            quick,
        } => figures::reproduce(&figure, data.as_deref(), &out, quick),
        Task::Calibrate { trials } => calibrate::run(trials),
        Task::TrainPrior { names, seed } => prior::train(&names, seed),
        Task::Bench {
            parts,
            data,
            channel,
            volume,
            python,
            scale,
        } => {
            let read = ReadOptions {
                channel,
                volume,
                ..ReadOptions::default()
            };
            bench::run(&parts, data, &read, python, scale)
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A path within the workspace.
fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
