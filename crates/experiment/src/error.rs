//! Why an experiment stopped.

use std::path::PathBuf;

/// A failure, with a message of one line that names the cause.
#[derive(Debug, thiserror::Error)]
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
    /// The data or the store failed, or the run was interrupted.
    #[error(transparent)]
    Analysis(#[from] mirate_analysis::Error),
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Analysis(mirate_analysis::Error::Invalid(message.into()))
    }
}

impl From<mirate_data::DataError> for Error {
    fn from(error: mirate_data::DataError) -> Self {
        Self::Analysis(error.into())
    }
}

impl From<mirate_core::Interrupted> for Error {
    fn from(error: mirate_core::Interrupted) -> Self {
        Self::Analysis(error.into())
    }
}

impl From<mirate_formats::ReadError> for Error {
    fn from(error: mirate_formats::ReadError) -> Self {
        Self::Analysis(error.into())
    }
}
