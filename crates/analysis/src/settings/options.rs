//! What a user can choose.

use std::fmt;

use mirate_core::{Seed, Stencil};
use mirate_data::TransformKind;
use mirate_formats::ReadOptions;
use serde::{Deserialize, Serialize};

use crate::{Effort, Error};

/// The settings of an analysis. With the same images, they reproduce its result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The models to fit beside the Gaussian. If empty: the conditional GSM and the network.
    pub models: Vec<ModelKind>,
    /// How much work to do.
    pub effort: Effort,
    /// The radius of every model's neighbourhood. By default each has its own, within what fits.
    pub radius: Option<usize>,
    /// The curve that values go through first.
    pub transform: TransformChoice,
    /// The root of all randomness.
    pub seed: u64,
    /// How files are read.
    pub read: ReadOptions,
    /// Whether to make the pictures that a report shows. No figure depends on it.
    #[serde(skip)]
    pub gallery: bool,
}

/// The models of a pixel given its neighbours, from the weakest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    /// The histogram alone, which finds no redundancy. It wins on independent noise.
    Marginal,
    /// Linear prediction: second-order redundancy only.
    Gaussian,
    /// A Gaussian scale mixture, fitted to whole patches.
    Gsm,
    /// The same, fitted to predict: the paper's best.
    ConditionalGsm,
    /// A mixture of conditional GSMs.
    Mcgsm,
    /// A small network that adapts to each image.
    Network,
}

/// How the transform is picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TransformChoice {
    /// Whichever does best on validation data.
    #[default]
    Auto,
    /// The logarithm.
    Log,
    /// The normal scores of the ranks.
    Rank,
    /// The values as stored.
    None,
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self
            .radius
            .is_some_and(|radius| !(1..=Stencil::MAX_RADIUS).contains(&radius))
        {
            return Err(Error::Invalid(format!(
                "the radius must be from 1 to {}",
                Stencil::MAX_RADIUS
            )));
        }
        Ok(())
    }

    pub(crate) fn root_seed(&self) -> Seed {
        Seed::new(self.seed)
    }
}

impl ModelKind {
    /// Its neighbourhood of a radius: the paper's for the paper's models, else a half disc.
    pub fn stencil(self, radius: usize) -> Stencil {
        if self >= Self::Mcgsm {
            Stencil::half_disc(radius)
        } else {
            Stencil::causal(radius)
        }
    }

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Marginal => "marginal",
            Self::Gaussian => "gaussian",
            Self::Gsm => "gsm",
            Self::ConditionalGsm => "conditional-gsm",
            Self::Mcgsm => "mcgsm",
            Self::Network => "network",
        }
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl TransformChoice {
    /// The transform, or the one that `Auto` starts from.
    pub(crate) fn first(self) -> TransformKind {
        match self {
            Self::Log => TransformKind::Log,
            Self::Rank => TransformKind::Rank,
            Self::Auto | Self::None => TransformKind::None,
        }
    }
}
