//! A set of images as level indices, cut down to bands of rows if it is too large to hold.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::{Cells, Image, MISSING, Progress, Seed};
use rayon::prelude::*;

use crate::groups::Thumbnail;
use crate::histogram::Histogram;
use crate::read::{ReadOptions, Source};
use crate::survey::{Page, Survey};
use crate::{DataError, Levels, Picture, Region, Transform, TransformKind};

/// Thinner bands would be mostly context.
const MIN_BAND_ROWS: usize = 32;

/// Rows kept above a band, as neighbours for its first rows.
const CONTEXT_ROWS: usize = 8;

/// Images that were read together, and so share a table of levels unless they are better off alone.
#[derive(Debug)]
pub struct Collection {
    /// The images in memory, in the order they were read.
    pub entries: Vec<Entry>,
    /// The hash of each image that was read, including any that were left out to save memory.
    pub fingerprints: Vec<u64>,
    /// Pixels in all of those images, not counting missing ones.
    pub pixels: u64,
    /// The table of the images that have none of their own.
    pub shared: Arc<Levels>,
    /// How many images were converted from colour to luma.
    pub converted: usize,
    /// The files that were left out, on request, as unusable.
    pub skipped: Vec<DataError>,
    shared_counts: Vec<u64>,
    dither: Seed,
}

/// One image of a collection.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The file, followed by the position in it for a stack.
    pub name: String,
    /// A hash of its values.
    pub fingerprint: u64,
    /// Its table of levels.
    pub table: Arc<Levels>,
    /// Whether that table is the image's own.
    pub has_own_table: bool,
    /// Pixels of the whole image, not counting missing ones.
    pub pixels: u64,
    /// Pixels that were dropped all round, as not part of the scene.
    pub border: usize,
    /// The rows in memory that may be targets. Any before them are context.
    pub rows: Range<usize>,
    /// If only a band is in memory, the pixels at each level in the whole image, away from its edges.
    pub whole_counts: Option<Vec<(u16, u32)>>,
    /// The first row of the whole image that is in memory.
    pub top: usize,
    pub(crate) width: usize,
    /// Of the whole image.
    pub(crate) height: usize,
    pub(crate) thumbnail: Thumbnail,
    levels: Arc<Vec<u16>>,
    has_holes: bool,
}

impl Collection {
    /// Pixels that are kept in memory unless the caller says otherwise, at two bytes each.
    pub const DEFAULT_BUDGET: usize = 160_000_000;

    /// Reads all sources, and keeps about `budget` pixels at most, as one random band of each image.
    pub fn load(
        sources: &[Source],
        options: &ReadOptions,
        budget: usize,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        let Survey { mut pages, pooled, skipped } = Survey::new(sources, options, progress)?;
        let mut sizes: Vec<usize> = pages.iter().map(|page| page.width * page.height).collect();
        sizes.sort_unstable();
        let shared = Arc::new(Levels::shared(&pooled, sizes[sizes.len() / 2]));
        let mut shared_counts = vec![0; shared.values.len()];
        pooled
            .entries
            .iter()
            .for_each(|&(value, count)| shared_counts[usize::from(shared.level_of(value))] += count);

        let fingerprints = pages.iter().map(|page| page.fingerprint).collect();
        let converted = pages.iter().filter(|page| page.luma).count();
        // A few large images stay whole: their blocks must stand in for a collection.
        let parts = if pages.len() < 4 { 1 } else { sizes.iter().sum::<usize>().div_ceil(budget) };
        let bands = seed.child("bands");
        let mut wanted: Vec<(Page, Range<usize>)> = (pages.drain(..).zip(0..))
            .filter_map(|(page, index)| band(page.height, parts, bands.index(index)).map(|rows| (page, rows)))
            .collect();

        progress.begin("finding grey levels", wanted.len() as f64);
        let load_source = |pages: &mut [(Page, Range<usize>)]| {
            let entries = load_pages(&sources[pages[0].0.source], options, pages, &shared)?;
            progress.advance(entries.len() as f64)?;
            Ok(entries)
        };
        let entries: Result<Vec<_>, DataError> =
            wanted.par_chunk_by_mut(|a, b| a.0.source == b.0.source).map(load_source).collect();
        let (entries, pixels) = (entries?.into_iter().flatten().collect(), pooled.pixels());
        let dither = seed.child("dither");
        Ok(Self { entries, fingerprints, pixels, shared, converted, skipped, shared_counts, dither })
    }

    /// Whether every pixel that was read is in memory.
    pub fn is_whole(&self) -> bool {
        self.entries.len() == self.fingerprints.len()
            && self.entries.iter().all(|entry| entry.whole_counts.is_none())
    }

    /// Leaves out images at random until `count` remain.
    pub fn keep(&mut self, count: usize, seed: Seed) {
        let mut rng = seed.rng();
        let mut kept =
            rand::seq::index::sample(&mut rng, self.entries.len(), count.min(self.entries.len())).into_vec();
        kept.sort_unstable();
        self.entries = kept.into_iter().map(|index| self.entries[index].clone()).collect();
        self.fingerprints = self.entries.iter().map(|entry| entry.fingerprint).collect();
        self.pixels = self.entries.iter().map(|entry| entry.pixels).sum();
    }

