//! The fixed amounts of work that each effort stands for.

use mirate_core::Stencil;
use mirate_models::{ByEffort, HeldPatches};
use serde::{Deserialize, Serialize};

use crate::ModelKind;
use crate::train::recipe::{Recipe, RecipeRequest};

const NAMES: ByEffort<&str> = ByEffort::new("quick", "standard", "thorough");
const SCORED_PIXELS: ByEffort<usize> = ByEffort::new(2_500_000, 35_000_000, 100_000_000);
const HELD_PATCHES: ByEffort<usize> = ByEffort::new(100_000, 300_000, 1_000_000);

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
        self.pick(NAMES)
    }

    /// The most pixels that are scored.
    pub(crate) fn scored_pixels(self) -> usize {
        self.pick(SCORED_PIXELS)
    }

    /// The patches that GSMs are fitted to, when `available` different ones exist.
    pub fn held_patches(self, available: usize) -> HeldPatches {
        HeldPatches::AtMost(self.pick(HELD_PATCHES).min(3 * available))
    }

    /// The radius that a model has unless the user or the images say otherwise.
    pub fn radius(self, kind: ModelKind) -> usize {
        self.pick(kind.facts().radius)
    }

    /// How a model is fitted when `available` different training patches exist.
    pub fn recipe(self, kind: ModelKind, stencil: &Stencil, available: usize) -> Recipe {
        (kind.facts().recipe)(RecipeRequest {
            kind,
            effort: self,
            size: stencil.size(),
            available,
        })
    }

    /// This effort's value.
    pub fn pick<T>(self, values: ByEffort<T>) -> T {
        match self {
            Self::Quick => values.quick,
            Self::Standard => values.standard,
            Self::Thorough => values.thorough,
        }
    }
}
