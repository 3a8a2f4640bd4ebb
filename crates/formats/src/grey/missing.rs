//! Which pixels of an image are missing.

use std::ops::RangeInclusive;

use super::{Blend, Pixels};
use crate::stack::zeroed;
use crate::{Cause, Nodata};

/// The pixels that are masked, transparent, or have a no-data value. NaN needs no mark.
#[derive(Default)]
pub(super) struct Missing {
    /// One for each pixel, or empty if none is missing.
    flags: Vec<bool>,
    /// Those of the user's values that some pixel has.
    pub matched: Vec<f64>,
}

impl Missing {
    pub fn find(pixels: &Pixels, blend: Blend, nodata: &Nodata) -> Result<Self, Cause> {
        let declared = match nodata {
            Nodata::None => &[],
            _ => pixels.stack.missing.as_slice(),
        };
        let is_masked = !pixels.slab.masked.is_empty();
        if declared.is_empty() && nodata.values().is_empty() && blend.alpha.is_none() && !is_masked
        {
            return Ok(Self::default());
        }
        let mut missing = Self {
            flags: zeroed(pixels.width() * pixels.height())?,
            matched: Vec::new(),
        };
        // A file's rule holds for each sample, and luma needs all of them.
        for channel in blend.grey.channels() {
            if is_masked {
                missing.mark_masked(pixels, channel);
            }
            for range in declared {
                missing.mark_range(pixels, channel, range);
            }
        }
        if let Some(alpha) = blend.alpha {
            missing.mark_range(pixels, alpha, &(0.0..=0.0));
        }
        for &value in nodata.values() {
            missing.mark_value(pixels, blend, value);
        }
        if !missing.flags.contains(&true) {
            missing.flags = Vec::new();
        }
        Ok(missing)
    }

    pub fn is_empty(&self) -> bool {
        self.flags.is_empty()
    }

    /// Sets the missing pixels of a row to NaN.
    pub fn blank(&self, row: usize, values: &mut [f64]) {
        let flags = self.flags.get(row * values.len()..).unwrap_or_default();
        for (value, &is_missing) in values.iter_mut().zip(flags) {
            *value = if is_missing { f64::NAN } else { *value };
        }
    }

    fn mark_masked(&mut self, pixels: &Pixels, channel: usize) {
        for (row, flags) in self.flags.chunks_mut(pixels.width()).enumerate() {
            let masked = &pixels.slab.masked[pixels.row_start(row, channel)..];
            let masked = masked.iter().step_by(pixels.columns.stride);
            for (flag, is_masked) in flags.iter_mut().zip(masked) {
                *flag |= is_masked;
            }
        }
    }

    fn mark_range(&mut self, pixels: &Pixels, channel: usize, range: &RangeInclusive<f64>) {
        let mut values = vec![0.0; pixels.width()];
        let (low, high) = range.clone().into_inner();
        for (row, flags) in self.flags.chunks_mut(pixels.width()).enumerate() {
            pixels.decode_unscaled(row, channel, &mut values);
            for (flag, &value) in flags.iter_mut().zip(&values) {
                *flag |= (low <= value) & (value <= high);
            }
        }
    }

    /// The user's value must fill every channel: with 0, black is missing but pure red is not.
    fn mark_value(&mut self, pixels: &Pixels, blend: Blend, value: f64) {
        let stored = pixels.stack.number.rounded(value);
        let mut values = vec![0.0; pixels.width()];
        let mut matches = vec![true; pixels.width()];
        let mut has_matched = false;
        for (row, flags) in self.flags.chunks_mut(pixels.width()).enumerate() {
            matches.fill(true);
            for channel in blend.grey.channels() {
                pixels.decode(row, channel, &mut values);
                for (is_match, &value) in matches.iter_mut().zip(&values) {
                    *is_match &= value == stored;
                }
            }
            for (flag, is_match) in flags.iter_mut().zip(&matches) {
                *flag |= is_match;
                has_matched |= is_match;
            }
        }
        if has_matched {
            self.matched.push(value);
        }
    }
}
