//! A set of images as level indices, cut down to bands of rows if it is too large to hold.

use std::sync::Arc;

use mirate_core::{Plane, Progress, Seed};
use rayon::prelude::*;

use crate::dataset::survey::Survey;
use crate::{Catalogue, DataError, Entry, Levels, Region, Transform, TransformKind};
use mirate_formats::{ReadOptions, Source};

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
    /// Whether bands of rows stand for the images, to save memory.
    pub is_banded: bool,
    shared_counts: Vec<u64>,
    dither: Seed,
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
        let (collection, catalogue) = Self::survey(sources, options, seed, progress)?;
        // A few large images stay whole: their blocks must stand in for a collection.
        let parts = if catalogue.pages.len() < 4 {
            1
        } else {
            catalogue.area().div_ceil(budget)
        };
        Ok(Self {
            entries: catalogue.bands(parts, seed.child("bands"), progress)?,
            is_banded: parts > 1,
            ..collection
        })
    }

    /// Reads all sources for their table of levels. The collection holds none of their images: those
    /// come from the catalogue.
    pub fn survey<'a>(
        sources: &'a [Source],
        options: &'a ReadOptions,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<(Self, Catalogue<'a>), DataError> {
        let Survey {
            pages,
            pooled,
            skipped,
        } = Survey::new(sources, options, progress)?;
        let mut sizes: Vec<usize> = pages.iter().map(|page| page.width * page.height).collect();
        sizes.sort_unstable();
        let shared = Arc::new(Levels::shared(&pooled, sizes[sizes.len() / 2]));
        let mut shared_counts = vec![0; shared.values.len()];
        pooled.entries.iter().for_each(|&(value, count)| {
            shared_counts[usize::from(shared.level_of(value))] += count
        });

        let collection = Self {
            entries: Vec::new(),
            fingerprints: pages.iter().map(|page| page.fingerprint).collect(),
            pixels: pooled.pixels(),
            shared: shared.clone(),
            converted: pages.iter().filter(|page| page.luma).count(),
            skipped,
            is_banded: false,
            shared_counts,
            dither: seed.child("dither"),
        };
        Ok((
            collection,
            Catalogue {
                sources,
                options,
                pages,
                shared,
            },
        ))
    }

    /// Leaves out images at random until `count` remain.
    pub fn keep(&mut self, count: usize, seed: Seed) {
        let mut rng = seed.rng();
        let mut kept =
            rand::seq::index::sample(&mut rng, self.entries.len(), count.min(self.entries.len()))
                .into_vec();
        kept.sort_unstable();
        self.entries = kept
            .into_iter()
            .map(|index| self.entries[index].clone())
            .collect();
        self.fingerprints = self.entries.iter().map(|entry| entry.fingerprint).collect();
        self.pixels = self.entries.iter().map(|entry| entry.pixels).sum();
    }

    /// The pixels of one entry that may be targets, in a group of their own.
    pub fn region(&self, index: usize) -> Region {
        let Entry { rows, width, .. } = &self.entries[index];
        Region {
            image: index,
            rows: rows.clone(),
            columns: 0..*width,
            group: index,
        }
    }

    /// The transform of the given kind that standardises this collection.
    pub fn transform(&self, kind: TransformKind) -> Transform {
        Transform::standardising(kind, &self.shared, &self.shared_counts)
    }

    /// The entries as models see them, under a transform.
    pub fn images(&self, transform: &Transform) -> Result<Vec<Plane>, DataError> {
        let image_of = self.under(transform);
        let images: Vec<_> = self
            .entries
            .par_iter()
            .enumerate()
            .map(|(index, entry)| image_of(index, entry))
            .collect();
        images.into_iter().collect()
    }

    /// What makes the image of an entry and its number, under a transform.
    pub fn under(
        &self,
        transform: &Transform,
    ) -> impl Fn(usize, &Entry) -> Result<Plane, DataError> {
        let shared = transform.cells(&self.shared.edges).map(Arc::new);
        move |index, entry| {
            let cells = if entry.has_own_table {
                transform.cells(&entry.table.edges).map(Arc::new)
            } else {
                shared.clone()
            };
            let outside = || {
                DataError::unusable(
                    &entry.name,
                    "its values lie outside the range of the transform",
                )
            };
            Ok(Plane {
                width: entry.width,
                levels: entry.levels.clone(),
                has_holes: entry.has_holes,
                cells: cells.ok_or_else(outside)?,
                dither: self.dither.index(index as u64),
            })
        }
    }
}
