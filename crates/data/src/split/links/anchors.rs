//! Places that two images pick alike in what they share, at any offset.
//!
//! The signs in each window of 8 × 4 pixels make a key. Windows whose key has a small hash are anchors.

use mirate_core::Plane;
use mirate_numerics::vectorized;

use super::signs::{LAG, difference};

/// A periodic image may have anchors everywhere. It keeps this many times its share.
const MAX_EXCESS: f64 = 8.0;
/// Keys with fewer bits set, or clear, are too plain to mark a place.
const MIN_BITS: u32 = 4;
/// The signs in a row of a window.
const WINDOW_WIDTH: usize = 8;
/// The rows of a window and of its context.
const ROWS_WITH_CONTEXT: usize = 8;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Anchor {
    pub key: u32,
    pub image: u32,
    pub row: u32,
    pub column: u32,
    /// The key of the window above.
    pub context: u32,
}

/// About `share` of the windows of the image that has the given number.
pub(super) fn anchors(image: usize, plane: &Plane, share: f64) -> Vec<Anchor> {
    let Some(count) = plane.width.checked_sub(LAG + WINDOW_WIDTH - 1) else {
        return Vec::new();
    };
    let threshold = (share * f64::from(u32::MAX)) as u32;
    let limit = (MAX_EXCESS * share * plane.levels.len() as f64).ceil() as usize;
    let mut windows = Windows::new(count);
    let mut found = Vec::new();
    for row in 0..plane.height().saturating_sub(LAG) {
        vectorized!(_simd => windows.descend(plane.row(row), plane.row(row + LAG)));
        if row + 1 < ROWS_WITH_CONTEXT {
            continue;
        }
        for column in vectorized!(_simd => windows.with_small_hash(threshold)) {
            let key = windows.keys[column];
            if found.len() < limit && key.count_ones().min(key.count_zeros()) >= MIN_BITS {
                let context = windows.contexts[column];
                found.push(Anchor {
                    key,
                    image: image as u32,
                    row: row as u32,
                    column: column as u32,
                    context,
                });
            }
        }
    }
    found
}

/// The windows that end in one row, with a byte for each of their rows.
struct Windows {
    keys: Vec<u32>,
    contexts: Vec<u32>,
    signs: Vec<u8>,
}

impl Windows {
    fn new(count: usize) -> Self {
        Self {
            keys: vec![0; count],
            contexts: vec![0; count],
            signs: vec![0; count + WINDOW_WIDTH - 1],
        }
    }

    /// Moves down to the differences between two rows.
    #[inline(always)]
    fn descend(&mut self, above: &[u16], below: &[u16]) {
        let upper_corners = above.iter().zip(&above[LAG..]);
        let lower_corners = below.iter().zip(&below[LAG..]);
        for (sign, ((&a, &b), (&c, &d))) in
            self.signs.iter_mut().zip(upper_corners.zip(lower_corners))
        {
            *sign = u8::from(difference([a, b, c, d]) > 0);
        }
        let count = self.keys.len();
        let shifted: [&[u8]; WINDOW_WIDTH] =
            std::array::from_fn(|column| &self.signs[column..][..count]);
        for (at, (key, context)) in self
            .keys
            .iter_mut()
            .zip(&mut self.contexts[..count])
            .enumerate()
        {
            let new_row = shifted.iter().fold(0, |byte, signs| byte << 1 | signs[at]);
            // The key's oldest row moves into the context.
            *context = *context << 8 | *key >> 24;
            *key = *key << 8 | u32::from(new_row);
        }
    }

    /// The columns of the windows whose hash is under `threshold`. They are rare, so 32 are tested at once.
    #[inline(always)]
    fn with_small_hash(&self, threshold: u32) -> Vec<usize> {
        let mut columns = Vec::new();
        for (keys, first) in self.keys.chunks(32).zip((0..).step_by(32)) {
            let mut hits = 0u32;
            for (bit, key) in keys.iter().enumerate() {
                hits |= u32::from(!key.wrapping_mul(0x9e37_79b1) < threshold) << bit;
            }
            while hits != 0 {
                columns.push(first + hits.trailing_zeros() as usize);
                hits &= hits - 1;
            }
        }
        columns
    }
}
