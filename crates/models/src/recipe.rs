//! What a conditional model tells the rest of the program: its sizes, its cost, and how to fit it.

use std::fmt::Debug;

use mirate_core::{Conditional, Interrupted, Progress, Stencil};

use crate::{Fitted, Settings, TrainingSet};

/// The settings with which a conditional model is fitted. Each model has one, in its `recipe.rs`.
///
/// `size` is always the number of pixels in a patch, the target included.
pub trait ModelRecipe: Settings + Clone + Debug + Send + Sync + 'static {
    /// What the fit gives.
    type Model: StoredModel;

    /// The default settings, when `available` different training patches exist.
    fn by_effort(size: usize, available: usize) -> ByEffort<Self>;

    /// Fits the model, and reports one unit of work.
    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Self::Model>, Interrupted>;

    /// What the fit costs.
    fn cost(&self, size: usize) -> Cost;
}

/// A conditional model that can be read from a file.
pub trait StoredModel: Conditional {
    /// Whether the parameters make a model of that stencil. A stored model may not.
    fn is_valid(&self, stencil: &Stencil) -> bool;
}

/// One value for each effort that a user can choose.
#[derive(Clone, Copy, Debug)]
pub struct ByEffort<T> {
    /// For seconds of work.
    pub quick: T,
    /// For about a minute.
    pub standard: T,
    /// For tens of minutes.
    pub thorough: T,
}

impl<T> ByEffort<T> {
    /// The values, from the least effort to the most.
    pub const fn new(quick: T, standard: T, thorough: T) -> Self {
        Self {
            quick,
            standard,
            thorough,
        }
    }

    /// The same value at every effort.
    pub const fn all(value: T) -> Self
    where
        T: Copy,
    {
        Self::new(value, value, value)
    }

    pub(crate) fn map<U>(self, convert: impl Fn(T) -> U) -> ByEffort<U> {
        ByEffort {
            quick: convert(self.quick),
            standard: convert(self.standard),
            thorough: convert(self.thorough),
        }
    }
}

/// The size of a model and the work of its fit.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The free parameters that the density depends on.
    pub parameters: usize,
    /// The multiply-adds in the matrix products of one training patch.
    pub multiply_adds: usize,
    /// The patches that the fit goes through.
    pub patches: PatchUse,
}

/// How a fit uses patches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchUse {
    /// It holds them in memory.
    Held {
        /// About how often it passes over them.
        passes: usize,
    },
    /// It draws this many, fresh for each step.
    Fresh(usize),
}
