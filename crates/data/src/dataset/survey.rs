//! The first pass over a collection: sizes, values and faults, in bounded memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mirate_core::Progress;
use mirate_formats::{Cause, Depth, ReadOptions, Source, StoredImage};
use rayon::prelude::*;

use super::depths::check_one_scale;
use crate::levels::Histogram;
use crate::{DataError, ImageId};

/// Decoded images are kept for the second pass up to this many bytes.
const CACHE_BYTES: usize = 400 << 20;

/// A blank image of up to this many pixels is a flat crop; a larger one is a fault.
const LARGEST_BLANK_CROP: usize = 64 * 64;

/// Files whose histograms one task pools, and tasks that run before those are pooled in turn.
const MAX_FILES_PER_TASK: usize = 64;
const TASKS_PER_ROUND: usize = 64;

/// A second look takes in about this many pixels, or this many images if those have more.
const PEEKED_PIXELS: usize = 1 << 20;
const MIN_PEEKED_IMAGES: usize = 4;

/// What the first pass found.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub records: Vec<Record>,
    pub pooled: Histogram,
    pub skipped: Vec<DataError>,
    /// Values that were read as missing, although neither the user nor a file named them.
    pub fill_values: Vec<f64>,
    /// Those of the user's no-data values that some pixel had.
    pub nodata_matched: Vec<f64>,
}

/// What is noted of one usable image. Its size is without its border.
#[derive(Debug)]
pub(super) struct Record {
    pub id: ImageId,
    /// The number of its source.
    pub source: usize,
    pub width: usize,
    pub height: usize,
    pub border: usize,
    pub luma: bool,
    pub fingerprint: u64,
    pub depth: Depth,
    /// Its least and greatest value.
    pub range: (f64, f64),
    pub cached: Option<Box<Decoded>>,
}

/// An image without its border, and the histogram of its values.
#[derive(Debug)]
pub(super) struct Decoded {
    pub stored: StoredImage,
    pub histogram: Histogram,
}

/// What all tasks of a survey share.
struct Surveyor<'a> {
    options: &'a ReadOptions,
    fill_values: &'a [f64],
    progress: &'a dyn Progress,
    cached_bytes: AtomicUsize,
}

impl Survey {
    pub fn new(
        sources: &[Source],
        options: &ReadOptions,
        fill_values: Vec<f64>,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        progress.begin("reading", sources.len() as f64);
        let surveyor = Surveyor {
            options,
            fill_values: &fill_values,
            progress,
            cached_bytes: AtomicUsize::new(0),
        };
        let numbered: Vec<_> = sources.iter().enumerate().collect();
        let files_per_task = (sources.len() / TASKS_PER_ROUND).clamp(1, MAX_FILES_PER_TASK);
        let mut survey = Self::default();
        for round in numbered.chunks(files_per_task * TASKS_PER_ROUND) {
            let tasks = round.par_chunks(files_per_task);
            let parts: Vec<_> = tasks.map(|files| surveyor.survey(files)).collect();
            for part in parts {
                survey.absorb(part.map_err(|error| with_remedy(error, sources.len()))?);
            }
        }
        survey.fill_values = fill_values;
        survey.pooled.settle();
        survey.check_variety()?;
        check_one_scale(&survey.records)?;
        Ok(survey)
    }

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
            let if_chosen = |page, stored: StoredImage| {
                let found = records.binary_search_by_key(&page, |record| record.page());
                found
                    .is_ok()
                    .then(|| work(&Decoded::new(stored, &self.fill_values).stored))
            };
            sources[records[0].source].map(options, if_chosen, |result| results.extend(result))?;
        }
        Ok(results)
    }

    fn absorb(&mut self, mut other: Self) {
        self.records.append(&mut other.records);
        self.skipped.append(&mut other.skipped);
        self.pooled.add(&other.pooled);
        self.note_matched(&other.nodata_matched);
    }

    fn note_matched(&mut self, values: &[f64]) {
        for value in values {
            if !self.nodata_matched.contains(value) {
                self.nodata_matched.push(*value);
            }
        }
    }

    fn check_variety(&mut self) -> Result<(), DataError> {
        let Some(first) = self.records.first() else {
            return Err(self.skipped.pop().unwrap_or(DataError::NoImages));
        };
        match self.pooled.entries[..] {
            [only] => Err(DataError::Constant {
                image: first.id.clone(),
                value: only.value,
            }),
            _ => Ok(()),
        }
    }
}

