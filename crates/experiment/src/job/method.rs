//! What a job fits, and its settings by their keys in configs.

use mirate_analysis::ModelKind;
use mirate_analysis::steps::Recipe;
use mirate_models::{Cost, Field, JointRecipe, PatchUse, Setting, Settings};

/// A model, and how it is fitted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Method {
    /// The exact value for a Gaussian field.
    Analytic {
        joint: bool,
    },
    Conditional(Recipe),
    Joint(JointRecipe),
}

impl Method {
    /// The name of the model, as in configs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Analytic { .. } => "analytic",
            Self::Conditional(recipe) => recipe.kind().name(),
            Self::Joint(recipe) => recipe.name(),
        }
    }

    /// Whether it gives a density of whole patches.
    pub fn is_joint(&self) -> bool {
        matches!(self, Self::Joint(_) | Self::Analytic { joint: true })
    }

    /// The kind of model, if it is a conditional one.
    pub fn kind(&self) -> Option<ModelKind> {
        match self {
            Self::Conditional(recipe) => Some(recipe.kind()),
            _ => None,
        }
    }

    /// Whether the model is large enough to learn pixels by heart.
    pub fn can_memorise(&self) -> bool {
        !self.is_bound() || self.kind().is_some_and(|kind| kind.facts().can_memorise)
    }

    /// Whether its figure is a lower bound. The nearest-neighbour estimate can err either way.
    pub fn is_bound(&self) -> bool {
        !matches!(self, Self::Joint(JointRecipe::NearestNeighbour { .. }))
    }

    /// The free parameters of the model, for patches of `size` pixels.
    pub fn parameters(&self, size: usize) -> usize {
        self.cost(size).parameters
    }

    /// The multiply-adds in the matrix products of one training patch of `size` pixels.
    pub fn multiply_adds(&self, size: usize) -> f64 {
        self.cost(size).multiply_adds as f64
    }

    pub fn cost(&self, size: usize) -> Cost {
        match self {
            Self::Conditional(recipe) => recipe.cost(size),
            Self::Joint(recipe) => recipe.cost(size),
            Self::Analytic { .. } => Cost {
                parameters: 0,
                multiply_adds: 0,
                patches: PatchUse::Fresh(0),
            },
        }
    }

    /// The components of the model's mixture, or 1.
    pub fn components(&self) -> usize {
        match self.clone().field(Setting::COMPONENTS) {
            Some(Field::Count(count, _)) => *count,
            _ => 1,
        }
    }

    /// The keys and values of its other settings, but for flags that are off.
    pub fn labels(&self) -> Vec<(&'static str, String)> {
        self.clone()
            .settings()
            .into_iter()
            .filter(|setting| setting.key != Setting::COMPONENTS)
            .filter(|setting| !matches!(setting.field, Field::Flag(false)))
            .map(|setting| (setting.key, setting.field.to_string()))
            .collect()
    }

    /// Keeps one step in `parts` of a minibatch fit.
    pub fn shorten(&mut self, parts: usize) {
        if let Some(Field::Count(patches, _)) = self.field(Setting::PATCHES) {
            *patches = patches.div_ceil(parts);
        }
    }

    /// The field that a key sets, if the model has one.
    pub fn field(&mut self, key: &str) -> Option<Field<'_>> {
        let mut settings = self.settings().into_iter();
        let setting = settings.find(|setting| setting.key == key)?;
        Some(setting.field)
    }

    pub fn keys(&self) -> Vec<&'static str> {
        let mut method = self.clone();
        let settings = method.settings();
        settings.iter().map(|setting| setting.key).collect()
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        match self {
            Self::Analytic { .. } => Vec::new(),
            Self::Conditional(recipe) => recipe.settings(),
            Self::Joint(recipe) => recipe.settings(),
        }
    }
}
