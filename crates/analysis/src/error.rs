//! Why an analysis gave no result.

use std::path::PathBuf;

use mirate_core::Interrupted;
use mirate_data::DataError;

/// A failure, with a message of one line that names the cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The images cannot be read or used.
    #[error(transparent)]
    Data(DataError),
    /// A setting is impossible, or does not suit the images.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The observer stopped the work.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl From<DataError> for Error {
    fn from(error: DataError) -> Self {
        match error {
            DataError::Interrupted(interrupted) => Self::Interrupted(interrupted),
            error => Self::Data(error),
        }
    }
}

impl From<mirate_formats::ReadError> for Error {
    fn from(error: mirate_formats::ReadError) -> Self {
        Self::Data(error.into())
    }
}
