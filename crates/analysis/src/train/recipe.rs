//! A conditional model of any kind, and the settings to fit it with.

use std::fmt::Debug;

use mirate_core::{Interrupted, Progress};
use mirate_models::{Cost, Fitted, ModelRecipe, Setting, Settings, TrainingSet};

use crate::settings::models::Density;
use crate::{Effort, ModelKind};

/// A conditional model to fit, and how. [`Effort::recipe`] makes one, and [`Settings`] changes it.
#[derive(Debug)]
pub struct Recipe {
    kind: ModelKind,
    inner: Box<dyn AnyRecipe>,
}

impl Recipe {
    /// The kind of model.
    pub fn kind(&self) -> ModelKind {
        self.kind
    }

    /// What a fit to patches of `size` pixels costs.
    pub fn cost(&self, size: usize) -> Cost {
        self.inner.cost(size)
    }

    /// The multiply-adds in the matrix products of one training patch of `size` pixels.
    pub fn multiply_adds(&self, size: usize) -> f64 {
        self.cost(size).multiply_adds as f64
    }

    /// The free parameters that the density of the pixel depends on, in a patch of `size` pixels.
    pub fn parameters(&self, size: usize) -> usize {
        self.cost(size).parameters
    }

    pub(super) fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Density>, Interrupted> {
        self.inner.fit(training, progress)
    }
}

impl Settings for Recipe {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.inner.settings()
    }
}

impl Clone for Recipe {
    fn clone(&self) -> Self {
        Self {
            kind: self.kind,
            inner: self.inner.boxed_clone(),
        }
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.clone().settings() == other.clone().settings()
    }
}

/// All that a model's default settings depend on.
pub(crate) struct RecipeRequest {
    pub kind: ModelKind,
    pub effort: Effort,
    /// The pixels in a patch.
    pub size: usize,
    /// The different training patches.
    pub available: usize,
}

impl RecipeRequest {
    /// The default recipe of type `R`, whose fitted model is stored by `store`.
    pub fn build<R: ModelRecipe>(self, store: fn(R::Model) -> Density) -> Recipe {
        let recipe = self.effort.pick(R::by_effort(self.size, self.available));
        Recipe {
            kind: self.kind,
            inner: Box::new(TypedRecipe { recipe, store }),
        }
    }
}

/// [`ModelRecipe`] without the type of its model, so that it can be a trait object.
trait AnyRecipe: Debug + Send + Sync {
    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Density>, Interrupted>;

    fn cost(&self, size: usize) -> Cost;

    fn settings(&mut self) -> Vec<Setting<'_>>;

    fn boxed_clone(&self) -> Box<dyn AnyRecipe>;
}

struct TypedRecipe<R: ModelRecipe> {
    recipe: R,
    store: fn(R::Model) -> Density,
}

impl<R: ModelRecipe> AnyRecipe for TypedRecipe<R> {
    fn fit(
        &self,
        training: &mut TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Fitted<Density>, Interrupted> {
        Ok(self.recipe.fit(training, progress)?.map(self.store))
    }

    fn cost(&self, size: usize) -> Cost {
        self.recipe.cost(size)
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.recipe.settings()
    }

    fn boxed_clone(&self) -> Box<dyn AnyRecipe> {
        Box::new(Self {
            recipe: self.recipe.clone(),
            store: self.store,
        })
    }
}

impl<R: ModelRecipe> Debug for TypedRecipe<R> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.recipe.fmt(formatter)
    }
}
