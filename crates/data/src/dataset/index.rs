//! The images that a survey found, and the second pass, in which their values become levels.

use std::sync::Arc;

use mirate_core::{Progress, Seed};
use mirate_formats::{Nodata, PassedOver, ReadOptions, Source, StoredImage};
use rayon::prelude::*;

use super::fill::find_fill_values;
use super::placing::Placer;
use super::survey::{Decoded, Record, Survey};
use crate::levels::{PlaceSums, Teeth};
use crate::{Collection, DataError, Image, Transform};

/// A collection that has been surveyed, and whose images can be read one at a time.
#[derive(Debug)]
pub struct Index<'a> {
    /// What the survey found.
    pub collection: Arc<Collection>,
    pub(super) records: Vec<Record>,
    sources: &'a [Source],
    options: &'a ReadOptions,
}

impl<'a> Index<'a> {
    /// Reads all sources once.
    pub fn new(
        sources: &'a [Source],
        options: &'a ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        let mut survey = Survey::new(sources, options, Vec::new(), progress)?;
        if options.nodata == Nodata::Auto {
            let fill_values = find_fill_values(&survey, sources, options)?;
            if !fill_values.is_empty() {
                drop(survey);
                survey = Survey::new(sources, options, fill_values, progress)?;
            }
        }
        let teeth = find_teeth(&survey, sources, options)?;
        let mut collection = Collection::new(&survey, teeth.as_ref());
        let is_unmatched = |value: &f64| !survey.nodata_matched.contains(value);
        collection.unmatched_nodata = options
            .nodata
            .values()
            .iter()
            .copied()
            .filter(is_unmatched)
            .collect();
        collection.skipped = survey.skipped.into_iter().map(Arc::new).collect();
        collection.passed_over = PassedOver::beside(sources);
        Ok(Self {
            collection: Arc::new(collection),
            records: survey.records,
            sources,
            options,
        })
    }

    /// The pixels of all images, missing ones included.
    pub fn area(&self) -> usize {
        self.records.iter().map(Record::area).sum()
    }

    /// Runs `work` on the whole of each image, a few images at a time.
    pub fn map<T: Send, E: Send + From<DataError>>(
        self,
        transform: &Transform,
        seed: Seed,
        work: impl Fn(Image) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let collection = self.collection.clone();
        let placer = Placer::new(&collection, transform);
        let quantise = |number, record: &Record, decoded| {
            work(Image::new(number, record, decoded, &placer, seed)?)
        };
        self.map_decoded(|_| true, quantise)
    }

    /// Runs `work` on the images whose numbers are `wanted`.
    pub(super) fn map_decoded<T: Send, E: Send + From<DataError>>(
        mut self,
        wanted: impl Fn(usize) -> bool,
        work: impl Fn(usize, &Record, Decoded) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let records = std::mem::take(&mut self.records).into_iter().enumerate();
        let mut numbered: Vec<_> = records.filter(|(number, _)| wanted(*number)).collect();
        let results = numbered
            .par_chunk_by_mut(|(_, a), (_, b)| a.source == b.source)
            .map(|records| self.map_source(records, &work))
            .collect::<Result<Vec<Vec<T>>, E>>()?;
        Ok(results.into_iter().flatten().collect())
    }

    /// The images of one source come from the cache, or else from reading it again.
    fn map_source<T: Send, E: Send + From<DataError>>(
        &self,
        records: &mut [(usize, Record)],
        work: &(impl Fn(usize, &Record, Decoded) -> Result<T, E> + Sync),
    ) -> Result<Vec<T>, E> {
        let from_cache = |(number, record): &mut (usize, Record)| {
            let decoded = record.cached.take()?;
            Some(work(*number, record, *decoded))
        };
        let mut results: Vec<_> = records.par_iter_mut().map(from_cache).collect();

        let is_pending: Vec<bool> = results.iter().map(Option::is_none).collect();
        let from_source = |page: usize, stored: StoredImage| {
            let found = records.binary_search_by_key(&page, |(_, record)| record.page());
            let slot = found.ok().filter(|&slot| is_pending[slot])?;
            let (number, record) = &records[slot];
            let decoded = Decoded::new(stored, &self.collection.fill_values);
            let is_unchanged = decoded.stored.fingerprint() == record.fingerprint;
            is_unchanged.then(|| (slot, work(*number, record, decoded)))
        };
        if is_pending.contains(&true) {
            let source = &self.sources[records[0].1.source];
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
            .map(|(result, (_, record))| result.unwrap_or_else(|| changed(record)))
            .collect()
    }
}

/// The teeth of the pooled histogram, if the places of pixels within them are independent noise.
fn find_teeth(
    survey: &Survey,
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
