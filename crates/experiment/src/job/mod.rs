//! The unit of work: one model, fitted once and scored once.

mod method;
mod shape;
mod subject;

use std::fmt;

use mirate_analysis::{Effort, ModelKind};
use mirate_core::Extent;
use mirate_estimators::Estimator;
use mirate_models::PatchUse;

pub(crate) use method::Method;
pub use shape::Shape;
pub use subject::Subject;

/// One fit and its score.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The images.
    pub subject: Subject,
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
    /// It scores the pixels that are complete within this, before any pre-whitening.
    pub(crate) extent: Extent,
}

/// One bound that a sweep asks for, from the repeats of one job.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub sweep: String,
    /// The place of that sweep in the config, from 0.
    pub sweep_number: usize,
    pub label: Option<String>,
    pub estimator: Estimator,
    pub effort: Option<Effort>,
    pub job: Job,
}

/// Jobs that agree in this share their samples. They run in the order of its fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchKey {
    subject: Subject,
    prewhiten: usize,
    extent: [usize; 3],
    shape: Shape,
    is_bound: bool,
    repeat: usize,
    train: usize,
    test: usize,
}

impl Series {
    pub fn name(&self) -> String {
        let caution = (!self.job.method.is_bound()).then_some("estimate, not a bound");
        let remarks = Vec::from_iter(self.label.as_deref().into_iter().chain(caution));
        match remarks.is_empty() {
            true => self.estimator.name().into(),
            false => format!("{} ({})", self.estimator.name(), remarks.join("; ")),
        }
    }

    /// Whether margins may be taken over it.
    pub fn is_baseline(&self) -> bool {
        self.job.method.kind() == Some(ModelKind::ConditionalGsm)
    }
}

impl Job {
    pub(crate) fn batch(&self) -> BatchKey {
        BatchKey {
            subject: self.subject.clone(),
            prewhiten: self.prewhiten,
            extent: [self.extent.up, self.extent.left, self.extent.right],
            shape: self.shape.clone(),
            is_bound: self.method.is_bound(),
            repeat: self.repeat,
            train: self.train,
            test: self.test,
        }
    }

    /// How far its stencil and its filter reach together.
    pub(crate) fn own_extent(&self) -> Extent {
        let Extent { up, left, right } = self.shape.stencil().extent();
        Extent {
            up: up + self.prewhiten,
            left: left + self.prewhiten,
            right: right + self.prewhiten,
        }
    }

    /// Whether it gives a Gaussian field's exact value, and fits nothing.
    pub fn is_analytic(&self) -> bool {
        matches!(self.method, Method::Analytic { .. })
    }

    /// The most patches that the job has in memory for one purpose.
    pub(crate) fn held_patches(&self) -> usize {
        match self.method.cost(self.shape.stencil().size()).patches {
            PatchUse::Held { .. } => self.train.max(self.test),
            PatchUse::Fresh(_) => 0,
        }
    }

    /// The name of the model, as in configs.
    pub fn model(&self) -> &'static str {
        self.method.name()
    }

    /// The components of the model's mixture, or 1.
    pub fn components(&self) -> usize {
        self.method.components()
    }

    /// The model's other settings, by their keys in configs.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        self.method.labels()
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let form = match self.method.is_joint() {
            true => "joint",
            false => "conditional",
        };
        write!(formatter, "{} {form} {}", self.model(), self.shape)?;
        write!(formatter, " components={}", self.components())?;
        for (key, value) in self.settings() {
            write!(formatter, " {key}={value}")?;
        }
        if !self.subject.is_plain() {
            write!(formatter, " {}", self.subject)?;
        }
        let Extent { up, left, right } = self.extent;
        write!(formatter, " extent={up}/{left}/{right}")?;
        write!(
            formatter,
            " prewhiten={} train={} test={} repeat={}",
            self.prewhiten, self.train, self.test, self.repeat
        )
    }
}
