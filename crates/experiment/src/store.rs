//! Finished jobs on disk, one file each, named by a hash of all that the result depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mirate_analysis::{Bits, Error, Inputs, Output};
use mirate_estimators::PixelEntropy;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::Job;

/// The results of small jobs of every model. A test holds the code to them, so a change to any model
/// must change this file, and with it every key.
const REVISION: &str = include_str!("../revision.csv");

/// What a job found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub mean: Terms,
    /// By the number of the unit. Only their spread is used.
    pub units: BTreeMap<usize, UnitOutcome>,
    /// What standardising took from each entropy, in nats.
    pub log_scale: f64,
    pub multiply_adds: f64,
    /// Whether the images had no room for the extent that the job has in common with others.
    pub has_own_pixels: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnitOutcome {
    pub pixels: f64,
    pub terms: Terms,
}

/// What a bound is made of, in nats, for the standardised working variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The mean of ln p over the test patches.
    pub log_score: f64,
    /// The entropy of a pixel.
    pub entropy: f64,
    /// The same after pre-whitening.
    pub modelled_entropy: f64,
    /// That of the noise, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise_entropy: Option<f64>,
}

impl Outcome {
    /// An analytic value, as the outcome of a perfect model on pixels of entropy zero.
    pub fn exact(information: Bits) -> Self {
        let mut outcome = Self::default();
        outcome.mean.log_score = information.nats();
        outcome
    }
}

impl Terms {
    /// The upper bound on the redundancy, if the noise is known.
    pub fn ceiling(&self) -> Option<Bits> {
        Some(Bits::from_nats(self.entropy - self.noise_entropy?))
    }

    pub fn entropies(&self) -> PixelEntropy {
        PixelEntropy {
            original: self.entropy,
            modelled: self.modelled_entropy,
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
