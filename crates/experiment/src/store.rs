//! Finished jobs on disk, one file each, named by a hash of all that the result depends on.

use std::path::{Path, PathBuf};

use mirate_analysis::{Bits, Error, Inputs, Output};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::Job;

/// The results of small jobs of every model. A test holds the code to them, so a change to any model
/// must change this file, and with it every key.
const REVISION: &str = include_str!("../revision.csv");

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

impl Outcome {
    /// An analytic value, as the outcome of a perfect model on pixels of entropy zero.
    pub fn exact(information: Bits) -> Self {
        Self {
            log_score: information.nats(),
            ..Self::default()
        }
    }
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
        let version = env!("CARGO_PKG_VERSION");
        let revision = xxh3_64(REVISION.as_bytes());
        let context = format!("mirate {version} revision={revision:016x} {context}");
        Ok(Self {
            folder: folder.into(),
            context,
        })
    }

    /// The stored outcome. A damaged file counts as none, and its job runs again.
    pub fn get(&self, job: &Job) -> Option<Outcome> {
        let (key, path) = self.locate(job);
        let text = std::fs::read(path).ok()?;
        let record: Record = serde_json::from_slice(&text).ok()?;
        (record.key == key).then_some(record.outcome)
    }

    pub fn put(&self, job: &Job, outcome: Outcome) -> Result<(), Error> {
        let (key, path) = self.locate(job);
        let record = Record {
            format: mirate_analysis::FORMAT,
            key,
            outcome,
        };
        let text = serde_json::to_vec(&record).expect("a record is plain data");
        Output::new(&path, &Inputs::default())?.write(text)
    }

    fn locate(&self, job: &Job) -> (String, PathBuf) {
        let key = format!("{job}; {}", self.context);
        let path = self
            .folder
            .join(format!("{:032x}.json", xxh3_128(key.as_bytes())));
        (key, path)
    }
}
