//! The values that a sweep gives to models' settings. The models say which keys there are.

use std::collections::BTreeMap;

use itertools::iproduct;
use mirate_models::{Field, Optimizer};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

use super::model::example_methods;
use crate::config::values::{CountWithin, List, Rate};
use crate::job::Method;

/// The values of each key, all of which suit its field.
#[derive(Clone, Debug, Default)]
pub(super) struct Overrides(pub BTreeMap<&'static str, Vec<Value>>);

impl Overrides {
    /// `method` with each combination of the values that apply to it.
    pub fn variants(&self, method: Method) -> Result<Vec<Method>, String> {
        let keys = method.keys();
        let mut variants = vec![method];
        for key in keys {
            let Some(values) = self.0.get(key) else {
                continue;
            };
            variants = iproduct!(variants, values)
                .map(|(method, value)| with_value(method, key, value))
                .collect::<Result<_, _>>()?;
        }
        Ok(variants)
    }

    /// Whether any value of a flag is `true`.
    pub fn turns_on(&self, key: &str) -> bool {
        let values = self.0.get(key);
        values.is_some_and(|values| values.contains(&Value::Boolean(true)))
    }
}

/// Reads the values of a key, and checks them there and then, so that an error has their line.
pub(super) struct ValuesOf(pub &'static str);

impl<'de> serde::de::DeserializeSeed<'de> for ValuesOf {
    type Value = Vec<Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Value>, D::Error> {
        let List(values) = List::<Value>::deserialize(deserializer)?;
        if let Some(example) = example_methods().find(|method| method.keys().contains(&self.0)) {
            for value in &values {
                with_value(example.clone(), self.0, value).map_err(D::Error::custom)?;
            }
        }
        Ok(values)
    }
}

fn with_value(mut method: Method, key: &str, value: &Value) -> Result<Method, String> {
    if let Some(field) = method.field(key) {
        assign(field, value.clone()).map_err(|error| error.message().to_owned())?;
    }
    Ok(method)
}

fn assign(field: Field, value: Value) -> Result<(), toml::de::Error> {
    match field {
        Field::Count(count, limits) => *count = value.deserialize_any(CountWithin(limits))?,
        Field::Rate(rate) => *rate = Rate::deserialize(value)?.0,
        Field::Flag(flag) => *flag = bool::deserialize(value)?,
        Field::Optimizer(optimizer) => *optimizer = Optimizer::deserialize(value)?,
    }
    Ok(())
}
