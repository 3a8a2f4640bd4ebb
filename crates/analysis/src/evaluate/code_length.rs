//! What turns log scores into code lengths, in sum and as a map.

use std::ops::Range;

use mirate_core::Bits;
use mirate_data::{Image, Pixel, StripCount};

/// A pixel's code length is its overhead less its log score.
///
/// The overhead is −ln of the cell's width, which turns a density into a probability, plus what
/// tells merged values apart, plus the pixel's share of the tables that a decoder needs.
#[derive(Debug)]
pub(crate) struct Overhead<'a>(pub &'a Image);

/// A map of code lengths in bits, in raster order.
pub(crate) struct Canvas<'a> {
    pub values: &'a mut [f32],
    /// The row of the plane at which the values start.
    pub top: usize,
    /// The columns of the plane that each row shows.
    pub columns: Range<usize>,
    /// The values from one row to the next.
    pub stride: usize,
}

impl Overhead<'_> {
    /// The overhead of one pixel, in nats.
    pub fn of_level(&self, level: u16) -> f64 {
        let Self(image) = self;
        let tables = image.placement.own_cost() + image.placement.shared_cost;
        tables + image.table.merged_nats_of(level) - image.log_width(level)
    }

    /// The overhead of all pixels of a strip, unless the data are continuous and so have no code.
    pub fn of_counts(&self, counts: &[StripCount]) -> Option<f64> {
        self.0.table.merged_nats.as_ref()?;
        let of_count = |count: &StripCount| f64::from(count.all) * self.of_level(count.level);
        Some(counts.iter().map(of_count).sum())
    }
}

impl Canvas<'_> {
    /// Adds a sample's code length to those of its pixel's earlier channels.
    pub fn paint(&mut self, pixel: &Pixel, log_score: f32, overhead: &Overhead) {
        let nats = overhead.of_level(pixel.level) - f64::from(log_score);
        let row = pixel.row as usize - self.top;
        let column = pixel.column as usize - self.columns.start;
        let value = &mut self.values[row * self.stride + column];
        let earlier = if value.is_nan() { 0.0 } else { *value };
        *value = earlier + Bits::from_nats(nats).0 as f32;
    }
}
