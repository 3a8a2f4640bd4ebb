//! What a user can choose.

use mirate_core::{Seed, Stencil};
use mirate_data::TransformKind;
use mirate_formats::ReadOptions;
use serde::{Deserialize, Serialize};

use crate::{Effort, Error, Groups, ModelKind, Noise};

const DEFAULT_MODELS: [ModelKind; 2] = [ModelKind::ConditionalGsm, ModelKind::Network];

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
    /// The sensor's noise, if it is known: one for all sets, or one for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub noise: Vec<Noise>,
    /// Which images belong together.
    #[serde(skip_serializing_if = "Groups::are_found")]
    pub groups: Groups,
    /// How files are read.
    pub read: ReadOptions,
    /// Whether to make the pictures that a report shows. No figure depends on it.
    #[serde(skip)]
    pub gallery: bool,
}

/// How a stored model scores images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScoreOptions {
    /// How files are read. The channel and the no-data values default to the model's.
    pub read: ReadOptions,
    /// Which images belong together, for the interval.
    pub groups: Groups,
    /// Whether a model that can goes on learning from the earlier pixels of each image.
    pub adapt: bool,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            groups: Groups::default(),
            adapt: true,
        }
    }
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
            return Err(Error::Radius);
        }
        Ok(())
    }

    /// The noise of the set that has the given number.
    pub(crate) fn noise_of_set(&self, number: usize, sets: usize) -> Result<Option<Noise>, Error> {
        match self.noise.len() {
            0 | 1 => Ok(self.noise.first().copied()),
            noises if noises == sets => Ok(Some(self.noise[number])),
            noises => Err(Error::NoiseCount { noises, sets }),
        }
    }

    /// The models to fit, from the Gaussian up.
    pub(crate) fn kinds(&self) -> Vec<ModelKind> {
        let chosen = if self.models.is_empty() {
            &DEFAULT_MODELS[..]
        } else {
            &self.models
        };
        let is_wanted = |kind: &ModelKind| *kind == ModelKind::Gaussian || chosen.contains(kind);
        ModelKind::FITTED.into_iter().filter(is_wanted).collect()
    }

    /// The radius that a model has if the images allow it.
    pub(crate) fn radius_of(&self, kind: ModelKind) -> usize {
        self.radius.unwrap_or(self.effort.radius(kind))
    }

    pub(crate) fn largest_radius(&self) -> usize {
        let radii = self.kinds().into_iter().map(|kind| self.radius_of(kind));
        radii.max().expect("the Gaussian is always fitted")
    }

    pub(crate) fn root_seed(&self) -> Seed {
        Seed::new(self.seed)
    }
}

impl TransformChoice {
    /// The transform, unless it is yet to be chosen.
    pub(crate) fn fixed(self) -> Option<TransformKind> {
        match self {
            Self::Auto => None,
            Self::Log => Some(TransformKind::Log),
            Self::Rank => Some(TransformKind::Rank),
            Self::None => Some(TransformKind::None),
        }
    }
}
