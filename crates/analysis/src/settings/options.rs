//! What a user can choose.

use mirate_core::{Seed, Stencil};
use mirate_data::TransformKind;
use mirate_formats::ReadOptions;
use serde::{Deserialize, Serialize};

use crate::{Effort, Error, ModelKind};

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
