//! What a comparison compares.

use mirate_formats::Source;
use serde::{Deserialize, Serialize};

use crate::ModelKind;
use crate::evaluate::Statistic;

/// The images of one condition.
#[derive(Clone, Debug)]
pub struct ImageSet {
    /// What results call it.
    pub name: String,
    /// Its files or arrays.
    pub sources: Vec<Source>,
}

/// How sets are tested against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Design {
    /// Whether they show the same scenes under the same names.
    pub paired: bool,
    /// By default the within-image redundancy, or the pooled one if some set has no other.
    pub quantity: Option<Quantity>,
}

/// The figure that a comparison tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// The within-image figure, which does not depend on the number of images or their exposures.
    WithinImageRedundancy,
    /// The pooled figure, at equal numbers of images.
    Redundancy,
    /// What the best model saves against the Gaussian of all images.
    HigherOrder,
    /// What it saves against each image's own Gaussian.
    WithinImageHigherOrder,
    /// The length of the lossless code.
    #[serde(rename = "bits_per_pixel")]
    CodeLength,
    /// The entropy rate less that of the noise: an upper bound on the information about the scene.
    Information,
}

impl Quantity {
    /// Every quantity.
    pub const ALL: [Self; 6] = [
        Self::WithinImageRedundancy,
        Self::Redundancy,
        Self::HigherOrder,
        Self::WithinImageHigherOrder,
        Self::CodeLength,
        Self::Information,
    ];

    /// The name that users choose it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::WithinImageRedundancy => "within-image",
            Self::Redundancy => "redundancy",
            Self::HigherOrder => "higher-order",
            Self::WithinImageHigherOrder => "within-image-higher-order",
            Self::CodeLength => "code-length",
            Self::Information => "information",
        }
    }

    /// Other spellings that users may choose it by, among them the one in JSON.
    pub fn aliases(self) -> &'static [&'static str] {
        match self {
            Self::WithinImageRedundancy => &[
                "within_image",
                "within-image-redundancy",
                "within_image_redundancy",
            ],
            Self::Redundancy => &["pooled"],
            Self::HigherOrder => &["higher_order"],
            Self::WithinImageHigherOrder => &["within_image_higher_order"],
            Self::CodeLength => &["code_length", "bits-per-pixel", "bits_per_pixel"],
            Self::Information => &[],
        }
    }

    /// The quantity that has a name or an alias.
    pub fn from_name(name: &str) -> Option<Self> {
        let is_called =
            |quantity: &Self| quantity.name() == name || quantity.aliases().contains(&name);
        Self::ALL.into_iter().find(is_called)
    }

    /// What sentences and axes call it.
    pub fn words(self) -> &'static str {
        match self {
            Self::WithinImageRedundancy => "within-image redundancy",
            Self::Redundancy => "pooled redundancy",
            Self::HigherOrder => "higher-order redundancy",
            Self::WithinImageHigherOrder => "within-image higher-order redundancy",
            Self::CodeLength => "code length",
            Self::Information => "bound on the information",
        }
    }

    pub(crate) fn is_within_images(self) -> bool {
        matches!(
            self,
            Self::WithinImageRedundancy | Self::WithinImageHigherOrder
        )
    }

    pub(crate) fn statistic(self, model: ModelKind) -> Statistic {
        match self {
            Self::WithinImageRedundancy => Statistic::within_image(model),
            Self::Redundancy => Statistic::redundancy(model),
            Self::HigherOrder => Statistic::margin(model, ModelKind::Gaussian),
            Self::WithinImageHigherOrder => Statistic::within_image_higher_order(model),
            Self::CodeLength => Statistic::code_length(model),
            Self::Information => Statistic::information(model),
        }
    }
}
