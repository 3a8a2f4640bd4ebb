//! One channel of a collection, in memory.

use std::sync::Arc;

use mirate_core::{Extent, PlaneOffset, Seed};
use rayon::prelude::*;

use super::placing::Placer;
use crate::{
    CellLayout, Collection, DataError, Image, Region, Selection, Transform, TransformKind,
};

/// Grey images, or one channel of images, under one transform, ready to be split and sampled. A clone shares their pixels.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// What is known of all images, including any that were left out to save memory.
    pub collection: Arc<Collection>,
    /// The images in memory, in the order that they were read.
    pub images: Vec<Image>,
    /// The map from stored values to the working variable.
    pub transform: Transform,
    /// The planes that each is predicted from.
    pub earlier: Vec<PlaneOffset>,
    /// Whether bands of rows stand for the images.
    pub is_banded: bool,
}

impl Dataset {
    /// The pixels that are kept in memory unless the caller says otherwise, at two bytes each.
    pub const DEFAULT_BUDGET: usize = 160_000_000;

    /// The same images under another transform.
    pub(super) fn under(&self, kind: TransformKind, layout: CellLayout) -> Result<Self, DataError> {
        self.transformed(self.collection.transform(kind, layout))
    }

    /// The same images under a transform that was made for others.
    pub(super) fn transformed(&self, transform: Transform) -> Result<Self, DataError> {
        let placer = Placer::new(&self.collection, &transform);
        let mut images = self.images.clone();
        images
            .par_iter_mut()
            .try_for_each(|image| placer.place(image))?;
        Ok(Self {
            collection: self.collection.clone(),
            images,
            transform,
            earlier: self.earlier.clone(),
            is_banded: self.is_banded,
        })
    }

    /// The slices of each volume in memory. Any other image is a volume of one slice.
    pub fn volumes(&self) -> impl Iterator<Item = &[Image]> {
        self.images.chunk_by(|a, b| a.volume() == b.volume())
    }

    /// Leaves out images or whole volumes at random, until `count` remain.
    pub(super) fn keep(&mut self, count: usize, seed: Seed) {
        let volumes: Vec<&[Image]> = self.volumes().collect();
        let count = count.min(volumes.len());
        let mut kept = rand::seq::index::sample(&mut seed.rng(), volumes.len(), count).into_vec();
        kept.sort_unstable();
        self.images = kept
            .into_iter()
            .flat_map(|number| volumes[number].to_vec())
            .collect();
        let collection = Arc::make_mut(&mut self.collection);
        collection.images = count;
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
