//! Finished jobs on disk, one file each, named by a hash of all that the result depends on.

use std::path::{Path, PathBuf};

use mirate_analysis::{Error, Inputs, Output};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::Job;

/// What a job found, in nats. Entropies and scores are of the standardised working variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// The mean of ln p over the test patches.
    pub log_score: f64,
    /// The standard error of that mean.
    pub log_score_error: f64,
    /// The entropy of a pixel.
    pub entropy: f64,
    /// The same after pre-whitening.
    pub modelled_entropy: f64,
    /// What standardising took from each entropy.
    pub log_scale: f64,
    pub multiply_adds: f64,
}

#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    key: String,
    outcome: Outcome,
}

#[derive(Debug)]
pub(crate) struct Store {
    folder: PathBuf,
    /// What all jobs of the experiment depend on.
    context: String,
}

impl Store {
    pub fn open(folder: &Path, context: String) -> Result<Self, Error> {
        Output::folder(folder)?;
        Ok(Self {
            folder: folder.into(),
            context,
        })
    }

    /// The stored outcome. A damaged file counts as none, and its job runs again.
    pub fn get(&self, job: &Job) -> Option<Outcome> {
        let (key, path) = self.locate(job);
        let record: Record = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        (record.key == key).then_some(record.outcome)
    }

    pub fn put(&self, job: &Job, outcome: Outcome) -> Result<(), Error> {
        let (key, path) = self.locate(job);
        let record = Record {
            format: mirate_analysis::FORMAT,
            key,
            outcome,
        };
        Output::new(&path, &Inputs::default())?
            .write(serde_json::to_vec(&record).expect("a record is plain data"))
    }

    fn locate(&self, job: &Job) -> (String, PathBuf) {
        let key = format!("{job}; {}", self.context);
        let path = self
            .folder
            .join(format!("{:032x}.json", xxh3_128(key.as_bytes())));
        (key, path)
    }
}
