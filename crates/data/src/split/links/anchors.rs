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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Anchor {
    pub key: u32,
    pub image: u32,
    pub place: [u32; 2],
    /// The key of the window above.
    pub context: u32,
}

/// About `share` of the windows of an image.
pub(super) fn anchors(index: usize, image: &Plane, share: f64) -> Vec<Anchor> {
    let Some(count) = image.width.checked_sub(LAG + 7) else {
        return Vec::new();
    };
    let threshold = (share * f64::from(u32::MAX)) as u32;
    let is_anchor = |key: u32| !key.wrapping_mul(0x9e37_79b1) < threshold;
    let limit = (MAX_EXCESS * share * image.levels.len() as f64).ceil() as usize;
    let (mut found, mut windows) = (Vec::new(), Windows::new(count));
    for row in 0..image.height().saturating_sub(LAG) {
        vectorized!(_simd => {
            windows.descend(image.row(row), image.row(row + LAG));
            for (part, keys) in windows.keys.chunks(32).enumerate().filter(|_| row >= 7) {
                let mut hits = keys.iter().zip(0..).fold(0u32, |hits, (&key, bit)| hits | u32::from(is_anchor(key)) << bit);
                while hits != 0 && found.len() < limit {
                    let column = 32 * part + hits.trailing_zeros() as usize;
                    let (key, context) = (windows.keys[column], windows.contexts[column]);
                    if key.count_ones().min(key.count_zeros()) >= MIN_BITS {
                        found.push(Anchor { key, image: index as u32, place: [row as u32, column as u32], context });
                    }
                    hits &= hits - 1;
                }
            }
        });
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
            signs: vec![0; count + 7],
        }
    }

    /// Moves down to the differences between two rows.
    #[inline(always)]
    fn descend(&mut self, above: &[u16], below: &[u16]) {
        let corners = above
            .iter()
            .zip(&above[LAG..])
            .zip(below.iter().zip(&below[LAG..]));
        for (sign, ((&a, &b), (&c, &d))) in self.signs.iter_mut().zip(corners) {
            *sign = u8::from(difference([a, b, c, d]) > 0);
        }
        let (count, signs) = (self.keys.len(), &self.signs[..]);
        let shifted: [&[u8]; 8] = std::array::from_fn(|column| &signs[column..][..count]);
        for (at, (key, context)) in self
            .keys
            .iter_mut()
            .zip(&mut self.contexts[..count])
            .enumerate()
        {
            let byte = shifted.iter().fold(0, |byte, signs| byte << 1 | signs[at]);
            (*context, *key) = (*context << 8 | *key >> 24, *key << 8 | u32::from(byte));
        }
    }
}