impl Surveyor<'_> {
    fn survey(&self, sources: &[(usize, &Source)]) -> Result<Survey, DataError> {
        let mut survey = Survey::default();
        for &(number, source) in sources {
            let mut found = self.survey_source(number, source);
            if !self.options.skip_unreadable && !found.skipped.is_empty() {
                return Err(found.skipped.swap_remove(0));
            }
            survey.absorb(found);
            self.progress.advance(1.0)?;
        }
        Ok(survey)
    }

    fn survey_source(&self, number: usize, source: &Source) -> Survey {
        let name: Arc<str> = source.name().into();
        let mut survey = Survey::default();
        let examine = |page, stored| Record::new(number, &name, page, stored, self.fill_values);
        let outcome = source.map(self.options, examine, |mut record| {
            let decoded = record.cached.take().expect("a new record has its image");
            survey.pooled.add(&decoded.histogram);
            survey.note_matched(&decoded.stored.nodata_matched);
            record.cached = self.has_room_for(&decoded).then_some(decoded);
            survey.records.push(record);
        });
        if let Err(error) = outcome {
            return Survey {
                skipped: vec![error.into()],
                ..Survey::default()
            };
        }
        if let [only] = &mut survey.records[..] {
            only.id.page = None;
        }
        let blank = survey
            .records
            .extract_if(.., |record| record.range.0.is_nan());
        let blank: Vec<Record> = blank.collect();
        // An image that is all fill passed the first survey, so it is no fault of the user's.
        let is_fault = |record: &Record| {
            self.fill_values.is_empty()
                && (record.area() > LARGEST_BLANK_CROP || survey.records.is_empty())
        };
        let faults = blank.into_iter().filter(is_fault);
        survey.skipped = faults
            .map(|record| DataError::AllMissing(record.id))
            .collect();
        survey
    }

    fn has_room_for(&self, decoded: &Decoded) -> bool {
        let bytes = size_of::<Decoded>()
            + decoded.stored.bytes().len()
            + size_of_val(decoded.histogram.entries.as_slice());
        self.cached_bytes.fetch_add(bytes, Ordering::Relaxed) < CACHE_BYTES
    }
}

impl Record {
    fn new(
        source: usize,
        name: &Arc<str>,
        page: usize,
        stored: StoredImage,
        fill_values: &[f64],
    ) -> Self {
        let border = stored.border;
        let decoded = Decoded::new(stored, fill_values);
        let stored = &decoded.stored;
        Self {
            id: ImageId {
                source: name.clone(),
                page: Some(page),
            },
            source,
            width: stored.width,
            height: stored.height,
            border,
            luma: stored.luma,
            fingerprint: stored.fingerprint(),
            depth: stored.depth,
            range: decoded.histogram.range().unwrap_or((f64::NAN, f64::NAN)),
            cached: Some(Box::new(decoded)),
        }
    }

    /// The position in its source.
    pub fn page(&self) -> usize {
        self.id.page.unwrap_or(0)
    }

    pub fn area(&self) -> usize {
        self.width * self.height
    }
}

impl Decoded {
    pub fn new(stored: StoredImage, fill_values: &[f64]) -> Self {
        let mut stored = stored.without_border();
        stored.mark_missing(fill_values);
        Self {
            histogram: Histogram::of(&stored),
            stored,
        }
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
