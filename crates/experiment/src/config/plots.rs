//! What a config asks to have drawn.

use mirate_analysis::ModelKind;
use mirate_core::Stencil;
use mirate_estimators::Estimator;
use serde::Deserialize;

use super::values::{Count, List};
use crate::job::{Method, Series};

/// One plot. It shows the results that pass its filters; an absent filter passes all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Panel {
    /// The heading.
    pub title: String,
    /// What runs along the horizontal axis.
    pub x: Abscissa,
    /// What runs up the vertical axis.
    pub y: Ordinate,
    /// Whether the horizontal axis is logarithmic.
    pub log_x: bool,
    /// The half-length of the error bars, in standard deviations; 3 if absent.
    pub deviations: Option<f64>,
    /// Whether an arrow marks the highest point.
    pub mark_maximum: bool,
    /// Horizontal lines.
    pub levels: Vec<Level>,
    sweep: List<String>,
    estimator: List<Estimator>,
    components: List<Count<1, 128>>,
    max_n: Option<Count<2, 4096>>,
}

/// The horizontal axis of a panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Abscissa {
    /// The pixels in a patch.
    #[default]
    N,
    /// The components of the model.
    Components,
    /// The number of training patches.
    Train,
    /// The multiply-adds of the fit.
    Compute,
}

/// The vertical axis of a panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ordinate {
    /// The bound.
    #[default]
    Total,
    /// The part of it that is left after pre-whitening.
    Residual,
    /// The bound less that of the best conditional GSM in the experiment.
    Margin,
}

/// A labelled horizontal line.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// Its label.
    pub label: String,
    /// Its height.
    pub bits: f64,
}

/// A drawing of a stencil, alone or on a numbered section of an image.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Diagram {
    /// The heading.
    #[serde(default)]
    pub title: String,
    square: Option<Count<2, 32>>,
    causal: Option<Count<1, 16>>,
    section: Option<[Count<1, 64>; 2]>,
}

impl Panel {
    pub(crate) fn shows(&self, series: &Series) -> bool {
        fn passes<T: PartialEq>(filter: &List<T>, value: &T) -> bool {
            filter.0.is_empty() || filter.0.contains(value)
        }
        passes(&self.sweep, &series.sweep)
            && passes(&self.estimator, &series.estimator)
            && passes(&self.components, &Count(series.job.method.components()))
            && self
                .max_n
                .is_none_or(|max| series.job.shape.stencil().size() <= max.0)
    }

    pub(super) fn check(&self, series: &[Series]) -> Result<(), String> {
        let is_baseline =
            |series: &Series| series.job.method.kind() == Some(ModelKind::ConditionalGsm);
        let is_analytic = |series: &Series| {
            self.shows(series) && matches!(series.job.method, Method::Analytic { .. })
        };
        if let Some(name) = self
            .sweep
            .0
            .iter()
            .find(|name| !series.iter().any(|series| series.sweep == **name))
        {
            Err(format!(
                "no sweep is named \"{name}\"; give one that `name`"
            ))
        } else if !series.iter().any(|series| self.shows(series)) {
            Err("the panel's filters match no result; loosen them".into())
        } else if self.y == Ordinate::Margin && !series.iter().any(is_baseline) {
            Err("a margin is over the conditional GSM; add a sweep with model = \"conditional-gsm\"".into())
        } else if self.x == Abscissa::Compute && series.iter().any(is_analytic) {
            Err("analytic values take no compute; leave their sweep out of this panel".into())
        } else if self
            .deviations
            .is_some_and(|count| !(0.0..=10.0).contains(&count))
        {
            Err("`deviations` must be from 0 to 10".into())
        } else if self
            .levels
            .iter()
            .any(|level| !(-100.0..=100.0).contains(&level.bits))
        {
            Err("the `bits` of a level must be from -100 to 100".into())
        } else {
            Ok(())
        }
    }
}

impl Diagram {
    /// The stencil, and whether its last pixel is a target that the others predict.
    pub fn stencil(&self) -> (Stencil, bool) {
        match self.causal {
            Some(radius) => (Stencil::causal(radius.0), true),
            None => (Stencil::square(self.square.map_or(1, |side| side.0)), false),
        }
    }

    /// The width and height of the section of an image to draw it on, if any.
    pub fn section(&self) -> Option<[usize; 2]> {
        self.section.map(|sides| sides.map(|side| side.0))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let extent = self.stencil().0.extent();
        if self.square.is_some() == self.causal.is_some() {
            Err("a diagram needs either `square` or `causal`".into())
        } else if self.section().is_some_and(|[width, height]| {
            width <= extent.left + extent.right || height <= extent.up
        }) {
            Err("the stencil does not fit in the section; enlarge `section`".into())
        } else {
            Ok(())
        }
    }
}
