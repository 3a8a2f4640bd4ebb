//! What a survey notes of each plane.

use std::sync::Arc;

use mirate_formats::{Depth, Position, StoredImage};

use crate::ImageId;
use crate::levels::Histogram;

/// One usable plane. Its size is without its border.
#[derive(Debug)]
pub(super) struct Record {
    pub id: ImageId,
    /// The number of its source.
    pub source: usize,
    pub position: Position,
    /// Its place among the channels that are kept.
    pub channel: usize,
    /// Its place among the planes of that channel.
    pub number: usize,
    /// Its place in its volume, or 0.
    pub slice: usize,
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

/// A plane without its border, and the histogram of its values.
#[derive(Debug)]
pub(super) struct Decoded {
    pub stored: StoredImage,
    pub histogram: Histogram,
}

impl Record {
    /// It has no number or slice until all planes are known.
    pub fn new(source: usize, name: &Arc<str>, stored: StoredImage, fill_values: &[f64]) -> Self {
        let border = stored.border;
        let decoded = Decoded::new(stored, fill_values);
        let stored = &decoded.stored;
        Self {
            id: ImageId {
                source: name.clone(),
                page: Some(stored.position.page),
            },
            source,
            position: stored.position,
            channel: stored.position.channel.rank,
            number: 0,
            slice: 0,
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

    pub fn area(&self) -> usize {
        self.width * self.height
    }

    pub fn size(&self) -> [usize; 2] {
        [self.height, self.width]
    }

    /// Whether every pixel is missing.
    pub fn is_blank(&self) -> bool {
        self.range.0.is_nan()
    }
}

/// What the records of one source are sorted by.
pub(super) fn order(position: Position) -> (usize, usize) {
    (position.page, position.channel.rank)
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
