//! Why data cannot be used.

use mirate_core::Interrupted;

/// A fault in the input. Each message is one line, and names the file if there is one.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    /// A file or array cannot be read.
    #[error(transparent)]
    Read(#[from] mirate_formats::ReadError),
    /// A file or array cannot be used as images.
    #[error("{name}: {cause}")]
    Unusable {
        /// The file or array.
        name: String,
        /// What is wrong, and the remedy if there is one.
        cause: String,
    },
    /// The images are unusable as a whole.
    #[error("{0}")]
    Collection(String),
    /// The caller stopped the work.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl DataError {
    pub(crate) fn unusable(name: &str, cause: impl ToString) -> Self {
        let cause = cause
            .to_string()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        Self::Unusable {
            name: name.to_owned(),
            cause,
        }
    }
}
