//! The recipe of the network.

use mirate_core::{Interrupted, Progress, Stencil};

use super::inputs::Inputs;
use super::{Network, NetworkShape, Prior};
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
    /// Whether it reads the surroundings beyond its stencil, and can copy levels.
    pub surroundings: bool,
    /// Whether it starts from the [`Prior`] of its size and stencil, if there is one.
    pub prior: bool,
}

/// A size of network, with the batch and the rates that suit it.
#[derive(Clone, Copy)]
struct Preset {
    prior: Prior,
    patches: usize,
    patches_with_planes: usize,
    batch: usize,
    rate: f32,
    adaptation: f32,
}

/// The most times that each training patch is drawn, on average. More would undo the prior.
const MAX_EPOCHS: usize = 3;

const PRESETS: ByEffort<Preset> = ByEffort {
    quick: Preset {
        prior: Prior::ALL[0],
        patches: 500_000,
        patches_with_planes: 750_000,
        batch: 1024,
        rate: 2e-2,
        adaptation: 2.2e-3,
    },
    standard: Preset {
        prior: Prior::ALL[1],
        patches: 3_000_000,
        patches_with_planes: 4_500_000,
        batch: 4096,
        rate: 1e-2,
        adaptation: 1.8e-3,
    },
    thorough: Preset {
        prior: Prior::ALL[2],
        patches: 60_000_000,
        patches_with_planes: 60_000_000,
        batch: 4096,
        rate: 3e-3,
        adaptation: 1e-3,
    },
};

impl ModelRecipe for NetworkRecipe {
    type Model = Network;

    fn by_effort(size: usize, available: usize) -> ByEffort<Self> {
        PRESETS.map(|preset| preset.recipe(size, available))
    }

    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Network>, Interrupted> {
        Network::fit(
            training.minibatches(),
            training.with_borders(),
            *self,
            progress,
        )
    }

    fn cost(&self, size: usize) -> Cost {
        let inputs = Inputs::unfitted(&Stencil::nearest(size - 1), self.surroundings);
        let counts = inputs.counts();
        let parameters = self.shape.weight_count(&inputs);
        // Each layer takes a product forwards and two backwards, but the first needs only one backwards.
        let layers = 3 * parameters - counts.total() * self.shape.width;
        Cost {
            parameters,
            multiply_adds: layers,
            patches: PatchUse::Fresh(self.schedule.patches),
        }
    }
}

impl NetworkRecipe {
    /// The number of inputs that it has on a stencil.
    pub fn input_count(&self, stencil: &Stencil) -> usize {
        Inputs::unfitted(stencil, self.surroundings)
            .counts()
            .total()
    }
}

impl Settings for NetworkRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        let mut settings = vec![
            Setting::count("width", &mut self.shape.width, 1..=1024),
            Setting::count("depth", &mut self.shape.depth, 1..=32),
            Setting::components(&mut self.shape.components),
            Setting::new("adaptation", Field::Rate(&mut self.adaptation)),
            Setting::new("surroundings", Field::Flag(&mut self.surroundings)),
            Setting::new("prior", Field::Flag(&mut self.prior)),
        ];
        settings.extend(self.schedule.settings());
        settings
    }
}

impl Preset {
    fn recipe(self, size: usize, available: usize) -> NetworkRecipe {
        // The prior knows nothing of earlier planes, which make a patch larger than its own.
        let has_planes = size > Stencil::half_disc(self.prior.radius).size();
        let patches = if has_planes {
            self.patches_with_planes
        } else {
            self.patches
        };
        let schedule = Schedule {
            patches,
            batch: self.batch,
            rate: self.rate,
        };
        NetworkRecipe {
            shape: self.prior.shape,
            schedule: schedule.limited(MAX_EPOCHS * available),
            adaptation: self.adaptation,
            surroundings: true,
            prior: true,
        }
    }
}
