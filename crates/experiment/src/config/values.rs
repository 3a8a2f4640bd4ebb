//! Values that check themselves as they are parsed, so that an error carries its line.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use mirate_core::{Lag, Stencil, StencilError};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A whole number within limits. `1e6` counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Count<const MIN: usize, const MAX: usize>(pub usize);

impl<'de, const MIN: usize, const MAX: usize> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(CountWithin(MIN..=MAX))
            .map(Self)
    }
}

/// Reads a whole number within limits.
pub struct CountWithin(pub RangeInclusive<usize>);

impl fmt::Display for CountWithin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "a whole number from {} to {}",
            self.0.start(),
            self.0.end()
        )
    }
}

impl Visitor<'_> for CountWithin {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self}, without quotes")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<usize, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<usize, E> {
        let count = value as usize;
        if count as f64 == value && self.0.contains(&count) {
            Ok(count)
        } else {
            Err(E::custom(format!("{value} is impossible here; use {self}")))
        }
    }
}

/// The side of the squares whose means replace an image.
pub type Downsample = Count<1, 64>;

/// A learning rate.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Rate(pub f32);

impl TryFrom<f64> for Rate {
    type Error = String;

    fn try_from(rate: f64) -> Result<Self, String> {
        match (0.0..=1.0).contains(&rate) {
            true => Ok(Self(rate as f32)),
            false => Err(format!(
                "{rate} is impossible here; use a rate from 0 to 1, such as 0.01"
            )),
        }
    }
}

/// One value or a list of them. It is empty if the key is absent.
#[derive(Clone, Debug)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<const MIN: usize, const MAX: usize> List<Count<MIN, MAX>> {
    /// The numbers.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|count| count.0)
    }

    /// The numbers, or `default` alone if there are none.
    pub fn counts_or(&self, default: usize) -> Vec<usize> {
        if self.0.is_empty() {
            vec![default]
        } else {
            self.counts().collect()
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(ListVisitor(PhantomData))
            .map(Self)
    }
}

struct ListVisitor<T>(PhantomData<T>);

macro_rules! visit_one {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Vec<T>, E> {
            Ok(vec![T::deserialize(value.into_deserializer())?])
        }
    )*};
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value or a list of values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<Vec<T>, A::Error> {
        let values = Vec::deserialize(SeqAccessDeserializer::new(values))?;
        if values.is_empty() {
            Err(Error::custom(
                "the list is empty; give a value, or remove the key",
            ))
        } else {
            Ok(values)
        }
    }

    visit_one!(visit_bool: bool, visit_i64: i64, visit_f64: f64, visit_str: &str);
}

/// The neighbours of a custom stencil, which have been checked.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<Lag>")]
pub(crate) struct Neighbours(pub Vec<Lag>);

impl TryFrom<Vec<Lag>> for Neighbours {
    type Error = StencilError;

    fn try_from(lags: Vec<Lag>) -> Result<Self, StencilError> {
        Stencil::custom(lags.clone()).map(|_| Self(lags))
    }
}
