//! What the first pass over a collection found, and a second look at a few of its images.

use std::collections::HashMap;

use mirate_formats::{Position, ReadOptions, Source, StoredImage};
use rayon::prelude::*;

use super::record::{Decoded, Record, order};
use crate::DataError;
use crate::levels::Histogram;

/// A second look takes in about this many pixels, or this many images if those have more.
const PEEKED_PIXELS: usize = 1 << 20;
const MIN_PEEKED_IMAGES: usize = 4;

/// What the first pass found.
#[derive(Debug)]
pub(super) struct Survey {
    /// The channels that have more than one value.
    pub channels: Vec<ChannelSurvey>,
    /// The numbers of the others.
    pub constant_channels: Vec<usize>,
    pub skipped: Vec<DataError>,
    /// Those of the user's no-data values that some pixel had.
    pub nodata_matched: Vec<f64>,
}

/// What it found in one channel.
#[derive(Debug)]
pub(super) struct ChannelSurvey {
    pub records: Vec<Record>,
    pub pooled: Histogram,
    /// Values that were read as missing, although neither the user nor a file named them.
    pub fill_values: Vec<f64>,
}

/// Values that are read as missing, by the rank of the channel.
#[derive(Debug, Default)]
pub(super) struct FillValues(pub HashMap<usize, Vec<f64>>);

impl ChannelSurvey {
    /// Runs `work` on a few evenly spread images among those that are `wanted`.
    pub fn peek<T: Send>(
        &self,
        sources: &[Source],
        options: &ReadOptions,
        wanted: impl Fn(&Record) -> bool,
        work: impl Fn(&StoredImage) -> T + Sync,
    ) -> Result<Vec<T>, DataError> {
        let records: Vec<&Record> = self
            .records
            .iter()
            .filter(|record| wanted(record))
            .collect();
        let area: usize = records.iter().map(|record| record.area()).sum();
        let step = (area / PEEKED_PIXELS).clamp(1, (records.len() / MIN_PEEKED_IMAGES).max(1));
        let chosen: Vec<&Record> = records.into_iter().step_by(step).collect();
        let mut results = Vec::new();
        for records in chosen.chunk_by(|a, b| a.source == b.source) {
            let cached: Option<Vec<&Decoded>> = records
                .iter()
                .map(|record| record.cached.as_deref())
                .collect();
            if let Some(cached) = cached {
                results.par_extend(cached.par_iter().map(|decoded| work(&decoded.stored)));
                continue;
            }
            let if_chosen = |stored: StoredImage| {
                let found = records
                    .binary_search_by_key(&order(stored.position), |record| order(record.position));
                found
                    .is_ok()
                    .then(|| work(&Decoded::new(stored, &self.fill_values).stored))
            };
            sources[records[0].source].map(options, if_chosen, |result| results.extend(result))?;
        }
        Ok(results)
    }
}

impl FillValues {
    pub fn of(&self, position: Position) -> &[f64] {
        self.0
            .get(&position.channel.rank)
            .map_or_default(Vec::as_slice)
    }
}
