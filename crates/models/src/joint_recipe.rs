//! The recipes of the joint models, which give the paper's cumulative bounds.

use crate::{Cost, Field, GsmRecipe, PAPER_SCALES, PatchUse, Schedule, Setting, Settings};

/// How ICA and the Lp-spherical model are fitted by default.
const UNMIXING: Schedule = Schedule {
    patches: 12_000_000,
    batch: 2048,
    rate: 0.01,
};

/// A joint model to fit, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointRecipe {
    /// The GSM of one scale.
    Gaussian {
        /// Whether the constant component is modelled apart.
        dc_apart: bool,
    },
    /// A GSM.
    Gsm {
        /// The number of scales, K.
        scales: usize,
        /// Whether the constant component is modelled apart.
        dc_apart: bool,
    },
    /// ICA, with the constant component apart.
    Ica(Schedule),
    /// The Lp-spherical model, started from ICA.
    LpSpherical(Schedule),
    /// The nearest-neighbour estimate, which is no bound.
    NearestNeighbour {
        /// Whether distances are taken after whitening.
        whiten: bool,
    },
}

impl JointRecipe {
    /// Every joint model, with its default settings.
    pub const DEFAULTS: [Self; 5] = [
        Self::Gaussian { dc_apart: false },
        Self::Gsm {
            scales: PAPER_SCALES,
            dc_apart: false,
        },
        Self::Ica(UNMIXING),
        Self::LpSpherical(UNMIXING),
        Self::NearestNeighbour { whiten: true },
    ];

    /// The name in configs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian { .. } => "gaussian",
            Self::Gsm { .. } => "gsm",
            Self::Ica(_) => "ica",
            Self::LpSpherical(_) => "lp-spherical",
            Self::NearestNeighbour { .. } => "nearest-neighbour",
        }
    }

    /// What a fit to patches of `size` pixels costs. The few parameters of one-dimensional
    /// densities are not counted.
    pub fn cost(self, size: usize) -> Cost {
        let gsm = |scales| Cost {
            parameters: GsmRecipe { scales }.joint_parameters(size),
            multiply_adds: size * size,
            patches: PatchUse::Held { passes: 1 },
        };
        match self {
            Self::Gaussian { .. } | Self::NearestNeighbour { .. } => gsm(1),
            Self::Gsm { scales, .. } => gsm(scales),
            Self::Ica(_) | Self::LpSpherical(_) => Cost {
                parameters: size * (size - 1),
                multiply_adds: 2 * size * size,
                patches: PatchUse::Held { passes: 1 },
            },
        }
    }
}

impl Settings for JointRecipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        let apart = |flag| Setting::new("dc_apart", Field::Flag(flag));
        match self {
            Self::Gaussian { dc_apart } => vec![apart(dc_apart)],
            Self::Gsm { scales, dc_apart } => vec![Setting::components(scales), apart(dc_apart)],
            Self::Ica(schedule) | Self::LpSpherical(schedule) => schedule.settings(),
            Self::NearestNeighbour { whiten } => vec![Setting::new("whiten", Field::Flag(whiten))],
        }
    }
}
