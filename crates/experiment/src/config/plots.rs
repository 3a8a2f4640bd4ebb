//! What a config asks to have drawn.

use std::collections::HashSet;

use mirate_core::Stencil;
use mirate_estimators::Estimator;
use serde::Deserialize;

use super::values::{Count, Downsample, List};
use crate::job::Series;
use crate::{Config, Subject};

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
    /// What the error bars show. A loaded config always says.
    pub bars: Option<Bars>,
    /// Their half-length, as a multiple of that; 3 if absent.
    pub deviations: Option<f64>,
    /// Whether an arrow marks the highest point.
    pub mark_maximum: bool,
    /// Horizontal lines.
    pub levels: Vec<Level>,
    sweep: List<String>,
    data: List<String>,
    downsample: List<Downsample>,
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
    /// The data sets, by name.
    Data,
    /// The side of the squares whose means are the pixels.
    Downsample,
}

/// What a panel's error bars show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Bars {
    /// The standard deviation over repeats, as in the paper.
    #[serde(rename = "sd")]
    Deviation,
    /// The standard error over images and repeats.
    #[serde(rename = "se")]
    Error,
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
    /// The bound less that of the best conditional GSM on the same images.
    Margin,
    /// The upper bound on the information about the scene.
    Information,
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
        let job = &series.job;
        passes(&self.sweep, &series.sweep)
            && passes(&self.data, &job.subject.data)
            && passes(&self.downsample, &Count(job.subject.downsample))
            && passes(&self.estimator, &series.estimator)
            && passes(&self.components, &Count(job.components()))
            && self
                .max_n
                .is_none_or(|max| job.shape.stencil().size() <= max.0)
    }

    /// Whether it shows a series, or may take margins over it.
    pub(super) fn compares(&self, series: &Series) -> bool {
        self.shows(series) || (self.y == Ordinate::Margin && series.is_baseline())
    }

    /// Repeats share their images, so they cannot say whether data sets or models differ.
    pub(super) fn with_default_bars(mut self, repeats: usize) -> Self {
        let compares = self.x == Abscissa::Data || self.y == Ordinate::Margin;
        let default = match repeats == 1 || compares {
            true => Bars::Error,
            false => Bars::Deviation,
        };
        self.bars.get_or_insert(default);
        self
    }

    pub(super) fn check(&self, config: &Config) -> Result<(), String> {
        let series = &config.series;
        config.data.check_names(&self.data.0)?;
        for name in &self.sweep.0 {
            if !series.iter().any(|series| series.sweep == *name) {
                return Err(format!(
                    "no sweep is named \"{name}\"; give one that `name`"
                ));
            }
        }
        match self.fault(config) {
            Some(fault) => Err(fault.into()),
            None => Ok(()),
        }
    }

    fn fault(&self, config: &Config) -> Option<&'static str> {
        let series = &config.series;
        let shown: Vec<&Series> = series.iter().filter(|series| self.shows(series)).collect();
        let shows_analytic = shown.iter().any(|series| series.job.is_analytic());
        let baselines = series.iter().filter(|series| series.is_baseline());
        let covered: HashSet<&Subject> = baselines.map(|series| &series.job.subject).collect();
        let has_baseline = shown
            .iter()
            .all(|series| covered.contains(&series.job.subject));
        let has_noise = |series: &&Series| config.data.noise_of(&series.job.subject.data).is_some();
        let deviations_fit = self
            .deviations
            .is_none_or(|count| (0.0..=10.0).contains(&count));
        let levels_fit = self.levels.iter().all(|level| level.bits.abs() <= 100.0);
        if shown.is_empty() {
            Some("the panel's filters match no result; loosen them")
        } else if self.y == Ordinate::Margin && !has_baseline {
            Some(
                "a margin is over the conditional GSM; add a sweep with model = \"conditional-gsm\" \
                 on the same data",
            )
        } else if self.y == Ordinate::Information && !shown.iter().all(has_noise) {
            Some("the information depends on the noise; add `noise` to [data], or to each set")
        } else if self.x == Abscissa::Compute && shows_analytic {
            Some("analytic values take no compute; leave their sweep out of this panel")
        } else if self.x == Abscissa::Data && config.data.sets.is_empty() {
            Some("the config names no data sets; add [[data.set]] tables, or change `x`")
        } else if self.x == Abscissa::Data && self.log_x {
            Some("data sets have no logarithm; remove `log_x`")
        } else if self.bars == Some(Bars::Deviation) && config.repeats == 1 {
            Some("`sd` is over repeats; raise `repeats`, or use bars = \"se\"")
        } else if !deviations_fit {
            Some("`deviations` must be from 0 to 10")
        } else if !levels_fit {
            Some("the `bits` of a level must be from -100 to 100")
        } else {
            None
        }
    }
}

fn passes<T: PartialEq>(filter: &List<T>, value: &T) -> bool {
    filter.0.is_empty() || filter.0.contains(value)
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
        let fits =
            |[width, height]: [usize; 2]| width > extent.left + extent.right && height > extent.up;
        if self.square.is_some() == self.causal.is_some() {
            Err("a diagram needs either `square` or `causal`".into())
        } else if !self.section().is_none_or(fits) {
            Err("the stencil does not fit in the section; enlarge `section`".into())
        } else {
            Ok(())
        }
    }
}
