//! The arguments of each subcommand.

use std::path::PathBuf;

use clap::Args;
use mirate_analysis::{Error, ReadOptions, Source, demo, discover};

use super::reading::Reading;
use super::settings::Settings;

#[derive(Debug, Args)]
pub struct EstimateArguments {
    #[command(flatten)]
    pub images: Images,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub results: Results,
}

#[derive(Debug, Args)]
pub struct CompareArguments {
    /// The first set: a folder or a stack.
    pub a: PathBuf,
    /// The second set.
    pub b: PathBuf,
    /// Match images by name: the same scenes under two conditions.
    #[arg(long)]
    pub paired: bool,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub results: Results,
}

#[derive(Debug, Args)]
pub struct FitArguments {
    #[command(flatten)]
    pub images: Images,
    /// The model file to write.
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub struct ScoreArguments {
    /// A file that `mirate fit` wrote.
    pub model: PathBuf,
    #[command(flatten)]
    pub images: Images,
    /// Write a map of each image here, as a picture and as .npy.
    #[arg(long, value_name = "DIR")]
    pub maps: Option<PathBuf>,
    /// Print the result as JSON.
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct SampleArguments {
    /// A file that `mirate fit` wrote.
    pub model: PathBuf,
    /// Width and height.
    #[arg(long, value_name = "WxH", default_value = "256x256", value_parser = size)]
    pub size: Size,
    /// The .png or .npy file to write.
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The root of all randomness.
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Debug, Args)]
pub struct InspectArguments {
    #[command(flatten)]
    pub images: Images,
    /// Print the result as JSON.
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct RunArguments {
    /// The experiment.
    pub config: PathBuf,
    /// Images to use in place of the config's.
    #[arg(long, value_name = "DIR")]
    pub data: Vec<PathBuf>,
    /// The folder for the figure, the table and the store of finished jobs.
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub out: PathBuf,
    /// One repeat, with at most 100,000 patches.
    #[arg(long)]
    pub quick: bool,
    /// List the jobs and do nothing.
    #[arg(long)]
    pub dry_run: bool,
    /// Do only part I of N of the jobs, counted from 1.
    #[arg(long, value_name = "I/N")]
    pub shard: Option<mirate_experiment::Shard>,
}

#[derive(Debug, Args)]
pub struct Images {
    /// Image files, or folders to search for them.
    #[arg(value_name = "PATH", required_unless_present = "demo")]
    paths: Vec<PathBuf>,
    /// Use the built-in photographs.
    #[arg(long, conflicts_with = "paths")]
    demo: bool,
}

impl Images {
    pub fn sources(&self, options: &ReadOptions) -> Result<Vec<Source>, Error> {
        if self.demo {
            return Ok(demo());
        }
        Ok(discover(&self.paths, options)?)
    }
}

#[derive(Debug, Args)]
pub struct Results {
    /// Print the result as JSON.
    #[arg(long)]
    pub json: bool,
    /// Write a self-contained HTML report.
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write the figures of each image as CSV.
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

fn size(text: &str) -> Result<Size, &'static str> {
    const REMEDY: &str = "write the width and height as in 512x384";
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or(REMEDY)?;
    Ok(Size {
        width: width.parse().or(Err(REMEDY))?,
        height: height.parse().or(Err(REMEDY))?,
    })
}
