//! The datasets of all channels, whose planes know those before them.

use std::collections::HashMap;

use mirate_core::{Extent, PlaneOffset, Progress, Seed};
use rayon::prelude::*;

use super::bands::Banding;
use super::earlier::{look_up, planes_before};
use super::placing::Placer;
use super::record::{Decoded, Record};
use super::repeats;
use crate::split::Thumbnail;
use crate::{CellLayout, DataError, Dataset, Grouping, Image, Index, Transform, TransformKind};

/// Fewer images stay whole however large they are, since their tiles must stand in for a collection.
const MIN_BANDED_IMAGES: usize = 4;

/// What is kept about a plane, beside its levels, takes as much memory as this many pixels.
const PIXELS_OF_BOOKKEEPING: usize = 256;

/// A question about all channels is put to at most this many of them.
const SAMPLED_CHANNELS: usize = 3;

/// The images of a collection in memory, channel by channel. Grey images have one channel.
#[derive(Clone, Debug)]
pub struct Multichannel {
    /// In the order in which they are modelled. All have the same images, in the same order.
    pub channels: Vec<Dataset>,
}

impl Multichannel {
    /// Loads the images, untransformed. Past `budget` pixels it keeps one random band of each, with
    /// the neighbours that `extent` needs.
    pub fn load(
        index: Index,
        budget: usize,
        extent: Extent,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        let count = index.records[0].len();
        let collections = index.collections.clone();
        let slices = index.earlier_slices;
        let demand = index.area() + PIXELS_OF_BOOKKEEPING * count * collections.len();
        let banding = Banding {
            parts: if count < MIN_BANDED_IMAGES {
                1
            } else {
                demand.div_ceil(budget)
            },
            extent,
            later_slices: slices,
            has_later_planes: slices > 0 || collections.len() > 1,
            seed: seed.child("bands"),
        };
        let kept = banding.kept_rows(&index.records[0]);
        let planes = kept.iter().flatten().count() * collections.len();
        progress.begin("finding grey levels", planes as f64);

        let transforms: Vec<Transform> = (collections.iter())
            .map(|collection| collection.transform(TransformKind::None, CellLayout::default()))
            .collect();
        let placers = Placer::of_channels(&collections, &transforms);
        let searched = spread_channels(collections.len());
        let load = |record: &Record, decoded: Decoded| {
            let thumbnail =
                || Thumbnail::of(&decoded.stored, decoded.histogram.middle_value()).into();
            let thumbnail = searched.contains(&record.channel).then(thumbnail);
            let mut image = Image::new(record, decoded, &placers[record.channel], seed)?;
            image.thumbnail = thumbnail;
            if let Some(rows) = &kept[record.number] {
                image.cut_to_band(rows, extent);
            }
            progress.advance(1.0)?;
            Ok::<_, DataError>(image)
        };
        let mut images = index.map_decoded(|record| kept[record.number].is_some(), load)?;
        repeats::prepare(&mut images);

        let mut channels = Vec::new();
        for (channel, (collection, transform)) in collections.iter().zip(&transforms).enumerate() {
            channels.push(Dataset {
                collection: collection.clone(),
                images: Vec::new(),
                transform: transform.clone(),
                earlier: planes_before(channel, slices),
                is_banded: banding.parts > 1,
            });
        }
        for image in images {
            channels[image.channel].images.push(image);
        }
        Ok(Self::linked(channels))
    }

    /// The first channel, which stands for all in what they have in common.
    pub fn first(&self) -> &Dataset {
        &self.channels[0]
    }

    /// A few evenly spread channels, by their numbers.
    pub fn sampled_channels(&self) -> Vec<usize> {
        spread_channels(self.channels.len())
    }

    /// The same images under another kind of transform, which standardises each channel.
    pub fn under(&self, kind: TransformKind, layout: CellLayout) -> Result<Self, DataError> {
        Self::try_link(
            self.channels
                .par_iter()
                .map(|dataset| dataset.under(kind, layout))
                .collect(),
        )
    }

    /// One channel of [`under`](Self::under), at the cost of only the channels that it reads.
    pub fn channel_under(
        &self,
        channel: usize,
        kind: TransformKind,
        layout: CellLayout,
    ) -> Result<Dataset, DataError> {
        let back = self.channels[channel]
            .earlier
            .iter()
            .map(|plane| plane.channels);
        let first = channel - usize::from(back.max().unwrap_or(0));
        let part = Self {
            channels: self.channels[first..=channel].to_vec(),
        };
        Ok(part
            .under(kind, layout)?
            .channels
            .swap_remove(channel - first))
    }

    /// The same images as a stored model sees them: with its transform of each channel, and the
    /// planes that it reads before each.
    pub fn seen_by(
        &self,
        transforms: &[Transform],
        earlier: &[Vec<PlaneOffset>],
    ) -> Result<Self, DataError> {
        let convert = |(channel, dataset): (usize, &Dataset)| {
            Ok(Dataset {
                earlier: earlier[channel].clone(),
                ..dataset.transformed(transforms[channel].clone())?
            })
        };
        Self::try_link(self.channels.iter().enumerate().map(convert).collect())
    }

    /// Gives each image the number of its group.
    pub fn label(&mut self, grouping: &Grouping) -> Result<(), DataError> {
        self.channels
            .iter_mut()
            .try_for_each(|dataset| dataset.label(grouping))
    }

    /// Leaves out images or whole volumes at random, until `count` remain.
    pub fn keep(&mut self, count: usize, seed: Seed) {
        for dataset in &mut self.channels {
            dataset.keep(count, seed);
        }
    }

    /// Puts the images in another order, which must keep the slices of each volume together.
    pub fn reorder(&mut self, order: &[usize]) {
        for dataset in &mut self.channels {
            dataset.images = order
                .iter()
                .map(|&number| dataset.images[number].clone())
                .collect();
        }
    }

    fn try_link(channels: Result<Vec<Dataset>, DataError>) -> Result<Self, DataError> {
        channels.map(Self::linked)
    }

    /// Tells each plane of those before it. The channels may be a run of a larger set.
    fn linked(mut channels: Vec<Dataset>) -> Self {
        if channels.iter().all(|dataset| dataset.earlier.is_empty()) {
            return Self { channels };
        }
        let images = &channels[0].images;
        let first_channel = images.first().map_or(0, |image| image.channel);
        let places: HashMap<usize, usize> =
            images.iter().map(|image| image.number).zip(0..).collect();
        for channel in 0..channels.len() {
            for place in 0..places.len() {
                let find = |channel: usize, number| {
                    let dataset = &channels[channel.checked_sub(first_channel)?];
                    Some(&dataset.images[*places.get(&number)?])
                };
                let dataset = &channels[channel];
                let earlier = look_up(&dataset.images[place], &dataset.earlier, find);
                channels[channel].images[place].plane.earlier = earlier;
            }
        }
        Self { channels }
    }
}

fn spread_channels(count: usize) -> Vec<usize> {
    let sampled = count.min(SAMPLED_CHANNELS);
    (0..sampled)
        .map(|number| (2 * number + 1) * count / (2 * sampled))
        .collect()
}
