//! The recipes of the Gaussian and the GSM, which predict by the conditional of a joint fit.

use mirate_core::{Interrupted, Progress};

use crate::{
    ByEffort, ConditionalGsm, Cost, Fitted, ModelRecipe, PatchUse, Setting, Settings, TrainingSet,
};

/// The paper's best number of scales for a GSM.
pub const PAPER_SCALES: usize = 10;

/// Linear prediction: the GSM of one scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GaussianRecipe;

/// A GSM that is fitted to whole patches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GsmRecipe {
    /// The number of scales, K.
    pub scales: usize,
}

impl ModelRecipe for GaussianRecipe {
    type Model = ConditionalGsm;

    fn by_effort(_size: usize, _available: usize) -> ByEffort<Self> {
        ByEffort::all(Self)
    }

    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<ConditionalGsm>, Interrupted> {
        GsmRecipe { scales: 1 }.fit(training, progress)
    }

    fn cost(&self, size: usize) -> Cost {
        GsmRecipe { scales: 1 }.cost(size)
    }
}

impl Settings for GaussianRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        Vec::new()
    }
}

impl ModelRecipe for GsmRecipe {
    type Model = ConditionalGsm;

    fn by_effort(_size: usize, _available: usize) -> ByEffort<Self> {
        ByEffort::all(Self {
            scales: PAPER_SCALES,
        })
    }

    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<ConditionalGsm>, Interrupted> {
        let fit = training.joint_gsm(self.scales, progress)?;
        Ok(fit.map(|joint| joint.conditional()))
    }

    fn cost(&self, size: usize) -> Cost {
        // With one scale, the neighbours' covariance has no part in the prediction.
        let parameters = match self.scales {
            1 => size,
            _ => self.joint_parameters(size),
        };
        Cost {
            parameters,
            multiply_adds: size * size,
            patches: PatchUse::Held { passes: 1 },
        }
    }
}

impl GsmRecipe {
    /// The free parameters of the joint density: Σ, and a variance and a weight for each further scale.
    pub fn joint_parameters(self, size: usize) -> usize {
        size * (size + 1) / 2 + 2 * (self.scales - 1)
    }
}

impl Settings for GsmRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        vec![Setting::components(&mut self.scales)]
    }
}
