//! The fixed amounts of work that each effort stands for.

use mirate_core::Stencil;
use mirate_models::{ConditionalOptions, McgsmShape, NetworkShape, Optimizer, Schedule};
use serde::{Deserialize, Serialize};

use crate::ModelKind;
use crate::train::fitter::Recipe;

/// The paper's best neighbourhood.
const PAPER_RADIUS: usize = 3;
/// The paper's best number of scales for a GSM.
pub const PAPER_SCALES: usize = 10;

/// A small training set is split into at least this many steps, by smaller batches.
const MIN_STEPS: usize = 600;

/// An amount of work, not of time, so that results repeat on any machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effort {
    /// Seconds.
    Quick,
    /// About a minute.
    #[default]
    Standard,
    /// Tens of minutes.
    Thorough,
}

impl Effort {
    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.pick(["quick", "standard", "thorough"])
    }

    /// The most pixels that are scored.
    pub(crate) fn scored_pixels(self) -> usize {
        self.pick([1_500_000, 20_000_000, 100_000_000])
    }

    /// The patches that GSMs are fitted to, when `available` different ones exist.
    pub fn held_patches(self, available: usize) -> usize {
        self.pick([100_000, 300_000, 1_000_000]).min(3 * available)
    }

    /// The radius that a model has unless the user or the images say otherwise.
    pub fn radius(self, kind: ModelKind) -> usize {
        match kind {
            ModelKind::Network => self.pick([4, 6, 8]),
            ModelKind::Mcgsm => self.pick([4, 4, 5]),
            _ => PAPER_RADIUS,
        }
    }

    /// How a model is fitted when `available` different training patches exist.
    pub fn recipe(self, kind: ModelKind, stencil: &Stencil, available: usize) -> Recipe {
        let schedule = |patches: usize, batch: usize, rate: f32| {
            let patches = patches.min(self.pick([3, 6, 12]) * available);
            Schedule {
                patches,
                batch: batch.min(patches / MIN_STEPS).max(1),
                rate,
            }
        };
        match kind {
            ModelKind::Marginal | ModelKind::Gaussian => Recipe::Gsm { scales: 1 },
            ModelKind::Gsm => Recipe::Gsm {
                scales: PAPER_SCALES,
            },
            ModelKind::ConditionalGsm => {
                let options = ConditionalOptions {
                    optimizer: Optimizer::default(),
                    max_passes: self.pick([30, 60, 150]),
                };
                Recipe::ConditionalGsm {
                    scales: PAPER_SCALES,
                    options,
                }
            }
            ModelKind::Mcgsm => {
                let (components, patches) =
                    self.pick([(8, 2_000_000), (12, 6_000_000), (32, 100_000_000)]);
                let shape = McgsmShape {
                    components,
                    scales: 4,
                    features: stencil.neighbours().len() * self.pick([1, 1, 2]),
                };
                Recipe::Mcgsm {
                    shape,
                    schedule: schedule(patches, self.pick([1024, 2048, 4096]), 0.01),
                }
            }
            ModelKind::Network => {
                // A large network has nothing to gain from few pixels.
                let size = if available < 500_000 {
                    Self::Quick
                } else if available < 4_000_000 {
                    self.min(Self::Standard)
                } else {
                    self
                };
                let (width, depth, components) = size.pick([(32, 2, 3), (48, 3, 4), (128, 4, 5)]);
                let (rate, adaptation) = size.pick([(2e-2, 3e-3), (8e-3, 1.2e-3), (3e-3, 3e-4)]);
                let schedule = schedule(
                    self.pick([1_500_000, 10_000_000, 140_000_000]),
                    size.pick([1024, 2048, 4096]),
                    rate,
                );
                Recipe::Network {
                    shape: NetworkShape {
                        width,
                        depth,
                        components,
                    },
                    schedule,
                    adaptation,
                }
            }
        }
    }

    fn pick<T: Copy>(self, [quick, standard, thorough]: [T; 3]) -> T {
        match self {
            Self::Quick => quick,
            Self::Standard => standard,
            Self::Thorough => thorough,
        }
    }
}
