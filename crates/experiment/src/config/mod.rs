//! The TOML file. `docs/experiments.md` describes every key.

mod plots;
mod sweep;
mod values;

use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use mirate_analysis::ModelKind;
use mirate_analysis::steps::judge;
use mirate_data::{Dataset, TransformKind};
use mirate_formats::ReadOptions;
use serde::{Deserialize, Serialize};
use toml::Spanned;

pub use plots::{Abscissa, Diagram, Level, Ordinate, Panel};
pub(crate) use sweep::Sweep;
use values::{Count, List};

use crate::job::{Method, Series};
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

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Data {
    pub paths: List<PathBuf>,
    pub transform: TransformKind,
    pub read: ReadOptions,
    pub field: Option<Spanned<Field>>,
}

/// A Gaussian field in place of the images.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub side: Count<4, 64>,
    pub count: Count<1, 1_000_000>,
    /// Between vertical and between horizontal neighbours. If absent, the images' autocovariance.
    pub correlation: Option<[f64; 2]>,
}

impl Default for Data {
    fn default() -> Self {
        Self {
            paths: List::default(),
            transform: TransformKind::Log,
            read: ReadOptions::default(),
            field: None,
        }
    }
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

    /// The same experiment on other images.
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
        for Series { job, .. } in &mut self.series {
            job.train = job.train.min(patches);
            job.test = job.test.min(patches);
            job.method.shorten(parts);
        }
        self
    }

    /// Every job once, with those that can share samples next to each other.
    pub fn jobs(&self) -> Vec<Job> {
        let mut jobs = Vec::new();
        for Series { job, .. } in &self.series {
            jobs.extend((0..self.repeats_of(job)).map(|repeat| Job {
                repeat,
                ..job.clone()
            }));
        }
        let distinct = jobs.into_iter().unique_by(|job| format!("{job:?}"));
        distinct.sorted_by_cached_key(Job::batch).collect()
    }

    pub(crate) fn repeats_of(&self, job: &Job) -> usize {
        if matches!(job.method, Method::Analytic { .. }) {
            1
        } else {
            self.repeats
        }
    }

    /// The model that chooses the layout of the cells for all jobs.
    pub(crate) fn judge(&self) -> ModelKind {
        let kinds = self
            .series
            .iter()
            .filter_map(|series| series.job.method.kind());
        judge(&kinds.chain([ModelKind::Gsm]).collect_vec())
    }

    pub(crate) fn field(&self) -> Option<Field> {
        self.data.field.as_ref().map(|field| *field.get_ref())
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
        for data in &mut file.data.paths.0 {
            *data = path.with_file_name(&*data);
        }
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
        };
        if let Some(field) = &config.data.field {
            field.get_ref().check().map_err(Fault::at(field))?;
        }
        let sizes =
            [file.train, file.test].map(|patches| patches.map_or(1_000_000, |count| count.0));
        for sweep in &file.sweep {
            let room = (MAX_JOBS / config.repeats).saturating_sub(config.series.len());
            let series = sweep
                .get_ref()
                .expand(&config, sizes, room)
                .map_err(Fault::at(sweep))?;
            config.series.extend(series);
        }
        for panel in file.panel {
            panel
                .get_ref()
                .check(&config.series)
                .map_err(Fault::at(&panel))?;
            config.panels.push(panel.into_inner());
        }
        for diagram in file.diagram {
            diagram.get_ref().check().map_err(Fault::at(&diagram))?;
            config.diagrams.push(diagram.into_inner());
        }
        Ok(config)
    }
}

impl Field {
    fn check(&self) -> Result<(), String> {
        if self.side.0.pow(2) * self.count.0 > Dataset::DEFAULT_BUDGET {
            return Err(format!(
                "a field may have {} pixels in all; lower `count`",
                Dataset::DEFAULT_BUDGET
            ));
        }
        match self
            .correlation
            .iter()
            .flatten()
            .all(|correlation| correlation.abs() < 1.0)
        {
            true => Ok(()),
            false => Err("each `correlation` must lie strictly between -1 and 1".into()),
        }
    }
}