    /// The pixels of one entry that may be targets, in a group of their own.
    pub fn region(&self, index: usize) -> Region {
        let Entry { rows, width, .. } = &self.entries[index];
        Region { image: index, rows: rows.clone(), columns: 0..*width, group: index }
    }

    /// The transform of the given kind that standardises this collection.
    pub fn transform(&self, kind: TransformKind) -> Transform {
        Transform::standardising(kind, &self.shared, &self.shared_counts)
    }

    /// The entries as models see them, under a transform.
    pub fn images(&self, transform: &Transform) -> Result<Vec<Image>, DataError> {
        let shared = transform.cells(&self.shared.edges).map(Arc::new);
        let image = |(entry, index): (&Entry, u64)| {
            let cells: Option<Arc<Cells>> = if entry.has_own_table {
                transform.cells(&entry.table.edges).map(Arc::new)
            } else {
                shared.clone()
            };
            let outside =
                || DataError::unusable(&entry.name, "its values lie outside the range of the transform");
            let (levels, dither) = (entry.levels.clone(), self.dither.index(index));
            Ok(Image {
                width: entry.width,
                levels,
                has_holes: entry.has_holes,
                cells: cells.ok_or_else(outside)?,
                dither,
            })
        };
        self.entries.iter().zip(0..).map(image).collect()
    }
}

/// A random band of rows, such that each row is in it with probability 1/`parts`.
fn band(height: usize, parts: usize, seed: Seed) -> Option<Range<usize>> {
    let (bands, chosen) = (parts.min(height / MIN_BAND_ROWS).max(1), seed.below(parts));
    (chosen < bands).then(|| chosen * height / bands..(chosen + 1) * height / bands)
}

/// The wanted pages of one source, from the cache or by reading it again.
fn load_pages(
    source: &Source,
    options: &ReadOptions,
    pages: &mut [(Page, Range<usize>)],
    shared: &Arc<Levels>,
) -> Result<Vec<Entry>, DataError> {
    let from_cache = |(page, rows): &mut (Page, Range<usize>)| {
        page.cached.take().map(|(picture, histogram)| Entry::new(page, rows, picture, &histogram, shared))
    };
    let mut entries: Vec<Option<Entry>> = pages.par_iter_mut().map(from_cache).collect();
    let missing: Vec<usize> = (0..entries.len()).filter(|&slot| entries[slot].is_none()).collect();
    let load = |index, picture: Picture| {
        let slot = missing[missing.binary_search_by_key(&index, |&slot| pages[slot].0.index).ok()?];
        let (picture, (page, rows)) = (picture.without_border(), &pages[slot]);
        let histogram = (picture.fingerprint() == page.fingerprint).then(|| Histogram::of(&picture))?;
        Some((slot, Entry::new(page, rows, picture, &histogram, shared)))
    };
    if !missing.is_empty() {
        source.map(options, load, |loaded| {
            loaded.into_iter().for_each(|(slot, entry)| entries[slot] = Some(entry))
        })?;
    }
    let entries: Option<Vec<Entry>> = entries.into_iter().collect();
    entries.ok_or_else(|| DataError::unusable(&source.name(), "the file changed while it was being read"))
}

impl Entry {
    /// The nats a pixel that it takes to send the image's own table, if it has one.
    pub fn own_table_cost(&self) -> f64 {
        if self.has_own_table { self.table.table_nats / self.pixels as f64 } else { 0.0 }
    }

    fn new(
        page: &Page,
        rows: &Range<usize>,
        picture: Picture,
        histogram: &Histogram,
        shared: &Arc<Levels>,
    ) -> Self {
        let own = shared.own_if_cheaper(histogram).map(Arc::new);
        let table = own.clone().unwrap_or_else(|| shared.clone());
        let (width, mut levels) = (page.width, table.index(picture, histogram));
        let pixels = levels.iter().filter(|&&level| level != MISSING).count();
        let (has_holes, first) = (pixels < levels.len(), rows.start.saturating_sub(CONTEXT_ROWS));
        let whole_counts =
            (rows.len() < page.height).then(|| interior_counts(&levels, width, table.values.len()));
        if whole_counts.is_some() {
            levels = levels[first * width..rows.end * width].to_vec();
        }
        Self {
            name: page.name.clone(),
            fingerprint: page.fingerprint,
            table,
            has_own_table: own.is_some(),
            pixels: pixels as u64,
            border: page.border,
            rows: rows.start - first..rows.end - first,
            whole_counts,
            width,
            height: page.height,
            top: first,
            thumbnail: page.thumbnail.clone(),
            levels: Arc::new(levels),
            has_holes,
        }
    }
}

/// The occupied levels and their counts, without the frame that no model scores.
fn interior_counts(levels: &[u16], width: usize, table_length: usize) -> Vec<(u16, u32)> {
    let (mut counts, margin) = (vec![0; table_length], 4.min((width - 1) / 2));
    for row in levels.chunks(width).skip(margin) {
        for &level in row[margin..width - margin].iter().filter(|&&level| level != MISSING) {
            counts[usize::from(level)] += 1;
        }
    }
    (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0).collect()
}
