//! The share of an effort's work that each channel gets.

use mirate_models::ByEffort;

use crate::Effort;

/// Up to this many channels each get the work of a grey image. More share that of this many.
const FULL_CHANNELS: usize = 4;

/// The different training patches from which a fit is as long as its effort allows.
const AMPLE_PATCHES: ByEffort<usize> = ByEffort::new(400_000, 2_000_000, 20_000_000);

/// A channel alone is much like a grey image, which the prior knows, so its fit is this much shorter.
const APART_PARTS: usize = 4;

/// The amounts of work for one channel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub effort: Effort,
    pub channels: usize,
    /// Whether it is for a model that reads no other channel, and only gives the part across channels.
    pub is_apart: bool,
}

impl Budget {
    /// The most pixels that are scored.
    pub fn scored_pixels(self) -> usize {
        self.share_of(self.effort.scored_pixels())
    }

    /// The number of different patches that recipes are made for, when `available` exist.
    pub fn training_patches(self, available: usize) -> usize {
        let ample = self.share_of(self.effort.pick(AMPLE_PATCHES));
        match self.channels {
            ..=FULL_CHANNELS if self.is_apart => available.min(ample / APART_PARTS),
            ..=FULL_CHANNELS => available,
            _ => available.min(ample),
        }
    }

    fn share_of(self, amount: usize) -> usize {
        amount * FULL_CHANNELS / self.channels.max(FULL_CHANNELS)
    }
}
