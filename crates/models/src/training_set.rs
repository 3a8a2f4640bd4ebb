//! The patches of one stencil that models are fitted to, and what those fits share.

use std::collections::BTreeMap;

use mirate_core::{Interrupted, PatchSource, Progress, Samples, Seed, Stencil};

use crate::{Fitted, Gsm, Training, Whitened};

/// One validation patch is held for this many training patches.
const VALIDATION_PARTS: usize = 4;

/// Where the patches of a fit come from, whatever their stencil.
#[derive(Clone, Copy)]
pub struct PatchSupply<'a> {
    /// Patches to learn from.
    pub training: &'a dyn PatchSource,
    /// Patches that tell when learning has turned into memorising.
    pub validation: &'a dyn PatchSource,
    /// The training patches that a fit holds, if it passes over the same ones many times.
    pub held_patches: usize,
    /// The root of all randomness in the fits.
    pub seed: Seed,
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

    /// The training patches to hold. They are the same at each call.
    pub fn draw_training(&self) -> Samples {
        let count = self.supply.held_patches;
        let seed = self.supply.seed.child("training");
        Samples::draw(self.supply.training, &self.stencil, count, seed)
    }

    /// The validation patches to hold. They are the same at each call.
    pub fn draw_validation(&self) -> Samples {
        let count = self.supply.held_patches / VALIDATION_PARTS;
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
        let fit = Gsm::fit(self.whitened(), scales, progress)?;
        self.joint_gsms.insert(scales, fit.clone());
        Ok(fit)
    }

    pub(crate) fn whitened(&mut self) -> &Whitened {
        let whitened = match self.whitened.take() {
            Some(whitened) => whitened,
            None => Whitened::new(self.draw_training()),
        };
        self.whitened.insert(whitened)
    }
}
