//! A picture that an analysis makes.

use std::collections::{BTreeMap, VecDeque};

use mirate_formats::StoredImage;

/// Values by slice, row, column and channel, of which the last runs fastest. NaN stands for none.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster<T = f32> {
    /// Pixels in a row.
    pub width: usize,
    /// Values in a pixel.
    pub channels: usize,
    /// Slices or frames.
    pub slices: usize,
    /// The values.
    pub values: Vec<T>,
}

impl<T> Raster<T> {
    /// One slice of one channel.
    pub fn grey(width: usize, values: Vec<T>) -> Self {
        Self {
            width,
            channels: 1,
            slices: 1,
            values,
        }
    }

    /// The same shape, with each value converted.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Raster<U> {
        Raster {
            width: self.width,
            channels: self.channels,
            slices: self.slices,
            values: self.values.iter().map(convert).collect(),
        }
    }

    /// The number of rows in a slice.
    pub fn height(&self) -> usize {
        self.values.len() / (self.width * self.channels * self.slices)
    }

    /// The length of each axis, without those of a lone slice or channel.
    pub fn shape(&self) -> Vec<usize> {
        let several = |count: usize| (count > 1).then_some(count);
        let axes = [
            several(self.slices),
            Some(self.height()),
            Some(self.width),
            several(self.channels),
        ];
        axes.into_iter().flatten().collect()
    }
}

impl Raster<f64> {
    /// Each image or slice, with its channels last and in the order of their numbers.
    pub fn of_planes(planes: Vec<StoredImage>) -> Vec<Raster<f64>> {
        let mut by_channel: BTreeMap<Option<usize>, VecDeque<Raster<f64>>> = BTreeMap::new();
        let mut images = Vec::new();
        for plane in planes {
            let channel = plane.position.channel;
            let raster = Raster::grey(plane.width, plane.into_values());
            by_channel
                .entry(channel.number)
                .or_default()
                .push_back(raster);
            if by_channel.len() == channel.count {
                images.push(interleaved(
                    by_channel
                        .values_mut()
                        .filter_map(VecDeque::pop_front)
                        .collect(),
                ));
                by_channel.retain(|_, waiting| !waiting.is_empty());
            }
        }
        images
    }
}

fn interleaved(mut channels: Vec<Raster<f64>>) -> Raster<f64> {
    if channels.len() == 1 {
        return channels.remove(0);
    }
    let area = channels
        .iter()
        .map(|channel| channel.values.len())
        .min()
        .unwrap_or(0);
    let values =
        (0..area).flat_map(|pixel| channels.iter().map(move |channel| channel.values[pixel]));
    Raster {
        channels: channels.len(),
        ..Raster::grey(channels[0].width, values.collect())
    }
}
