//! The recipe of the MCGSM.

use mirate_core::{Interrupted, Progress};

use super::{Mcgsm, McgsmShape};
use crate::{
    ByEffort, Cost, Fitted, ModelRecipe, PatchUse, Schedule, Setting, Settings, TrainingSet,
};

/// A mixture of conditional GSMs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct McgsmRecipe {
    /// Its size.
    pub shape: McgsmShape,
    /// Its training.
    pub schedule: Schedule,
}

impl ModelRecipe for McgsmRecipe {
    type Model = Mcgsm;

    fn by_effort(size: usize, available: usize) -> ByEffort<Self> {
        let neighbours = size - 1;
        let recipes = ByEffort {
            quick: Self::new(8, neighbours, 2_000_000, 1024),
            standard: Self::new(12, neighbours, 6_000_000, 2048),
            thorough: Self::new(32, 2 * neighbours, 100_000_000, 4096),
        };
        recipes.limit_schedules(available, |recipe| &mut recipe.schedule)
    }

    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Mcgsm>, Interrupted> {
        Mcgsm::fit(training.minibatches(), self.shape, self.schedule, progress)
    }

    fn cost(&self, size: usize) -> Cost {
        let McgsmShape {
            components,
            features,
            ..
        } = self.shape;
        let whitening = size * size / 2;
        let filters = 2 * size * (features + components);
        let energies = 3 * features * components;
        Cost {
            parameters: self.shape.lengths(size - 1).iter().sum(),
            multiply_adds: whitening + filters + energies,
            patches: PatchUse::Fresh(self.schedule.patches),
        }
    }
}

impl McgsmRecipe {
    fn new(components: usize, features: usize, patches: usize, batch: usize) -> Self {
        Self {
            shape: McgsmShape {
                components,
                scales: 4,
                features,
            },
            schedule: Schedule {
                patches,
                batch,
                rate: 0.01,
            },
        }
    }
}

impl Settings for McgsmRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        let mut settings = vec![
            Setting::components(&mut self.shape.components),
            Setting::count("scales", &mut self.shape.scales, 1..=32),
            Setting::count("features", &mut self.shape.features, 1..=2048),
        ];
        settings.extend(self.schedule.settings());
        settings
    }
}
