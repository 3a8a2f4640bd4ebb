//! The recipe of the conditional GSM.

use mirate_core::{Interrupted, Progress, Silent};

use super::{ConditionalGsm, ConditionalOptions, Optimizer};
use crate::{
    ByEffort, Cost, Field, Fitted, GsmRecipe, ModelRecipe, PAPER_SCALES, PatchUse, Setting,
    Settings, TrainingSet,
};

const MAX_PASSES: ByEffort<usize> = ByEffort::new(30, 60, 150);

/// A GSM that starts from the joint fit, and is then fitted for the conditional likelihood.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConditionalGsmRecipe {
    /// The number of scales, K.
    pub scales: usize,
    /// The settings of the conditional fit.
    pub options: ConditionalOptions,
}

impl ModelRecipe for ConditionalGsmRecipe {
    type Model = ConditionalGsm;

    fn by_effort(_size: usize, _available: usize) -> ByEffort<Self> {
        MAX_PASSES.map(|max_passes| Self {
            scales: PAPER_SCALES,
            options: ConditionalOptions {
                optimizer: Optimizer::default(),
                max_passes,
            },
        })
    }

    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<ConditionalGsm>, Interrupted> {
        let joint = training.joint_gsm(self.scales, &Silent)?.model;
        let validation = training.draw_validation();
        let data = training.take_whitened();
        ConditionalGsm::fit(&joint, data, validation, self.options, progress)
    }

    fn cost(&self, size: usize) -> Cost {
        let scales = self.scales;
        let passes = self.options.max_passes;
        Cost {
            patches: PatchUse::Held { passes },
            ..GsmRecipe { scales }.cost(size)
        }
    }
}

impl Settings for ConditionalGsmRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        vec![
            Setting::components(&mut self.scales),
            Setting::new("optimizer", Field::Optimizer(&mut self.options.optimizer)),
            Setting::count("passes", &mut self.options.max_passes, 1..=1_000_000),
        ]
    }
}
