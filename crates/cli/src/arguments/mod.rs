//! The command line.

mod reading;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use mirate_analysis::{
    Effort, Error, ModelKind, Options, ReadOptions, Source, TransformChoice, demo, discover,
};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::help;
use reading::Reading;

/// Measure how redundant images are: a lower bound on their multi-information rate, in bits per pixel.
#[derive(Debug, Parser)]
#[command(name = "mirate", version, after_help = help::MAIN)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: all cores]. No result depends on it.
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), display_order = 100)]
    pub threads: Option<u16>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Give a lower bound on the redundancy of images, with its interval.
    #[command(after_help = help::ESTIMATE)]
    Estimate {
        #[command(flatten)]
        images: Images,
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        results: Results,
    },
    /// Test whether two sets of images differ in redundancy.
    #[command(after_help = help::COMPARE)]
    Compare {
        /// The first set: a folder or a stack.
        a: PathBuf,
        /// The second set.
        b: PathBuf,
        /// Match images by name: the same scenes under two conditions.
        #[arg(long)]
        paired: bool,
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        results: Results,
    },
    /// Fit a model and store it.
    #[command(after_help = help::FIT)]
    Fit {
        #[command(flatten)]
        images: Images,
        /// The model file to write.
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Score images with a stored model, and map each pixel's surprise.
    #[command(after_help = help::SCORE)]
    Score {
        /// A file that `mirate fit` wrote.
        model: PathBuf,
        #[command(flatten)]
        images: Images,
        /// Write a map of each image here, as a picture and as .npy.
        #[arg(long, value_name = "DIR")]
        maps: Option<PathBuf>,
        /// Print the result as JSON.
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Draw an image from a stored model.
    #[command(after_help = help::SAMPLE)]
    Sample {
        /// A file that `mirate fit` wrote.
        model: PathBuf,
        /// Width and height.
        #[arg(long, value_name = "WxH", default_value = "256x256", value_parser = size)]
        size: (usize, usize),
        /// The .png or .npy file to write.
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// The root of all randomness.
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Show what is read from each image.
    #[command(after_help = help::INSPECT)]
    Inspect {
        #[command(flatten)]
        images: Images,
        /// Print the result as JSON.
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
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

#[derive(Debug, Args)]
pub struct Images {
    /// Image files, or folders to search for them.
    #[arg(value_name = "PATH", required_unless_present = "demo")]
    paths: Vec<PathBuf>,
    /// Use the built-in photographs.
    #[arg(long, conflicts_with = "paths")]
    demo: bool,
}

#[derive(Debug, Args)]
pub struct Settings {
    /// The models to fit beside the Gaussian [default: conditional-gsm,network].
    #[arg(long = "model", value_name = "MODEL", value_delimiter = ',')]
    #[arg(value_parser = named::<ModelKind>(&ModelKind::FITTED.map(ModelKind::name)))]
    models: Vec<ModelKind>,
    /// How much work to do. More gives a tighter bound.
    #[arg(long, default_value = "standard", value_parser = named::<Effort>(&["quick", "standard", "thorough"]))]
    effort: Effort,
    /// The radius of every model's neighbourhood, from 1 to 16 [default: each model's own].
    #[arg(long, value_name = "N")]
    radius: Option<usize>,
    /// The curve that values go through first.
    #[arg(long, default_value = "auto", value_parser = named::<TransformChoice>(&["auto", "log", "rank", "none"]))]
    transform: TransformChoice,
    /// The root of all randomness.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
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

impl Images {
    pub fn sources(&self, options: &ReadOptions) -> Result<Vec<Source>, Error> {
        Ok(if self.demo {
            demo()
        } else {
            discover(&self.paths, options)?
        })
    }
}

impl From<Settings> for Options {
    fn from(
        Settings {
            models,
            effort,
            radius,
            transform,
            seed,
            reading,
        }: Settings,
    ) -> Self {
        Self {
            models,
            effort,
            radius,
            transform,
            seed,
            read: reading.into(),
            gallery: false,
        }
    }
}

/// A choice among the names that a type has in JSON.
fn named<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names)
        .try_map(|name| T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(name)))
}

fn size(text: &str) -> Result<(usize, usize), &'static str> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or("write the width and height as in 512x384")
}
