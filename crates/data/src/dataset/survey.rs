//! The first pass over a collection: sizes, values and faults, in bounded memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use mirate_core::Progress;
use rayon::prelude::*;

use crate::levels::histogram::Histogram;
use crate::split::links::Thumbnail;
use crate::{DataError, StoredImage};
use mirate_formats::Depth;
use mirate_formats::{ReadOptions, Source};

/// Decoded pictures are kept for the second pass up to this many bytes.
const CACHE_BYTES: usize = 400 << 20;

/// A blank image up to this size is a flat crop; a larger one is a fault.
const LARGEST_BLANK_CROP: usize = 64 * 64;

/// Files whose histograms are pooled together, and parts that are read before they are pooled.
const FILES_PER_PART: usize = 64;
const PARTS_PER_ROUND: usize = 64;

/// What the first pass found.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub pages: Vec<Page>,
    pub pooled: Histogram,
    pub skipped: Vec<DataError>,
}

/// One usable picture.
#[derive(Debug)]
pub(crate) struct Page {
    pub source: usize,
    /// The position in its source.
    pub index: usize,
    pub name: String,
    pub width: usize,
    pub height: usize,
    pub border: usize,
    pub luma: bool,
    pub fingerprint: u64,
    pub thumbnail: Thumbnail,
    pub cached: Option<(StoredImage, Histogram)>,
    depth: Depth,
    range: (f64, f64),
}

/// The name of the picture at `index` in a source of `count` pictures.
pub(crate) fn page_name(source: &Source, index: usize, count: usize) -> String {
    if count == 1 {
        source.name()
    } else {
        format!("{}[{index}]", source.name())
    }
}

/// The source in an image's name, and the image's position in it if that is a stack.
pub fn split_page(name: &str) -> (&str, Option<usize>) {
    let parts = name
        .strip_suffix(']')
        .and_then(|name| name.rsplit_once('['));
    parts
        .and_then(|(source, page)| Some((source, Some(page.parse().ok()?))))
        .unwrap_or((name, None))
}

fn constant(value: f64) -> String {
    format!("the image is constant: every pixel is {value}")
}

impl Survey {
    pub fn new(
        sources: &[Source],
        options: &ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        progress.begin("reading", sources.len() as f64);
        let (mut survey, cached) = (Self::default(), AtomicUsize::new(0));
        let numbered: Vec<_> = sources.iter().enumerate().collect();
        let per_part = (sources.len() / PARTS_PER_ROUND).clamp(1, FILES_PER_PART);
        let read_part = |part: &[(usize, &Source)]| {
            let mut found = Self::default();
            for &(number, source) in part {
                found.absorb(Self::of_source(number, source, options, &cached), options)?;
                progress.advance(1.0)?;
            }
            Ok(found)
        };
        for round in numbered.chunks(per_part * PARTS_PER_ROUND) {
            let parts: Vec<Result<Self, DataError>> =
                round.par_chunks(per_part).map(read_part).collect();
            parts
                .into_iter()
                .try_for_each(|part| survey.absorb(part?, options))
                .map_err(|error| match error {
                    DataError::Unusable { name, cause }
                        if sources.len() > 1 || name.ends_with(']') =>
                    {
                        DataError::Unusable {
                            name,
                            cause: format!("{cause} (--skip-unreadable leaves it out)"),
                        }
                    }
                    error => error,
                })?;
        }
        survey.pooled.settle();
        survey.check_variety()?;
        survey.check_scales()?;
        Ok(survey)
    }

    fn of_source(
        number: usize,
        source: &Source,
        options: &ReadOptions,
        cached: &AtomicUsize,
    ) -> Self {
        let (mut found, mut blank, mut count) = (Self::default(), Vec::new(), 0);
        let examine = |index, picture: StoredImage| {
            let (border, picture) = (picture.border, picture.without_border());
            let histogram = Histogram::of(&picture);
            let typical = histogram
                .entries
                .get(histogram.entries.len() / 2)
                .map_or(0.0, |entry| entry.0);
            let page = Page {
                source: number,
                index,
                name: String::new(),
                width: picture.width,
                height: picture.height,
                border,
                luma: picture.luma,
                fingerprint: picture.fingerprint(),
                thumbnail: Thumbnail::of(&picture, typical),
                cached: None,
                depth: picture.depth,
                range: histogram.range().unwrap_or_default(),
            };
            (page, picture, histogram)
        };
        let outcome = source.map(options, examine, |(page, picture, histogram)| {
            count += 1;
            let is_crop = page.width * page.height <= LARGEST_BLANK_CROP;
            match histogram.entries[..] {
                [] => blank.push((page.index, is_crop, "every pixel is missing".to_owned())),
                [(value, _)] if !is_crop => blank.push((page.index, false, constant(value))),
                _ => {
                    found.pooled.add(&histogram);
                    let bytes = picture.bytes().len() + size_of_val(histogram.entries.as_slice());
                    let fits = cached.fetch_add(bytes, Ordering::Relaxed) < CACHE_BYTES;
                    found.pages.push(Page {
                        cached: fits.then_some((picture, histogram)),
                        ..page
                    });
                }
            }
        });
        if let Err(error) = outcome {
            return Self {
                skipped: vec![error.into()],
                ..Self::default()
            };
        }
        found
            .pages
            .iter_mut()
            .for_each(|page| page.name = page_name(source, page.index, count));
        let faults = blank
            .iter()
            .filter(|(_, is_crop, _)| !is_crop || found.pages.is_empty());
        found.skipped = faults
            .map(|(index, _, cause)| DataError::unusable(&page_name(source, *index, count), cause))
            .collect();
        found
    }

    fn absorb(&mut self, mut other: Self, options: &ReadOptions) -> Result<(), DataError> {
        if !options.skip_unreadable && !other.skipped.is_empty() {
            return Err(other.skipped.swap_remove(0));
        }
        self.pages.append(&mut other.pages);
        self.skipped.append(&mut other.skipped);
        self.pooled.add(&other.pooled);
        Ok(())
    }

    fn check_variety(&mut self) -> Result<(), DataError> {
        match (self.pages.first(), self.pooled.entries.as_slice()) {
            (None, _) => Err(self
                .skipped
                .pop()
                .unwrap_or(DataError::Collection("no images were given".into()))),
            (Some(page), [(value, _)]) => Err(DataError::unusable(&page.name, constant(*value))),
            _ => Ok(()),
        }
    }

    /// Refuses number types whose values lie on different scales: pooled, the type of a file
    /// would count as redundancy. No rescaling is safe, as a 16-bit file may hold 12-bit values.
    fn check_scales(&self) -> Result<(), DataError> {
        let mut kinds: BTreeMap<Depth, (&Page, f64, f64)> = BTreeMap::new();
        for page in &self.pages {
            let (_, low, high) =
                kinds
                    .entry(page.depth)
                    .or_insert((page, page.range.0, page.range.1));
            (*low, *high) = (low.min(page.range.0), high.max(page.range.1));
        }
        for (&(a, a_low, a_high), &(b, b_low, b_high)) in kinds.values().zip(kinds.values().skip(1))
        {
            let (shared, either) = (
                a_high.min(b_high) - a_low.max(b_low),
                a_high.max(b_high) - a_low.min(b_low),
            );
            if shared < 0.6 * either {
                return Err(DataError::Collection(format!(
                    "mixed bit depths would inflate the result: {} is {} ({a_low} to {a_high}) but {} is {} \
                     ({b_low} to {b_high}); put them on one scale, or estimate them apart",
                    a.name, a.depth, b.name, b.depth
                )));
            }
        }
        Ok(())
    }
}
