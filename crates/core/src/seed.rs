//! Randomness that depends on the job, never on the order in which work is done.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A node in a tree of independent random streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seed(u64);

impl Seed {
    /// The root of a tree.
    pub fn new(seed: u64) -> Self {
        Self(0).index(seed)
    }

    /// The child with the given name.
    pub fn child(self, name: &str) -> Self {
        name.bytes()
            .fold(self, |seed, byte| seed.index(byte.into()))
    }

    /// The child with the given number.
    #[inline]
    pub fn index(self, index: u64) -> Self {
        // The output function of SplitMix64.
        let stride = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut z = self.0.wrapping_add(stride);
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ (z >> 31))
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// A random number below `limit`.
    #[inline]
    pub fn below(self, limit: usize) -> usize {
        ((u128::from(self.0) * limit as u128) >> 64) as usize
    }

    /// A generator of this stream.
    pub fn rng(self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.0)
    }
}
