//! Why an experiment stopped.

use std::path::PathBuf;

use crate::Subject;

/// A failure, with a message of one line that names the cause. It spells options as configs do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The config is wrong.
    #[error("{}:{line}: {message}", path.display())]
    Config {
        /// The config file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong, and the remedy.
        message: String,
    },
    /// No two folds of the images are free of common content.
    #[error(
        "the images overlap too much to be split by image; \
         use split = \"patches\", with models too small to memorise"
    )]
    Overlapping,
    /// The images have channels or slices, and a job is defined for one plane alone.
    #[error(
        "joint models, `prewhiten` and fields take one plane; use conditional models, or read one `channel` and no `volume`"
    )]
    NeedsOnePlane,
    /// Some part of the images has no patch of this many pixels.
    #[error("the images are too small or too few for patches of {0} pixels")]
    NoPatches(usize),
    /// No image has a whole square of this side.
    #[error("the images are smaller than {0}×{0} pixels; lower `downsample`")]
    NothingLeft(usize),
    /// Other images were given to a config that names its data sets.
    #[error("the config names its data sets, so --data cannot replace them; change their `paths`")]
    NamedSets,
    /// One of several data sets or scales failed.
    #[error("{subject}: {fault}")]
    InSubject {
        /// Which.
        subject: Subject,
        /// How.
        fault: Box<Error>,
    },
    /// The model of this job gives some patch no probability.
    #[error("no finite score for the job {0}; lower its rate, or raise `test`")]
    NoFiniteScore(String),
    /// A job's file was deleted during the run.
    #[error("a finished job has gone from the store; run again")]
    JobGone,
    /// The data or the store failed, or the run was interrupted.
    #[error(transparent)]
    Analysis(#[from] mirate_analysis::Error),
}

impl Error {
    /// Says which images a fault was in, where its message does not.
    pub(crate) fn within(self, subject: &Subject) -> Self {
        let names_no_image = matches!(
            self,
            Self::Overlapping | Self::NoPatches(_) | Self::NothingLeft(_)
        );
        if names_no_image && !subject.is_plain() {
            return Self::InSubject {
                subject: subject.clone(),
                fault: Box::new(self),
            };
        }
        self
    }
}

impl From<mirate_data::DataError> for Error {
    fn from(error: mirate_data::DataError) -> Self {
        Self::Analysis(error.into())
    }
}

impl From<mirate_formats::ReadError> for Error {
    fn from(error: mirate_formats::ReadError) -> Self {
        Self::Analysis(error.into())
    }
}

impl From<mirate_core::Interrupted> for Error {
    fn from(error: mirate_core::Interrupted) -> Self {
        Self::Analysis(error.into())
    }
}
