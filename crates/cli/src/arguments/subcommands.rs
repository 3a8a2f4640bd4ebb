//! The arguments of each subcommand.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use mirate_analysis::{Error, Quantity, ReadOptions, Source, demo, discover};

use super::grouping::Grouping;
use super::reading::Reading;
use super::settings::{MeasuringSettings, Settings};
use crate::Experiment;

#[derive(Debug, Args)]
pub struct EstimateArguments {
    #[command(flatten)]
    pub images: Images,
    #[command(flatten)]
    pub settings: MeasuringSettings,
    #[command(flatten)]
    pub results: Results,
}

#[derive(Debug, Args)]
pub struct CompareArguments {
    /// The first set: a folder or a stack.
    #[arg(value_name = "A")]
    pub first: PathBuf,
    /// The other sets. Each is tested against the first.
    #[arg(value_name = "B", required = true)]
    pub others: Vec<PathBuf>,
    /// Match images by name: the same scenes under each condition.
    #[arg(long)]
    pub paired: bool,
    /// The figure to compare [default: within-image, or redundancy if the images are too small].
    #[arg(long, value_parser = quantity())]
    pub quantity: Option<Quantity>,
    /// Plot the values and their differences, as .svg, .png or .pdf.
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub settings: MeasuringSettings,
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
    /// Keep the model as it was stored, where it would learn from each image's earlier pixels.
    #[arg(long)]
    pub no_adapt: bool,
    /// Print the result as JSON.
    #[arg(long)]
    pub json: bool,
    /// Write the scores of each image as CSV.
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub grouping: Grouping,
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
    /// The number of slices [default: 16 for a model of volumes, else 1].
    #[arg(long, value_name = "N")]
    pub slices: Option<usize>,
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
    #[command(flatten)]
    pub experiment: Experiment,
    /// List the jobs and do nothing.
    #[arg(long)]
    pub dry_run: bool,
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

fn quantity() -> impl TypedValueParser<Value = Quantity> {
    let value =
        |quantity: Quantity| PossibleValue::new(quantity.name()).aliases(quantity.aliases());
    PossibleValuesParser::new(Quantity::ALL.map(value))
        .map(|name| Quantity::from_name(&name).expect("only names and aliases are possible"))
}
