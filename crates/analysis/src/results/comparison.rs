//! The result of `compare`.

use mirate_core::Bits;
use mirate_estimators::Interval;
use serde::{Deserialize, Serialize};

use crate::Estimate;

/// The difference between two sets, in bits per pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The version of this layout.
    pub format: u32,
    /// The figure that was compared.
    pub quantity: Quantity,
    /// Whether images were matched by name.
    pub paired: bool,
    /// That of `a` less that of `b`.
    pub difference: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// Whether the interval leaves out zero.
    pub significant: bool,
    /// The first set.
    pub a: Estimate,
    /// The second set.
    pub b: Estimate,
}

/// The figure that a comparison tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// The within-image figure, which does not depend on the number of images or their exposures.
    WithinImageRedundancy,
    /// The pooled figure, at equal numbers of images, where there is no within-image one.
    Redundancy,
}
