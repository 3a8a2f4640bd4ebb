//! An experiment from its config to its files, as `mirate run` and Python's `run` carry it out.

use std::path::PathBuf;

use clap::Args;
use mirate_analysis::{Inputs, Interface, Progress};
use mirate_experiment::{Config, Error, Shard};
use mirate_report::{publish, results_text};
use serde::Serialize;

/// A config, and how to run it.
#[derive(Debug, Args)]
pub struct Experiment {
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
    /// Do only part I of N of the jobs, counted from 1.
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

/// What the run of an experiment did.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    /// The jobs that it computed.
    pub computed: usize,
    /// The jobs that it found in the store.
    pub reused: usize,
    /// What a reader of the results should know.
    pub warnings: Vec<String>,
    /// The files that it wrote. A shard writes none.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// The results as aligned columns. A shard has none, nor has a config of diagrams.
    #[serde(skip)]
    pub table: Option<String>,
}

impl Experiment {
    /// Does the jobs that are not yet in the store, and writes the table and the figure.
    pub fn run(&self, progress: &dyn Progress) -> Result<Outcome, Error> {
        let config = self.load()?;
        if !config.diagrams.is_empty() {
            let inputs = Inputs::new(&[], &[&self.config]);
            return Ok(Outcome {
                files: publish(&config, None, &self.out, &inputs)?,
                ..Outcome::default()
            });
        }
        let store = self.out.join("jobs");
        let run = mirate_experiment::run(&config, &store, self.shard, progress)?;
        let mut files = Vec::new();
        if let Some(results) = &run.results {
            let inputs = Inputs::new(&run.sources, &[&self.config]);
            files = publish(&config, Some(results), &self.out, &inputs)?;
        }
        let warnings = run.warnings.iter();
        Ok(Outcome {
            computed: run.computed,
            reused: run.reused,
            warnings: warnings
                .map(|warning| warning.message(Interface::Config))
                .collect(),
            files,
            table: run.results.as_ref().map(results_text),
        })
    }

    /// A line for each job that a run would need.
    pub fn jobs(&self) -> Result<Vec<String>, Error> {
        let config = self.load()?;
        let jobs = match self.shard {
            Some(shard) => shard.jobs(&config),
            None => config.jobs(),
        };
        Ok(jobs.iter().map(ToString::to_string).collect())
    }

    fn load(&self) -> Result<Config, Error> {
        let mut config = Config::load(&self.config)?;
        if !self.data.is_empty() {
            config = config.with_data(self.data.clone());
        }
        if self.quick {
            config = config.quick();
        }
        Ok(config)
    }
}

impl Outcome {
    /// How much work was left to do, in words.
    pub fn tally(&self) -> String {
        format!(
            "{} jobs computed, {} found in the store",
            self.computed, self.reused
        )
    }
}
