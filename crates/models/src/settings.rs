//! A recipe's fields by their keys in configs, so that a sweep can change and label any recipe.

use std::fmt;
use std::ops::RangeInclusive;

use crate::Optimizer;

/// Something with settings that a config can name.
pub trait Settings {
    /// Every setting, in the order in which labels give them.
    fn settings(&mut self) -> Vec<Setting<'_>>;
}

/// One field of a recipe.
#[derive(Debug, PartialEq)]
pub struct Setting<'a> {
    /// Its key in configs.
    pub key: &'static str,
    /// The field.
    pub field: Field<'a>,
}

/// A field, by the values that it may take.
#[derive(Debug, PartialEq)]
pub enum Field<'a> {
    /// A whole number within limits.
    Count(&'a mut usize, RangeInclusive<usize>),
    /// A learning rate, from 0 to 1.
    Rate(&'a mut f32),
    /// A choice that is off by default.
    Flag(&'a mut bool),
    /// An optimiser, by name.
    Optimizer(&'a mut Optimizer),
}

impl<'a> Setting<'a> {
    /// The key of the number of components in a model's mixture.
    pub const COMPONENTS: &'static str = "components";
    /// The key of the number of patches in a minibatch fit.
    pub const PATCHES: &'static str = "patches";

    /// A field under a key.
    pub fn new(key: &'static str, field: Field<'a>) -> Self {
        Self { key, field }
    }

    /// The number of components in a model's mixture.
    pub fn components(value: &'a mut usize) -> Self {
        Self::count(Self::COMPONENTS, value, 1..=128)
    }

    pub(crate) fn count(
        key: &'static str,
        value: &'a mut usize,
        limits: RangeInclusive<usize>,
    ) -> Self {
        Self::new(key, Field::Count(value, limits))
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count, _) => count.fmt(formatter),
            Self::Rate(rate) => rate.fmt(formatter),
            Self::Flag(flag) => flag.fmt(formatter),
            Self::Optimizer(optimizer) => format!("{optimizer:?}").to_lowercase().fmt(formatter),
        }
    }
}
