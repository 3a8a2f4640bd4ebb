//! The images of a collection in memory, cut down to bands of rows if they are too many to hold.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::{Extent, Progress, Seed};
use rayon::prelude::*;

use super::placing::Placer;
use super::survey::{Decoded, Record};
use crate::split::Thumbnail;
use crate::{
    CellLayout, Collection, DataError, Image, Index, Region, Selection, Transform, TransformKind,
};

/// Thinner bands would be mostly context.
const MIN_BAND_ROWS: usize = 32;

/// Fewer images stay whole however large they are, since their tiles must stand in for a collection.
const MIN_BANDED_IMAGES: usize = 4;

/// What is kept about an image, beside its levels, takes as much memory as this many pixels.
const PIXELS_OF_BOOKKEEPING: usize = 256;

/// Images under one transform, ready to be split and sampled. A clone shares their pixels.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// What is known of all images, including any that were left out to save memory.
    pub collection: Arc<Collection>,
    /// The images in memory, in the order that they were read.
    pub images: Vec<Image>,
    /// The map from stored values to the working variable.
    pub transform: Transform,
    /// Whether bands of rows stand for the images.
    pub is_banded: bool,
}

impl Dataset {
    /// The pixels that are kept in memory unless the caller says otherwise, at two bytes each.
    pub const DEFAULT_BUDGET: usize = 160_000_000;

    /// Loads the images, untransformed. Past `budget` pixels it keeps one random band of each, with
    /// the neighbours that `extent` needs.
    pub fn load(
        index: Index,
        budget: usize,
        extent: Extent,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        let count = index.records.len();
        let demand = index.area() + PIXELS_OF_BOOKKEEPING * count;
        let parts = if count < MIN_BANDED_IMAGES {
            1
        } else {
            demand.div_ceil(budget)
        };
        let band_seed = seed.child("bands");
        let bands: Vec<_> = (index.records.iter().zip(0..))
            .map(|(record, number)| random_band(record.height, parts, band_seed.index(number)))
            .collect();
        progress.begin("finding grey levels", bands.iter().flatten().count() as f64);

        let collection = index.collection.clone();
        let transform = collection.transform(TransformKind::None, CellLayout::default());
        let placer = Placer::new(&collection, &transform);
        let load = |number: usize, record: &Record, decoded: Decoded| {
            let thumbnail = Thumbnail::of(&decoded.stored, decoded.histogram.middle_value());
            let mut image = Image::new(number, record, decoded, &placer, seed)?;
            image.thumbnail = Some(Arc::new(thumbnail));
            image.cut_to_band(bands[number].clone().unwrap_or_default(), extent);
            progress.advance(1.0)?;
            Ok::<_, DataError>(image)
        };
        let images = index.map_decoded(|number| bands[number].is_some(), load)?;
        Ok(Self {
            collection,
            images,
            transform,
            is_banded: parts > 1,
        })
    }

    /// The same images under another transform.
    pub fn under(&self, kind: TransformKind, layout: CellLayout) -> Result<Self, DataError> {
        self.transformed(self.collection.transform(kind, layout))
    }

    /// The same images under a transform that was made for others.
    pub fn transformed(&self, transform: Transform) -> Result<Self, DataError> {
        let placer = Placer::new(&self.collection, &transform);
        let mut images = self.images.clone();
        images
            .par_iter_mut()
            .try_for_each(|image| placer.place(image))?;
        Ok(Self {
            collection: self.collection.clone(),
            images,
            transform,
            is_banded: self.is_banded,
        })
    }

    /// Leaves out images at random until `count` remain.
    pub fn keep(&mut self, count: usize, seed: Seed) {
        let all = self.images.len();
        let mut kept = rand::seq::index::sample(&mut seed.rng(), all, count.min(all)).into_vec();
        kept.sort_unstable();
        self.images = kept
            .into_iter()
            .map(|number| self.images[number].clone())
            .collect();
        let collection = Arc::make_mut(&mut self.collection);
        collection.fingerprints = self.images.iter().map(|image| image.fingerprint).collect();
        collection.pixels = self.images.iter().map(|image| image.pixels).sum();
    }

    /// The pixels in memory, missing ones included.
    pub fn area(&self) -> usize {
        self.images
            .iter()
            .map(|image| image.plane.levels.len())
            .sum()
    }

    /// All pixels that are complete within `extent`.
    pub fn select(&self, extent: Extent) -> Selection<'_> {
        Selection::new(&self.images, Region::all(&self.images), extent)
    }
}

/// A band that has each row with probability 1/`parts`. A low image is kept whole, or not at all.
fn random_band(height: usize, parts: usize, seed: Seed) -> Option<Range<usize>> {
    let bands = parts.min(height / MIN_BAND_ROWS).max(1);
    let chosen = seed.below(parts);
    (chosen < bands).then(|| chosen * height / bands..(chosen + 1) * height / bands)
}
