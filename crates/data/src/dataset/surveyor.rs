//! The first pass over a collection: sizes, values and faults, in bounded memory.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mirate_core::Progress;
use mirate_formats::{Cause, ReadOptions, Source, StoredImage};
use rayon::prelude::*;

use super::alignment;
use super::depths::check_one_scale;
use super::record::{Decoded, Record, order};
use super::survey::{ChannelSurvey, FillValues, Survey};
use crate::DataError;
use crate::levels::Histogram;

/// Decoded images are kept for the second pass up to this many bytes.
const CACHE_BYTES: usize = 400 << 20;

/// A blank image of up to this many pixels is a flat crop; a larger one is a fault.
const LARGEST_BLANK_CROP: usize = 64 * 64;

/// Files whose histograms one task pools, and tasks that run before those are pooled in turn.
const MAX_FILES_PER_TASK: usize = 64;
const TASKS_PER_ROUND: usize = 64;

/// What was found in some of the sources.
#[derive(Default)]
struct Findings {
    records: Vec<Record>,
    /// By the rank of the channel.
    pooled: Vec<Histogram>,
    skipped: Vec<DataError>,
    nodata_matched: Vec<f64>,
}

/// What all tasks of a survey share.
struct Surveyor<'a> {
    options: &'a ReadOptions,
    fill_values: &'a FillValues,
    progress: &'a dyn Progress,
    cached_bytes: AtomicUsize,
}

impl Survey {
    pub fn new(
        sources: &[Source],
        options: &ReadOptions,
        fill_values: &FillValues,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        progress.begin("reading", sources.len() as f64);
        let surveyor = Surveyor {
            options,
            fill_values,
            progress,
            cached_bytes: AtomicUsize::new(0),
        };
        let numbered: Vec<_> = sources.iter().enumerate().collect();
        let files_per_task = (sources.len() / TASKS_PER_ROUND).clamp(1, MAX_FILES_PER_TASK);
        let mut findings = Findings::default();
        for round in numbered.chunks(files_per_task * TASKS_PER_ROUND) {
            let tasks = round.par_chunks(files_per_task);
            let parts: Vec<_> = tasks.map(|files| surveyor.survey(files)).collect();
            for part in parts {
                findings.absorb(part.map_err(|error| with_remedy(error, sources.len()))?);
            }
        }
        findings.into_survey(fill_values, options.volume)
    }
}

impl Findings {
    fn absorb(&mut self, mut other: Self) {
        self.records.append(&mut other.records);
        self.skipped.append(&mut other.skipped);
        for (rank, histogram) in other.pooled.iter().enumerate() {
            self.pool(rank, histogram);
        }
        self.note_matched(&other.nodata_matched);
    }

    fn pool(&mut self, rank: usize, histogram: &Histogram) {
        if self.pooled.len() <= rank {
            self.pooled.resize_with(rank + 1, Histogram::default);
        }
        self.pooled[rank].add(histogram);
    }

    fn note_matched(&mut self, values: &[f64]) {
        for value in values {
            if !self.nodata_matched.contains(value) {
                self.nodata_matched.push(*value);
            }
        }
    }

    /// Sorts the planes into channels and volumes, and leaves out the channels that have no variety.
    fn into_survey(
        mut self,
        fill_values: &FillValues,
        has_volumes: bool,
    ) -> Result<Survey, DataError> {
        let Some(first) = self.records.iter().find(|record| !record.is_blank()) else {
            return Err(self.skipped.pop().unwrap_or(DataError::NoImages));
        };
        let constant = DataError::Constant {
            image: first.id.clone(),
            value: first.range.0,
        };
        let mut channels = Vec::new();
        let mut histograms = Vec::new();
        let mut constant_channels = Vec::new();
        for (records, mut pooled) in alignment::by_channel(self.records)?
            .into_iter()
            .zip(self.pooled)
        {
            pooled.settle();
            if pooled.entries.len() > 1 {
                channels.push(records);
                histograms.push(pooled);
            } else {
                constant_channels.extend(records[0].position.channel.number);
            }
        }
        if channels.is_empty() {
            return Err(constant);
        }
        self.skipped
            .extend(alignment::drop_partly_blank(&mut channels));
        if channels[0].is_empty() {
            return Err(self.skipped.pop().unwrap_or(DataError::NoImages));
        }
        alignment::number(&mut channels, has_volumes);
        channels
            .iter()
            .try_for_each(|records| check_one_scale(records))?;
        let of_channel = |(records, pooled): (Vec<Record>, Histogram)| ChannelSurvey {
            fill_values: fill_values.of(records[0].position).to_vec(),
            records,
            pooled,
        };
        Ok(Survey {
            channels: channels
                .into_iter()
                .zip(histograms)
                .map(of_channel)
                .collect(),
            constant_channels,
            skipped: self.skipped,
            nodata_matched: self.nodata_matched,
        })
    }
}

