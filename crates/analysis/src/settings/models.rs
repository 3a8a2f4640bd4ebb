//! The table of conditional models. A new one has a folder in `mirate-models`, and an entry here.

use std::fmt;

use mirate_core::Stencil;
use mirate_models::{
    ByEffort, ConditionalGsm, ConditionalGsmRecipe, GaussianRecipe, GsmRecipe, Mcgsm, McgsmRecipe,
    Network, NetworkRecipe, Prior, StoredModel,
};
use serde::{Deserialize, Serialize};

use crate::train::recipe::{Recipe, RecipeRequest};

/// The models of a pixel given its neighbours. Their order is that in which results list them.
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

/// What the program needs to know of a kind of model.
#[derive(Clone, Copy, Debug)]
pub struct ModelFacts {
    /// The name on the command line, in configs and in JSON.
    pub name: &'static str,
    /// What a methods paragraph says that a pixel was predicted by.
    pub description: &'static str,
    /// The paper that it comes from, if that is not the method's.
    pub reference: Option<&'static str>,
    /// Whether it is large enough to learn pixels by heart.
    pub can_memorise: bool,
    /// Whether it predicts grey levels, and not a density of any real value.
    pub predicts_levels: bool,
    /// Whether it is trained on patches that lack neighbours too, and so keeps its radius in small images.
    pub knows_borders: bool,
    /// Whether very smooth data widen its neighbourhood, which only a cheap model can afford.
    pub(crate) widens: bool,
    pub(crate) radius: ByEffort<usize>,
    pub(crate) recipe: fn(RecipeRequest) -> Recipe,
    stencil: fn(usize) -> Stencil,
    pixels_needed: fn(usize) -> usize,
}

/// The paper's best neighbourhood.
const PAPER_RADIUS: usize = 3;

/// The histogram is never fitted. Where a model must be stored for it, the Gaussian stands in.
const MARGINAL: ModelFacts = ModelFacts {
    name: "marginal",
    description: "the histogram",
    ..GAUSSIAN
};

const GAUSSIAN: ModelFacts = ModelFacts {
    name: "gaussian",
    description: "a Gaussian model",
    reference: None,
    can_memorise: false,
    predicts_levels: false,
    knows_borders: false,
    widens: true,
    radius: ByEffort::all(PAPER_RADIUS),
    recipe: |request| request.build::<GaussianRecipe>(Density::Gsm),
    stencil: Stencil::causal,
    pixels_needed: |size| (20 * size).max(400),
};

const GSM: ModelFacts = ModelFacts {
    name: "gsm",
    description: "a Gaussian scale mixture",
    recipe: |request| request.build::<GsmRecipe>(Density::Gsm),
    pixels_needed: |size| (4 * size * size).max(2000),
    ..GAUSSIAN
};

const CONDITIONAL_GSM: ModelFacts = ModelFacts {
    name: "conditional-gsm",
    description: "a Gaussian scale mixture fitted for the conditional likelihood",
    recipe: |request| request.build::<ConditionalGsmRecipe>(Density::Gsm),
    ..GSM
};

const MCGSM: ModelFacts = ModelFacts {
    name: "mcgsm",
    description: "a mixture of conditional Gaussian scale mixtures \
        (Theis, Hosseini and Bethge, 2012)",
    reference: Some("Theis, L., Hosseini, R. & Bethge, M. (2012). PLoS ONE 7(7), e39857."),
    can_memorise: true,
    predicts_levels: false,
    knows_borders: false,
    widens: false,
    radius: ByEffort::new(4, 4, 5),
    recipe: |request| request.build::<McgsmRecipe>(Density::Mcgsm),
    stencil: Stencil::half_disc,
    pixels_needed: |_| 10_000,
};

const NETWORK: ModelFacts = ModelFacts {
    name: "network",
    description: "a multilayer perceptron with a logistic mixture output \
        that adapted to the earlier pixels of each image",
    reference: None,
    can_memorise: true,
    predicts_levels: true,
    knows_borders: true,
    widens: false,
    radius: ByEffort::new(
        Prior::ALL[0].radius,
        Prior::ALL[1].radius,
        Prior::ALL[2].radius,
    ),
    recipe: |request| request.build::<NetworkRecipe>(Density::Network),
    stencil: Stencil::half_disc,
    pixels_needed: |_| 10_000,
};

impl ModelKind {
    /// Every kind that is fitted, which is all but the marginal.
    pub const FITTED: [Self; 5] = [
        Self::Gaussian,
        Self::Gsm,
        Self::ConditionalGsm,
        Self::Mcgsm,
        Self::Network,
    ];

    /// Its entry in the table.
    pub fn facts(self) -> &'static ModelFacts {
        match self {
            Self::Marginal => &MARGINAL,
            Self::Gaussian => &GAUSSIAN,
            Self::Gsm => &GSM,
            Self::ConditionalGsm => &CONDITIONAL_GSM,
            Self::Mcgsm => &MCGSM,
            Self::Network => &NETWORK,
        }
    }

    /// The name on the command line, in configs and in JSON.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// Its neighbourhood of a radius.
    pub fn stencil(self, radius: usize) -> Stencil {
        (self.facts().stencil)(radius)
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl ModelFacts {
    /// The complete pixels, in both folds together, below which a fit to patches of `size` pixels
    /// would be mostly noise.
    pub fn pixels_needed(&self, size: usize) -> usize {
        (self.pixels_needed)(size)
    }
}

/// The parameters of a fitted model, as they are stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Density {
    Gsm(ConditionalGsm),
    Mcgsm(Mcgsm),
    Network(Network),
}

impl Density {
    pub fn model(&self) -> &dyn StoredModel {
        match self {
            Self::Gsm(model) => model,
            Self::Mcgsm(model) => model,
            Self::Network(model) => model,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_stored_under_its_name() {
        for kind in ModelKind::FITTED.into_iter().chain([ModelKind::Marginal]) {
            assert_eq!(serde_json::to_value(kind).unwrap(), kind.name());
        }
    }
}
