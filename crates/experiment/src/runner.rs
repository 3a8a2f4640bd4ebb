//! Running the jobs of a config that are not yet in the store.

use std::path::Path;
use std::str::FromStr;

use mirate_analysis::Warning;
use mirate_core::{Progress, Seed};
use mirate_formats::Source;

use crate::bench::Bench;
use crate::config::Holdout;
use crate::job::Method;
use crate::material::Material;
use crate::originals::Originals;
use crate::store::{Outcome, Store};
use crate::{Config, Error, Job, Results};

/// Part `index` of `count`, counted from 1 and written as `2/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// What a run did.
#[derive(Debug)]
pub struct Run {
    /// The jobs that it computed.
    pub computed: usize,
    /// The jobs that it found in the store.
    pub reused: usize,
    /// The results, unless only a shard was run.
    pub results: Option<Results>,
    /// The images that were read.
    pub sources: Vec<Source>,
    /// What was done to them on the way in.
    pub warnings: Vec<Warning>,
}

/// Runs an experiment, or one shard of it, and keeps each finished job in the folder `store`.
pub fn run(
    config: &Config,
    store: &Path,
    shard: Option<Shard>,
    progress: &dyn Progress,
) -> Result<Run, Error> {
    let jobs = shard.map_or_else(|| config.jobs(), |shard| shard.jobs(config));
    let originals = Originals::load(config, progress)?;
    let store = Store::open(store, originals.context())?;
    let pending: Vec<&Job> = jobs.iter().filter(|job| store.get(job).is_none()).collect();
    if !pending.is_empty() {
        compute(&pending, &originals, &store, progress)?;
    }
    let results = match shard {
        None => Some(Results::gather(config, &store, originals.description())?),
        Some(_) => None,
    };
    Ok(Run {
        computed: pending.len(),
        reused: jobs.len() - pending.len(),
        results,
        warnings: originals.warnings(),
        sources: originals.sources,
    })
}

fn compute(
    jobs: &[&Job],
    originals: &Originals,
    store: &Store,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let config = originals.config;
    let material = Material::new(originals, progress)?;
    let mut by_image = Vec::new();
    let mut by_patch = Vec::new();
    for &job in jobs {
        if let Method::Analytic { .. } = job.method {
            store.put(job, Outcome::exact(material.analytic(&job.shape)))?;
        } else if originals.holdout(job) == Holdout::Images {
            by_image.push(job);
        } else {
            by_patch.push(job);
        }
    }
    progress.begin(&config.name, (by_patch.len() + 2 * by_image.len()) as f64);
    let seed = Seed::new(config.seed);
    for (holdout, jobs) in [(Holdout::Patches, by_patch), (Holdout::Images, by_image)] {
        for of_filter in jobs.chunk_by(|a, b| a.prewhiten == b.prewhiten) {
            let divisions = material.divide(holdout, of_filter[0].prewhiten, seed)?;
            for of_shape in of_filter.chunk_by(|a, b| a.shape == b.shape) {
                let bench = Bench::new(of_shape[0], config, &material, &divisions, holdout)?;
                for batch in of_shape.chunk_by(|a, b| a.batch() == b.batch()) {
                    bench.work(batch, seed, progress, |job, outcome| {
                        Ok(store.put(job, outcome)?)
                    })?;
                }
            }
        }
    }
    Ok(())
}

impl Shard {
    /// This part's jobs. Batches are dealt out in turn, so that jobs go on sharing their samples.
    pub fn jobs(self, config: &Config) -> Vec<Job> {
        let jobs = config.jobs();
        let batches = jobs.chunk_by(|a, b| a.batch() == b.batch());
        let own_batches = batches.skip(self.index - 1).step_by(self.count);
        own_batches.flatten().cloned().collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write I/N, with I from 1 to N";
        let (index, count) = text.split_once('/').ok_or(FORM)?;
        let index = index.parse().map_err(|_| FORM)?;
        let count = count.parse().map_err(|_| FORM)?;
        if !(1..=count).contains(&index) {
            return Err(FORM);
        }
        Ok(Self { index, count })
    }
}
