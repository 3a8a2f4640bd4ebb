//! One part of an experiment's jobs, for one task of a job array.

use std::str::FromStr;

use crate::{Config, Job};

/// Part `index` of `count`, counted from 1 and written as `2/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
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