impl Surveyor<'_> {
    fn survey(&self, sources: &[(usize, &Source)]) -> Result<Findings, DataError> {
        let mut findings = Findings::default();
        for &(number, source) in sources {
            let mut found = self.survey_source(number, source);
            if !self.options.skip_unreadable && !found.skipped.is_empty() {
                return Err(found.skipped.swap_remove(0));
            }
            findings.absorb(found);
            self.progress.advance(1.0)?;
        }
        Ok(findings)
    }

    fn survey_source(&self, number: usize, source: &Source) -> Findings {
        let name: Arc<str> = source.name().into();
        let mut findings = Findings::default();
        let examine = |stored: StoredImage| {
            let fill_values = self.fill_values.of(stored.position);
            Record::new(number, &name, stored, fill_values)
        };
        let outcome = source.map(self.options, examine, |mut record| {
            let decoded = record.cached.take().expect("a new record has its image");
            findings.pool(record.channel, &decoded.histogram);
            findings.note_matched(&decoded.stored.nodata_matched);
            record.cached = self.has_room_for(&decoded).then_some(decoded);
            findings.records.push(record);
        });
        if let Err(error) = outcome {
            return Findings {
                skipped: vec![error.into()],
                ..Findings::default()
            };
        }
        let records = &mut findings.records;
        records.sort_by_key(|record| order(record.position));
        if records.last().is_some_and(|last| last.position.page == 0) {
            records.iter_mut().for_each(|record| record.id.page = None);
        }
        findings.skipped = self.drop_blank_pages(records);
        findings
    }

    /// Leaves out the pages of a source in which no channel has a pixel, and returns those that are faults.
    fn drop_blank_pages(&self, records: &mut Vec<Record>) -> Vec<DataError> {
        let filled = records.iter().filter(|record| !record.is_blank());
        let filled: HashSet<usize> = filled.map(|record| record.position.page).collect();
        // A page that is all fill passed the first survey, and a masked volume ends in blank slices.
        let is_fault = |record: &Record| {
            let is_large = record.area() > LARGEST_BLANK_CROP && !self.options.volume;
            self.fill_values.0.is_empty() && record.channel == 0 && (is_large || filled.is_empty())
        };
        let blank = records.extract_if(.., |record| !filled.contains(&record.position.page));
        blank
            .filter(is_fault)
            .map(|record| DataError::AllMissing(record.id))
            .collect()
    }

    fn has_room_for(&self, decoded: &Decoded) -> bool {
        let bytes = size_of::<Decoded>()
            + decoded.stored.bytes().len()
            + size_of_val(decoded.histogram.entries.as_slice());
        self.cached_bytes.fetch_add(bytes, Ordering::Relaxed) < CACHE_BYTES
    }
}

/// Says that the faulty image can be skipped, if it is one of several.
fn with_remedy(error: DataError, sources: usize) -> DataError {
    let is_one_of_several = match &error {
        DataError::Read(error) => sources > 1 && !matches!(error.cause, Cause::Io(_)),
        DataError::AllMissing(image) => sources > 1 || image.page.is_some(),
        _ => false,
    };
    if is_one_of_several {
        DataError::Skippable(Box::new(error))
    } else {
        error
    }
}
