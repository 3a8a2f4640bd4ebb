//! The results of `compare` and `compare_sets`. Figures are in bits per pixel.

use mirate_core::Bits;
use mirate_estimators::Interval;
use serde::{Deserialize, Serialize};

use crate::{Estimate, Quantity};

/// Several sets, and the difference of each from the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetComparison {
    /// The version of this layout.
    pub format: u32,
    /// The figure that was compared.
    pub quantity: Quantity,
    /// The height and width that images were cut to for that, if the sets differ in size.
    pub crop: Option<[usize; 2]>,
    /// The sets, in the order given.
    pub sets: Vec<ComparedSet>,
    /// One test for each set but the first.
    pub differences: Vec<Difference>,
}

/// One set of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparedSet {
    /// What the user calls it.
    pub name: String,
    /// Its value of the compared figure. Unlike those of the estimate, it can be negative.
    pub value: Bits,
    /// The 95% interval of that.
    pub value_interval: Interval,
    /// All its figures.
    #[serde(flatten)]
    pub estimate: Estimate,
}

/// The test of one set against another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The name of the first set.
    pub a: String,
    /// The name of the other.
    pub b: String,
    /// Whether images were matched by name.
    pub paired: bool,
    /// The value of `a` less that of `b`.
    pub difference: Bits,
    /// Its interval. Those of all differences hold together 95 times in 100.
    pub interval: Interval,
    /// Whether there is a verdict, and the interval leaves out zero.
    pub significant: bool,
    /// Whether both sets have two independent images or more. One image says nothing of its source.
    pub has_verdict: bool,
}

/// The difference between two sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The version of this layout.
    pub format: u32,
    /// The figure that was compared.
    pub quantity: Quantity,
    /// As in [`SetComparison`].
    pub crop: Option<[usize; 2]>,
    /// Whether images were matched by name.
    pub paired: bool,
    /// That of `a` less that of `b`.
    pub difference: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// Whether there is a verdict, and the interval leaves out zero.
    pub significant: bool,
    /// As in [`Difference`].
    #[serde(default = "always")]
    pub has_verdict: bool,
    /// The first set.
    pub a: Estimate,
    /// The second set.
    pub b: Estimate,
}

impl SetComparison {
    /// The comparison in the shorter form that two sets have, unless there are more.
    pub fn pair(&self) -> Option<Comparison> {
        let ([a, b], [difference]) = (&self.sets[..], &self.differences[..]) else {
            return None;
        };
        Some(Comparison {
            format: self.format,
            quantity: self.quantity,
            crop: self.crop,
            paired: difference.paired,
            difference: difference.difference,
            interval: difference.interval,
            significant: difference.significant,
            has_verdict: difference.has_verdict,
            a: a.estimate.clone(),
            b: b.estimate.clone(),
        })
    }
}

impl Comparison {
    /// The test, with the sets named A and B.
    pub fn test(&self) -> Difference {
        Difference {
            a: "A".into(),
            b: "B".into(),
            paired: self.paired,
            difference: self.difference,
            interval: self.interval,
            significant: self.significant,
            has_verdict: self.has_verdict,
        }
    }
}

/// A stored comparison that does not say gave a verdict.
fn always() -> bool {
    true
}
