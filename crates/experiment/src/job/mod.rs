//! The unit of work: one model, fitted once and scored once.

mod method;
mod shape;

use std::fmt;

use mirate_estimators::Estimator;
use mirate_models::PatchUse;

pub(crate) use method::Method;
pub use shape::Shape;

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

/// One bound that a sweep asks for, from the repeats of one job.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub sweep: String,
    pub label: Option<String>,
    pub estimator: Estimator,
    pub job: Job,
}

/// Jobs that agree in this share their samples. They run in the order of its fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchKey {
    prewhiten: usize,
    shape: Shape,
    repeat: usize,
    train: usize,
    test: usize,
}

impl Job {
    pub(crate) fn batch(&self) -> BatchKey {
        BatchKey {
            prewhiten: self.prewhiten,
            shape: self.shape.clone(),
            repeat: self.repeat,
            train: self.train,
            test: self.test,
        }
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
        write!(
            formatter,
            " prewhiten={} train={} test={} repeat={}",
            self.prewhiten, self.train, self.test, self.repeat
        )
    }
}
