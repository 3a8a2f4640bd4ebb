//! Running the jobs of a config that are not yet in the store.

use std::path::Path;
use std::str::FromStr;

use mirate_core::{Progress, Seed};
use mirate_formats::Source;

use crate::config::Split;
use crate::job::Method;
use crate::material::{Material, Originals};
use crate::store::Store;
use crate::worker::{Bench, analytic};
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
    pub warnings: Vec<String>,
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
    let store = Store::open(store, originals.context(config))?;
    let (sources, description, warnings) = (
        originals.sources.clone(),
        originals.description(config),
        originals.warnings(),
    );
    let pending: Vec<&Job> = jobs.iter().filter(|job| store.get(job).is_none()).collect();
    if !pending.is_empty() {
        compute(
            &pending,
            &originals.into_material(config, progress)?,
            config,
            &store,
            progress,
        )?;
    }
    let results = shard
        .is_none()
        .then(|| Results::gather(config, &store, description))
        .transpose()?;
    Ok(Run {
        computed: pending.len(),
        reused: jobs.len() - pending.len(),
        results,
        sources,
        warnings,
    })
}

fn compute(
    jobs: &[&Job],
    material: &Material,
    config: &Config,
    store: &Store,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let (exact, fitted): (Vec<&Job>, Vec<&Job>) = jobs
        .iter()
        .partition(|job| matches!(job.method, Method::Analytic { .. }));
    for job in exact {
        store.put(job, analytic(material, job)?)?;
    }
    let seed = Seed::new(config.seed);
    progress.begin(
        &config.name,
        (fitted.len() * if config.split == Split::Images { 2 } else { 1 }) as f64,
    );
    for jobs in fitted.chunk_by(|a, b| a.prewhiten == b.prewhiten) {
        let divisions = material.divide(config.split, jobs[0].prewhiten, seed)?;
        for jobs in jobs.chunk_by(|a, b| a.shape == b.shape) {
            let bench = Bench::new(material, &divisions, config.split, &jobs[0].shape)?;
            for batch in jobs.chunk_by(|a, b| a.batch() == b.batch()) {
                bench.work(batch, seed, progress, |job, outcome| {
                    Ok(store.put(job, outcome)?)
                })?;
            }
        }
    }
    Ok(())
}

impl Shard {
    /// This part's jobs. Batches are dealt out in turn, so that jobs go on sharing their samples.
    pub fn jobs(self, config: &Config) -> Vec<Job> {
        config
            .jobs()
            .chunk_by(|a, b| a.batch() == b.batch())
            .skip(self.index - 1)
            .step_by(self.count)
            .flatten()
            .cloned()
            .collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers
            .map(|(index, count)| Self { index, count })
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("write I/N, with I from 1 to N")
    }
}
