//! The TOML file. `docs/experiments.md` describes every key.

mod data;
mod extents;
mod plots;
mod sweep;
mod values;

use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use mirate_analysis::ModelKind;
use mirate_analysis::steps::judge;
use serde::Deserialize;
use toml::Spanned;

pub(crate) use data::{Data, Field};
pub use plots::{Abscissa, Bars, Diagram, Level, Ordinate, Panel};
pub(crate) use sweep::Sweep;
use values::{Count, List};

use crate::job::Series;
use crate::{Error, Job};

/// The most jobs that one config may expand into.
const MAX_JOBS: usize = 100_000;

/// The patches for training and for testing in a quick run.
const QUICK_PATCHES: usize = 100_000;

type Patches = Count<1000, 100_000_000>;

/// An experiment whose settings have all been checked.
#[derive(Clone, Debug)]
pub struct Config {
    /// The name of the file without its extension, which names the outputs.
    pub name: String,
    /// The plots of the results.
    pub panels: Vec<Panel>,
    /// Drawings of stencils.
    pub diagrams: Vec<Diagram>,
    pub(crate) seed: u64,
    pub(crate) repeats: usize,
    pub(crate) split: Holdout,
    pub(crate) marginal: MarginalKind,
    pub(crate) data: Data,
    pub(crate) series: Vec<Series>,
    pub(crate) shrinking: Option<Shrinking>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    seed: u64,
    repeats: Option<Count<1, 1000>>,
    #[serde(default)]
    split: Holdout,
    #[serde(default)]
    marginal: MarginalKind,
    train: Option<Patches>,
    test: Option<Patches>,
    #[serde(default)]
    data: Data,
    #[serde(default)]
    sweep: Vec<Spanned<Sweep>>,
    #[serde(default)]
    panel: Vec<Spanned<Panel>>,
    #[serde(default)]
    diagram: Vec<Spanned<Diagram>>,
}

/// Where the test patches come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Holdout {
    /// Other images, in two folds.
    #[default]
    Images,
    /// Fresh patches of the training images, as in the paper.
    Patches,
}

/// How the entropy of one pixel is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MarginalKind {
    /// From the counts of the levels, as in `estimate`.
    #[default]
    Exact,
    /// From a jackknifed histogram of dithered pixels, as in the paper.
    Jackknife,
}

/// How far a quick run cuts an experiment down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shrinking {
    pub patches: usize,
    pub parts: usize,
}

/// A place in the file and what is wrong there.
struct Fault {
    span: Range<usize>,
    message: String,
}

impl Fault {
    /// What makes the fault of a table from its message.
    fn at<T>(table: &Spanned<T>) -> impl Fn(String) -> Self {
        |message| Self {
            span: table.span(),
            message,
        }
    }
}

impl Config {
    /// Reads and checks a config. Paths in it are relative to its folder.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(|cause| mirate_analysis::Error::Io {
            path: path.into(),
            cause,
        })?;
        Self::parse(&text, path).map_err(|Fault { span, message }| {
            let before = text.bytes().take(span.start);
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            Error::Config {
                path: path.into(),
                line,
                message: message.split_whitespace().join(" "),
            }
        })
    }

    /// The same experiment on other images. One that names its data sets then refuses to run.
    pub fn with_data(mut self, paths: Vec<PathBuf>) -> Self {
        self.data.paths = List(paths);
        self
    }

    /// The same experiment with one repeat, at most 100,000 patches for training and for testing,
    /// and a quarter of the steps of each minibatch fit.
    pub fn quick(self) -> Self {
        self.shrunk(QUICK_PATCHES, 4)
    }

    /// The same experiment with one repeat, at most `patches` for training and for testing, and
    /// one step in `parts` of each minibatch fit.
    pub fn shrunk(mut self, patches: usize, parts: usize) -> Self {
        self.repeats = 1;
        self.shrinking = Some(Shrinking { patches, parts });
        for Series { job, .. } in &mut self.series {
            job.train = job.train.min(patches);
            job.test = job.test.min(patches);
            job.method.shorten(parts);
        }
        self
    }

    /// Every job once, with those that can share samples next to each other.
    pub fn jobs(&self) -> Vec<Job> {
        let series = self.series.iter();
        let jobs = series.flat_map(|series| self.repeats_of(&series.job));
        let distinct = jobs.unique_by(|job| format!("{job:?}"));
        distinct.sorted_by_cached_key(Job::batch).collect()
    }

    /// The names of the data sets, in the config's order. If it names none, there is one empty name.
    pub fn data_names(&self) -> Vec<&str> {
        self.data.names()
    }

    /// The job in each of its repeats.
    pub(crate) fn repeats_of(&self, job: &Job) -> impl Iterator<Item = Job> {
        let repeats = if job.is_analytic() { 1 } else { self.repeats };
        (0..repeats).map(|repeat| Job {
            repeat,
            ..job.clone()
        })
    }

    /// The model that chooses the layout of the cells for all jobs.
    pub(crate) fn judge(&self) -> ModelKind {
        let kinds = self
            .series
            .iter()
            .filter_map(|series| series.job.method.kind());
        judge(&kinds.chain([ModelKind::Gsm]).collect_vec())
    }

    fn parse(text: &str, path: &Path) -> Result<Self, Fault> {
        let mut file: File = toml::from_str(text).map_err(|error| Fault {
            span: error.span().unwrap_or_default(),
            message: error.message().to_owned(),
        })?;
        if file.sweep.is_empty() == file.diagram.is_empty() {
            let message = "a config needs either [[sweep]] tables, which say what to fit, \
                or [[diagram]] tables";
            return Err(Fault {
                span: 0..0,
                message: message.into(),
            });
        }
        file.data.check()?;
        file.data.resolve_paths(path);
        let stem = path.file_stem().unwrap_or_default();
        let mut config = Self {
            name: stem.to_string_lossy().into_owned(),
            panels: Vec::new(),
            diagrams: Vec::new(),
            seed: file.seed,
            repeats: file.repeats.map_or(1, |count| count.0),
            split: file.split,
            marginal: file.marginal,
            data: file.data,
            series: Vec::new(),
            shrinking: None,
        };
        let sizes =
            [file.train, file.test].map(|patches| patches.map_or(1_000_000, |count| count.0));
        for (number, sweep) in file.sweep.iter().enumerate() {
            let room = (MAX_JOBS / config.repeats).saturating_sub(config.series.len());
            let series = sweep
                .get_ref()
                .expand(number, &config.data, sizes, room)
                .map_err(Fault::at(sweep))?;
            config.series.extend(series);
        }
        for panel in file.panel {
            panel.get_ref().check(&config).map_err(Fault::at(&panel))?;
            let panel = panel.into_inner().with_default_bars(config.repeats);
            config.panels.push(panel);
        }
        extents::share_extents(&mut config.series, &config.panels);
        for diagram in file.diagram {
            diagram.get_ref().check().map_err(Fault::at(&diagram))?;
            config.diagrams.push(diagram.into_inner());
        }
        Ok(config)
    }
}
