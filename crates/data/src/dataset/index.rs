//! The images that a survey found, and the second pass, in which their values become levels.

use std::collections::HashMap;
use std::sync::Arc;

use mirate_core::Progress;
use mirate_formats::{Nodata, PassedOver, ReadOptions, Source, StoredImage};
use rayon::prelude::*;

use super::earlier::earlier_slices;
use super::fill::find_fill_values;
use super::record::{Decoded, Record, order};
use super::survey::{ChannelSurvey, FillValues, Survey};
use crate::levels::{PlaceSums, Teeth};
use crate::{Collection, DataError};

/// A collection that has been surveyed, and whose images can be read one at a time.
#[derive(Debug)]
pub struct Index<'a> {
    /// What the survey found in each channel.
    pub collections: Vec<Arc<Collection>>,
    /// The slices before each that models are to read.
    pub earlier_slices: usize,
    /// The planes of each channel.
    pub(super) records: Vec<Vec<Record>>,
    sources: &'a [Source],
    options: &'a ReadOptions,
}

/// What becomes of independent noise around a few values.
#[derive(Clone, Copy, Debug)]
pub enum SlightNoise {
    /// Each value and its noise become one level, which keeps all redundancy.
    Dropped,
    /// It stays in the levels, as it must where the noise itself is counted.
    Kept,
}

impl SlightNoise {
    /// `Kept` if the noise is counted.
    pub fn kept_if(is_counted: bool) -> Self {
        if is_counted {
            Self::Kept
        } else {
            Self::Dropped
        }
    }
}

impl<'a> Index<'a> {
    /// Reads all sources once.
    pub fn new(
        sources: &'a [Source],
        options: &'a ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        Self::with(sources, options, SlightNoise::Dropped, progress)
    }

    /// The same, with a say in what becomes of slight noise.
    pub fn with(
        sources: &'a [Source],
        options: &'a ReadOptions,
        slight_noise: SlightNoise,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        let mut survey = Survey::new(sources, options, &FillValues::default(), progress)?;
        let fill_values = fill_values(&survey, sources, options)?;
        if !fill_values.0.is_empty() {
            drop(survey);
            survey = Survey::new(sources, options, &fill_values, progress)?;
        }
        let mut collections = Vec::new();
        for channel in &survey.channels {
            let teeth = match slight_noise {
                SlightNoise::Dropped => find_teeth(channel, sources, options)?,
                SlightNoise::Kept => None,
            };
            collections.push(Collection::new(channel, teeth.as_ref()));
        }
        let nodata = options.nodata.values().iter().copied();
        let first = &mut collections[0];
        first.unmatched_nodata = nodata
            .filter(|value| !survey.nodata_matched.contains(value))
            .collect();
        first.constant_channels = survey.constant_channels;
        first.skipped = survey.skipped.into_iter().map(Arc::new).collect();
        first.passed_over = PassedOver::beside(sources);
        Ok(Self {
            earlier_slices: earlier_slices(first.fingerprints.len().div_ceil(first.images)),
            collections: collections.into_iter().map(Arc::new).collect(),
            records: survey
                .channels
                .into_iter()
                .map(|channel| channel.records)
                .collect(),
            sources,
            options,
        })
    }

    /// The pixels of all planes, missing ones included.
    pub fn area(&self) -> usize {
        self.records.iter().flatten().map(Record::area).sum()
    }

    /// Runs `work` on the planes that are `wanted`. Each channel's results are in order.
    pub(super) fn map_decoded<T: Send, E: Send + From<DataError>>(
        mut self,
        wanted: impl Fn(&Record) -> bool,
        work: impl Fn(&Record, Decoded) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let records = std::mem::take(&mut self.records).into_iter().flatten();
        let mut records: Vec<Record> = records.filter(wanted).collect();
        records.sort_by_key(|record| (record.source, order(record.position)));
        let results = records
            .par_chunk_by_mut(|a, b| a.source == b.source)
            .map(|records| self.map_source(records, &work))
            .collect::<Result<Vec<Vec<T>>, E>>()?;
        Ok(results.into_iter().flatten().collect())
    }

    /// The images of one source come from the cache, or else from reading it again.
    fn map_source<T: Send, E: Send + From<DataError>>(
        &self,
        records: &mut [Record],
        work: &(impl Fn(&Record, Decoded) -> Result<T, E> + Sync),
    ) -> Result<Vec<T>, E> {
        let from_cache = |record: &mut Record| {
            let decoded = record.cached.take()?;
            Some(work(record, *decoded))
        };
        let mut results: Vec<_> = records.par_iter_mut().map(from_cache).collect();

        let is_pending: Vec<bool> = results.iter().map(Option::is_none).collect();
        let from_source = |stored: StoredImage| {
            let found = records
                .binary_search_by_key(&order(stored.position), |record| order(record.position));
            let slot = found.ok().filter(|&slot| is_pending[slot])?;
            let record = &records[slot];
            let decoded = Decoded::new(stored, &self.collections[record.channel].fill_values);
            let is_unchanged = decoded.stored.fingerprint() == record.fingerprint;
            is_unchanged.then(|| (slot, work(record, decoded)))
        };
        if is_pending.contains(&true) {
            let source = &self.sources[records[0].source];
            let outcome = source.map(self.options, from_source, |done| {
                if let Some((slot, result)) = done {
                    results[slot] = Some(result);
                }
            });
            outcome.map_err(DataError::from)?;
        }

        let changed = |record: &Record| Err(DataError::Changed(record.id.clone()).into());
        let results = results.into_iter().zip(&*records);
        results
            .map(|(result, record)| result.unwrap_or_else(|| changed(record)))
            .collect()
    }
}

fn fill_values(
    survey: &Survey,
    sources: &[Source],
    options: &ReadOptions,
) -> Result<FillValues, DataError> {
    let mut by_rank = HashMap::new();
    for channel in survey
        .channels
        .iter()
        .filter(|_| options.nodata == Nodata::Auto)
    {
        let values = find_fill_values(channel, sources, options)?;
        if !values.is_empty() {
            by_rank.insert(channel.records[0].position.channel.rank, values);
        }
    }
    Ok(FillValues(by_rank))
}

/// The teeth of the pooled histogram, if the places of pixels within them are independent noise.
fn find_teeth(
    survey: &ChannelSurvey,
    sources: &[Source],
    options: &ReadOptions,
) -> Result<Option<Teeth>, DataError> {
    let Some(teeth) = Teeth::find(&survey.pooled) else {
        return Ok(None);
    };
    let of_images = survey.peek(
        sources,
        options,
        |_| true,
        |stored| teeth.place_sums(stored),
    )?;
    let sums = of_images
        .into_iter()
        .fold(PlaceSums::default(), PlaceSums::add);
    Ok(sums.are_independent().then_some(teeth))
}
