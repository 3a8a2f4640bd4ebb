//! A model as a sweep names it.

use itertools::Itertools;
use mirate_analysis::{Effort, ModelKind};
use mirate_core::Stencil;
use mirate_models::{JointRecipe, PatchUse};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::job::Method;

/// So many different patches that no recipe is cut down for want of them.
const UNLIMITED_PATCHES: usize = 1 << 40;

/// The name of a conditional model, of a joint one, or of one that can be either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Model(&'static str);

impl Model {
    /// Its default method of the one form, if it has that.
    pub fn method(self, joint: bool, effort: Effort, stencil: &Stencil) -> Option<Method> {
        default_methods(effort, stencil)
            .find(|method| method.name() == self.0 && method.is_joint() == joint)
    }

    pub fn has_form(self, joint: bool) -> bool {
        self.examples().any(|method| method.is_joint() == joint)
    }

    /// Whether a key sets one of its fields, in either form.
    pub fn has_setting(self, key: &str) -> bool {
        self.examples().any(|method| method.keys().contains(&key))
    }

    /// Whether `effort` picks its sizes. For a model that holds its patches, `train` does.
    pub fn takes_effort(self) -> bool {
        self.examples().any(|method| {
            method.kind().is_some() && matches!(method.cost(2).patches, PatchUse::Fresh(_))
        })
    }

    fn examples(self) -> impl Iterator<Item = Method> {
        example_methods().filter(move |method| method.name() == self.0)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = example_methods().map(|method| method.name());
        one_of(deserializer, names, "variant").map(Self)
    }
}

/// One method of each model and form, for questions that its sizes have no part in.
pub(super) fn example_methods() -> impl Iterator<Item = Method> {
    default_methods(Effort::default(), &Stencil::causal(1))
}

/// Reads one of `names`. The error is worded like serde's for an unknown `noun`.
pub(super) fn one_of<'de, D: Deserializer<'de>>(
    deserializer: D,
    names: impl Iterator<Item = &'static str>,
    noun: &str,
) -> Result<&'static str, D::Error> {
    let given = String::deserialize(deserializer)?;
    let names = names.unique().collect_vec();
    let known = names.iter().find(|name| **name == given);
    known.copied().ok_or_else(|| {
        let expected = names.join("`, `");
        D::Error::custom(format!(
            "unknown {noun} `{given}`, expected one of `{expected}`"
        ))
    })
}

fn default_methods(effort: Effort, stencil: &Stencil) -> impl Iterator<Item = Method> + use<> {
    let analytic = [false, true].map(|joint| Method::Analytic { joint });
    let conditional = ModelKind::FITTED.map(|kind| effort.recipe(kind, stencil, UNLIMITED_PATCHES));
    analytic
        .into_iter()
        .chain(conditional.map(Method::Conditional))
        .chain(JointRecipe::DEFAULTS.map(Method::Joint))
}
