//! Where in its cell each pixel lies: a uniform number in (0, 1) that is a hash of its position.

use crate::Seed;

/// The dither along a row, from one pixel on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dither {
    counter: u32,
    key: u32,
}

impl Dither {
    /// That of a pixel in the plane that has `seed`.
    #[inline]
    pub fn at(seed: Seed, row: usize, column: usize) -> Self {
        let bits = seed.index(row as u64).bits();
        Self {
            counter: (bits as u32).wrapping_add(column as u32),
            key: (bits >> 32) as u32,
        }
    }

    /// The fraction of the pixel `across` columns to the right.
    ///
    /// It mixes as MurmurHash3's finaliser does, and keeps the top 23 bits.
    #[inline(always)]
    pub fn fraction(self, across: i32) -> f32 {
        let counter = self.counter.wrapping_add_signed(across);
        let mut x = counter.wrapping_mul(0x9e37_79b1) ^ self.key;
        x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
        x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
        // Vector units convert signed integers faster than unsigned ones.
        ((x >> 9) as i32 as f32 + 0.5) / (1 << 23) as f32
    }
}
