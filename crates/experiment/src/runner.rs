//! Running the jobs of a config that are not yet in the store.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use mirate_analysis::Warning;
use mirate_core::{Progress, Seed};
use mirate_formats::{Source, discover};

use crate::bench::Setup;
use crate::config::Holdout;
use crate::material::Material;
use crate::originals::Originals;
use crate::results::Findings;
use crate::store::{Outcome, Store};
use crate::tally::Tally;
use crate::{Config, Error, Job, Results, Shard, Subject};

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
    let sources = find_sources(config)?;
    let mut computed = 0;
    let mut warnings = Vec::new();
    let mut findings = Findings::default();
    // Only one subject's images are in memory at a time.
    for jobs in jobs.chunk_by(|a, b| a.subject == b.subject) {
        let subject = &jobs[0].subject;
        let in_subject = |error: Error| error.within(subject);
        let originals = Originals::load(config, subject, &sources[&*subject.data], progress)
            .map_err(in_subject)?;
        let store = Store::open(store, originals.context())?;
        computed += compute(jobs, &originals, &store, progress).map_err(in_subject)?;
        warnings.extend(originals.warnings());
        if shard.is_none() {
            gather(subject, &originals, &store, &mut findings)?;
        }
    }
    Ok(Run {
        computed,
        reused: jobs.len() - computed,
        results: shard.is_none().then(|| Results::new(config, &findings)),
        sources: sources.into_values().flatten().collect(),
        warnings: warnings.into_iter().unique_by(Warning::to_string).collect(),
    })
}

/// The sources of each data set. A wrong path is found here, before any work.
fn find_sources(config: &Config) -> Result<BTreeMap<&str, Vec<Source>>, Error> {
    let data = &config.data;
    if !data.sets.is_empty() && !data.paths.0.is_empty() {
        return Err(Error::NamedSets);
    }
    let mut sources = BTreeMap::new();
    for name in data.names() {
        let found = match data.paths_of(name) {
            _ if !data.has_images() => Vec::new(),
            [] => mirate_analysis::demo(),
            paths => discover(paths, data.read_options_of(name))?,
        };
        sources.insert(name, found);
    }
    Ok(sources)
}

/// Does those of one subject's jobs that the store lacks, and returns their number.
fn compute(
    jobs: &[Job],
    originals: &Originals,
    store: &Store,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let pending: Vec<&Job> = jobs.iter().filter(|job| store.get(job).is_none()).collect();
    if pending.is_empty() {
        return Ok(0);
    }
    let config = originals.config;
    originals.check_planes(&pending)?;
    let channels = Material::of_channels(originals, progress)?;
    let mut tally = Tally::new(store, channels.len());
    let mut by_image = Vec::new();
    let mut by_patch = Vec::new();
    for &job in &pending {
        match &channels[0].analytic {
            Some(analytic) if job.is_analytic() => {
                store.put(job, Outcome::exact(analytic.information(&job.shape)))?;
            }
            _ if originals.holdout(job) == Holdout::Images => by_image.push(job),
            _ => by_patch.push(job),
        }
    }

    let fits = channels.len() * (by_patch.len() + 2 * by_image.len());
    let stage = format!("{} {}", config.name, jobs[0].subject);
    progress.begin(stage.trim_end(), fits as f64);
    for (holdout, jobs) in [(Holdout::Patches, by_patch), (Holdout::Images, by_image)] {
        let by_filter = jobs.chunk_by(|a, b| a.prewhiten == b.prewhiten);
        for (of_filter, material) in by_filter.cartesian_product(&channels) {
            let filter_radius = of_filter[0].prewhiten;
            let setup = Setup {
                config,
                material,
                holdout,
                filter_radius,
                divisions: &material.divide(holdout, filter_radius, Seed::new(config.seed))?,
            };
            for of_extent in of_filter.chunk_by(|a, b| a.extent == b.extent) {
                setup.work(of_extent, &mut tally, progress)?;
            }
        }
    }
    Ok(pending.len())
}

/// Reads the outcomes of one subject back from the store.
fn gather(
    subject: &Subject,
    originals: &Originals,
    store: &Store,
    findings: &mut Findings,
) -> Result<(), Error> {
    let config = originals.config;
    for (number, series) in config.series.iter().enumerate() {
        if series.job.subject == *subject {
            let repeats = config.repeats_of(&series.job);
            let outcomes: Option<_> = repeats.map(|job| store.get(&job)).collect();
            let outcomes = outcomes.ok_or(Error::JobGone)?;
            findings.outcomes.insert(number, outcomes);
        }
    }
    let images = originals.count();
    let name = subject.data.clone();
    findings.images.entry(name).or_insert(images);
    Ok(())
}
