//! The recipe of the network.

use mirate_core::{Interrupted, Progress};

use super::inputs::Inputs;
use super::{Network, NetworkShape};
use crate::{
    ByEffort, Cost, Field, Fitted, ModelRecipe, PatchUse, Schedule, Setting, Settings, TrainingSet,
};

/// A network, its training, and how fast it adapts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetworkRecipe {
    /// Its size.
    pub shape: NetworkShape,
    /// Its training.
    pub schedule: Schedule,
    /// The learning rate while scoring; 0 turns adaptation off.
    pub adaptation: f32,
}

/// A size of network, with the batch and the rates that suit it.
#[derive(Clone, Copy)]
struct Preset {
    shape: NetworkShape,
    batch: usize,
    rate: f32,
    adaptation: f32,
}

const SMALL: Preset = Preset {
    shape: NetworkShape {
        width: 32,
        depth: 2,
        components: 3,
    },
    batch: 1024,
    rate: 2e-2,
    adaptation: 3e-3,
};

const MEDIUM: Preset = Preset {
    shape: NetworkShape {
        width: 48,
        depth: 3,
        components: 4,
    },
    batch: 2048,
    rate: 8e-3,
    adaptation: 1.2e-3,
};

const LARGE: Preset = Preset {
    shape: NetworkShape {
        width: 128,
        depth: 4,
        components: 5,
    },
    batch: 4096,
    rate: 3e-3,
    adaptation: 3e-4,
};

impl ModelRecipe for NetworkRecipe {
    type Model = Network;

    fn by_effort(_size: usize, available: usize) -> ByEffort<Self> {
        // A large network has nothing to gain from few pixels.
        let presets = match available {
            ..500_000 => ByEffort::all(SMALL),
            500_000..4_000_000 => ByEffort::new(SMALL, MEDIUM, MEDIUM),
            _ => ByEffort::new(SMALL, MEDIUM, LARGE),
        };
        let recipes = ByEffort {
            quick: presets.quick.trained_on(1_500_000),
            standard: presets.standard.trained_on(10_000_000),
            thorough: presets.thorough.trained_on(140_000_000),
        };
        recipes.limit_schedules(available, |recipe| &mut recipe.schedule)
    }

    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Network>, Interrupted> {
        let fit = Network::fit(training.minibatches(), self.shape, self.schedule, progress)?;
        Ok(fit.map(|network| network.with_adaptation(self.adaptation)))
    }

    fn cost(&self, size: usize) -> Cost {
        let NetworkShape {
            width,
            depth,
            components,
        } = self.shape;
        let whitening = size * size / 2;
        let layers = width * (2 * size + 6 * width * depth + 9 * components);
        Cost {
            parameters: self.shape.weight_count(Inputs::max_count(size - 1)),
            multiply_adds: whitening + layers,
            patches: PatchUse::Fresh(self.schedule.patches),
        }
    }
}

impl Settings for NetworkRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        let mut settings = vec![
            Setting::count("width", &mut self.shape.width, 1..=1024),
            Setting::count("depth", &mut self.shape.depth, 1..=32),
            Setting::components(&mut self.shape.components),
            Setting::new("adaptation", Field::Rate(&mut self.adaptation)),
        ];
        settings.extend(self.schedule.settings());
        settings
    }
}

impl Preset {
    fn trained_on(self, patches: usize) -> NetworkRecipe {
        NetworkRecipe {
            shape: self.shape,
            schedule: Schedule {
                patches,
                batch: self.batch,
                rate: self.rate,
            },
            adaptation: self.adaptation,
        }
    }
}
