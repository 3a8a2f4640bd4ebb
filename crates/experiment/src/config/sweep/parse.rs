//! Reading a sweep. This is not derived, since the models add keys of their own.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Sweep;
use super::model::{example_methods, one_of};
use super::overrides::ValuesOf;

const GENERAL_KEYS: [&str; 15] = [
    "name",
    "label",
    "data",
    "downsample",
    "model",
    "estimator",
    "causal",
    "square",
    "half_disc",
    "nearest",
    "custom",
    "prewhiten",
    "train",
    "test",
    "effort",
];

impl<'de> Deserialize<'de> for Sweep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(SweepVisitor)
    }
}

struct SweepVisitor;

impl<'de> Visitor<'de> for SweepVisitor {
    type Value = Sweep;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a [[sweep]] table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Sweep, A::Error> {
        let mut sweep = Sweep::default();
        while let Some(Key(key)) = table.next_key()? {
            match key {
                "name" => sweep.name = table.next_value()?,
                "label" => sweep.label = table.next_value()?,
                "data" => sweep.data = table.next_value()?,
                "downsample" => sweep.downsample = table.next_value()?,
                "model" => sweep.model = table.next_value()?,
                "estimator" => sweep.estimator = table.next_value()?,
                "causal" => sweep.causal = table.next_value()?,
                "square" => sweep.square = table.next_value()?,
                "half_disc" => sweep.half_disc = table.next_value()?,
                "nearest" => sweep.nearest = table.next_value()?,
                "custom" => sweep.custom = table.next_value()?,
                "prewhiten" => sweep.prewhiten = table.next_value()?,
                "train" => sweep.train = table.next_value()?,
                "test" => sweep.test = table.next_value()?,
                "effort" => sweep.effort = table.next_value()?,
                _ => {
                    let values = table.next_value_seed(ValuesOf(key))?;
                    sweep.overrides.0.insert(key, values);
                }
            }
        }
        Ok(sweep)
    }
}

/// A general key, or that of some model's setting.
struct Key(&'static str);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let of_models = example_methods().flat_map(|method| method.keys());
        let keys = GENERAL_KEYS.into_iter().chain(of_models);
        one_of(deserializer, keys, "field").map(Self)
    }
}
