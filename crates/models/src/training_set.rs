//! The patches of one stencil that models are fitted to, and what those fits share.

use std::collections::BTreeMap;

use mirate_core::{Interrupted, PatchSource, Progress, Samples, Seed, Stencil};
use mirate_numerics::{Column, ROWS};

use crate::{Fitted, Gsm, NearestNeighbour, Training, Whitened};

/// One validation patch is held for this many training patches.
const VALIDATION_PARTS: usize = 4;

/// Two folds are fitted at once, each with up to 150 MiB of sums and gradients beside its patches.
const MAX_HELD_BYTES: usize = 300 << 20;

/// Where the patches of a fit come from, whatever their stencil.
#[derive(Clone, Copy)]
pub struct PatchSupply<'a> {
    /// Patches to learn from.
    pub training: &'a dyn PatchSource,
    /// The same, with those that lack neighbours.
    pub with_borders: &'a dyn PatchSource,
    /// Patches that tell when learning has turned into memorising.
    pub validation: &'a dyn PatchSource,
    /// The training patches that a fit holds, if it passes over the same ones many times.
    pub held_patches: HeldPatches,
    /// The root of all randomness in the fits.
    pub seed: Seed,
}

/// How many training patches a fit holds in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeldPatches {
    /// This many, whatever they take.
    Exactly(usize),
    /// This many, or as many as fit in 300 MiB together with those for validation.
    AtMost(usize),
}

impl HeldPatches {
    /// The number of patches of `size` pixels.
    pub fn count(self, size: usize) -> usize {
        match self {
            Self::Exactly(count) => count,
            Self::AtMost(count) => {
                let blocks = MAX_HELD_BYTES / (size * size_of::<Column>());
                let training_blocks = blocks * VALIDATION_PARTS / (VALIDATION_PARTS + 1);
                count.min(training_blocks * ROWS)
            }
        }
    }
}

impl From<usize> for HeldPatches {
    fn from(count: usize) -> Self {
        Self::Exactly(count)
    }
}

/// The patches of one stencil. Samples and starting points are made once, when first asked for.
pub struct TrainingSet<'a> {
    supply: PatchSupply<'a>,
    stencil: Stencil,
    whitened: Option<Whitened>,
    /// By their number of scales.
    joint_gsms: BTreeMap<usize, Fitted<Gsm>>,
}

impl<'a> TrainingSet<'a> {
    /// Draws nothing yet.
    pub fn new(supply: PatchSupply<'a>, stencil: &Stencil) -> Self {
        Self {
            supply,
            stencil: stencil.clone(),
            whitened: None,
            joint_gsms: BTreeMap::new(),
        }
    }

    /// The shape of the patches.
    pub fn stencil(&self) -> &Stencil {
        &self.stencil
    }

    /// The sources, for a fit that draws fresh patches at every step.
    pub fn minibatches(&self) -> Training<'_> {
        Training {
            stencil: &self.stencil,
            patches: self.supply.training,
            validation: self.supply.validation,
            seed: self.supply.seed.child("minibatches"),
        }
    }

    /// The training patches, with those that lack neighbours.
    pub fn with_borders(&self) -> &dyn PatchSource {
        self.supply.with_borders
    }

    /// The training patches to hold. They are the same at each call.
    pub fn draw_training(&self) -> Samples {
        let count = self.held_patches();
        let seed = self.supply.seed.child("training");
        Samples::draw(self.supply.training, &self.stencil, count, seed)
    }

    /// The validation patches to hold. They are the same at each call.
    pub fn draw_validation(&self) -> Samples {
        let count = self.held_patches() / VALIDATION_PARTS;
        let seed = self.supply.seed.child("validation");
        Samples::draw(self.supply.validation, &self.stencil, count, seed)
    }

    /// The joint GSM of the held patches. Reports one unit of work.
    pub fn joint_gsm(
        &mut self,
        scales: usize,
        progress: &dyn Progress,
    ) -> Result<Fitted<Gsm>, Interrupted> {
        if let Some(fit) = self.joint_gsms.get(&scales) {
            progress.advance(1.0)?;
            return Ok(fit.clone());
        }
        let whitened = self.take_whitened();
        let fit = Gsm::fit(self.whitened.insert(whitened), scales, progress)?;
        self.joint_gsms.insert(scales, fit.clone());
        Ok(fit)
    }

    /// The held patches, for a fit that changes them. Drawing them again for the next fit is quick,
    /// and a copy would double the memory.
    pub(crate) fn take_whitened(&mut self) -> Whitened {
        let held = self.whitened.take();
        held.unwrap_or_else(|| Whitened::new(self.draw_training()))
    }

    /// The held patches, for others to be held against.
    pub fn nearest_neighbour(&self, whiten: bool) -> NearestNeighbour {
        let available = self.supply.training.available();
        NearestNeighbour::new(self.draw_training(), self.held_patches(), available, whiten)
    }

    fn held_patches(&self) -> usize {
        self.supply.held_patches.count(self.stencil.size())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_stencils_hold_fewer_patches_and_only_where_that_is_allowed() {
        let largest = Stencil::causal(Stencil::MAX_RADIUS).size();
        let wanted = 1_000_000;
        assert_eq!(HeldPatches::Exactly(wanted).count(largest), wanted);
        assert_eq!(
            HeldPatches::AtMost(wanted).count(Stencil::causal(4).size()),
            wanted
        );

        let training = HeldPatches::AtMost(wanted).count(largest);
        let values = (training + training / VALIDATION_PARTS) * largest;
        let mebibytes = (values * size_of::<f32>()) >> 20;
        assert!((280..=300).contains(&mebibytes), "{mebibytes}");
    }
}
