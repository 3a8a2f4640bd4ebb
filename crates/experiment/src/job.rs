//! The unit of work: one model, fitted once and scored once.

use std::fmt;

use mirate_analysis::steps::{JointRecipe, Recipe};
use mirate_core::{Offset, Stencil};
use mirate_estimators::Estimator;
use mirate_models::Schedule;

/// One fit and its score.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The radius of the pre-whitening filter, or 0.
    pub prewhiten: usize,
    /// The stencil.
    pub shape: Shape,
    /// Training patches, for models that hold them.
    pub train: usize,
    /// Test patches.
    pub test: usize,
    /// Which repeat this is, from 0.
    pub repeat: usize,
    pub(crate) method: Method,
}

/// A stencil as a config names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// The causal neighbourhood of a radius.
    Causal(usize),
    /// The square of a side.
    Square(usize),
    /// The causal half disc of a radius.
    HalfDisc(usize),
    /// A number of nearest causal neighbours.
    Nearest(usize),
    /// Listed neighbours.
    Custom(Vec<Offset>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    /// The exact value for a Gaussian field.
    Analytic {
        joint: bool,
    },
    Conditional(Recipe),
    Joint(JointRecipe),
}

/// One bound that a sweep asks for, from the repeats of one job.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub sweep: String,
    pub label: Option<String>,
    pub estimator: Estimator,
    pub job: Job,
}

impl Job {
    /// Jobs that agree in this share their samples.
    pub(crate) fn batch(&self) -> (usize, Shape, usize, usize, usize) {
        (
            self.prewhiten,
            self.shape.clone(),
            self.repeat,
            self.train,
            self.test,
        )
    }

    /// The most patches that the job has in memory for one purpose.
    pub(crate) fn held_patches(&self) -> usize {
        match self.method {
            Method::Conditional(Recipe::Mcgsm { .. } | Recipe::Network { .. }) => 0,
            _ => self.train.max(self.test),
        }
    }

    /// The name of the model, as in configs.
    pub fn model(&self) -> &'static str {
        match self.method {
            Method::Analytic { .. } => "analytic",
            Method::Conditional(Recipe::Gsm { .. }) | Method::Joint(JointRecipe::Gsm { .. }) => {
                "gsm"
            }
            Method::Conditional(Recipe::ConditionalGsm { .. }) => "conditional-gsm",
            Method::Conditional(Recipe::Mcgsm { .. }) => "mcgsm",
            Method::Conditional(Recipe::Network { .. }) => "network",
            Method::Joint(JointRecipe::Ica { .. }) => "ica",
            Method::Joint(JointRecipe::LpSpherical { .. }) => "lp-spherical",
        }
    }

    /// The components of the model's mixture, or 1.
    pub fn components(&self) -> usize {
        self.method.components()
    }

    /// The model's other settings, by their keys in configs.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let mut settings = match self.method {
            Method::Conditional(Recipe::ConditionalGsm { options, .. }) => {
                vec![
                    (
                        "optimizer",
                        format!("{:?}", options.optimizer).to_lowercase(),
                    ),
                    ("passes", options.max_passes.to_string()),
                ]
            }
            Method::Conditional(Recipe::Mcgsm { shape, .. }) => {
                vec![
                    ("scales", shape.scales.to_string()),
                    ("features", shape.features.to_string()),
                ]
            }
            Method::Conditional(Recipe::Network {
                shape, adaptation, ..
            }) => {
                vec![
                    ("width", shape.width.to_string()),
                    ("depth", shape.depth.to_string()),
                    ("adaptation", adaptation.to_string()),
                ]
            }
            Method::Joint(JointRecipe::Gsm { dc_apart: true, .. }) => {
                vec![("dc_apart", "true".into())]
            }
            _ => Vec::new(),
        };
        if let Some(Schedule {
            patches,
            batch,
            rate,
        }) = self.method.clone().schedule_mut()
        {
            settings.extend([
                ("patches", patches.to_string()),
                ("batch", batch.to_string()),
                ("rate", rate.to_string()),
            ]);
        }
        settings
    }
}

impl Method {
    pub fn components(&self) -> usize {
        match *self {
            Self::Conditional(Recipe::Gsm { scales } | Recipe::ConditionalGsm { scales, .. })
            | Self::Joint(JointRecipe::Gsm { scales, .. }) => scales,
            Self::Conditional(Recipe::Mcgsm { shape, .. }) => shape.components,
            Self::Conditional(Recipe::Network { shape, .. }) => shape.components,
            _ => 1,
        }
    }

    pub fn schedule_mut(&mut self) -> Option<&mut Schedule> {
        match self {
            Self::Conditional(
                Recipe::Mcgsm { schedule, .. } | Recipe::Network { schedule, .. },
            )
            | Self::Joint(JointRecipe::Ica { schedule } | JointRecipe::LpSpherical { schedule }) => {
                Some(schedule)
            }
            _ => None,
        }
    }

    /// The multiply-adds in the matrix products of one training patch of `size` pixels.
    pub fn multiply_adds(&self, size: usize) -> f64 {
        match *self {
            Self::Conditional(recipe) => recipe.multiply_adds(size),
            Self::Joint(JointRecipe::Ica { .. } | JointRecipe::LpSpherical { .. }) => {
                (2 * size * size) as f64
            }
            _ => (size * size) as f64,
        }
    }
}

impl Shape {
    /// The pixels.
    pub fn stencil(&self) -> Stencil {
        match self {
            Self::Causal(radius) => Stencil::causal(*radius),
            Self::Square(side) => Stencil::square(*side),
            Self::HalfDisc(radius) => Stencil::half_disc(*radius),
            Self::Nearest(count) => Stencil::nearest(*count),
            Self::Custom(neighbours) => {
                Stencil::custom(neighbours.clone()).expect("it was checked in the config")
            }
        }
    }

    /// Its key in configs.
    pub fn family(&self) -> &'static str {
        match self {
            Self::Causal(_) => "causal",
            Self::Square(_) => "square",
            Self::HalfDisc(_) => "half_disc",
            Self::Nearest(_) => "nearest",
            Self::Custom(_) => "custom",
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Causal(size)
            | Self::Square(size)
            | Self::HalfDisc(size)
            | Self::Nearest(size) => {
                write!(formatter, "{}={size}", self.family())
            }
            Self::Custom(neighbours) => {
                write!(
                    formatter,
                    "custom={}",
                    format!("{neighbours:?}").replace(' ', "")
                )
            }
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            prewhiten,
            shape,
            train,
            test,
            repeat,
            method,
        } = self;
        let density = if matches!(method, Method::Joint(_) | Method::Analytic { joint: true }) {
            "joint"
        } else {
            "conditional"
        };
        write!(
            formatter,
            "{} {density} {shape} components={}",
            self.model(),
            self.components()
        )?;
        self.settings()
            .iter()
            .try_for_each(|(key, value)| write!(formatter, " {key}={value}"))?;
        write!(
            formatter,
            " prewhiten={prewhiten} train={train} test={test} repeat={repeat}"
        )
    }
}
