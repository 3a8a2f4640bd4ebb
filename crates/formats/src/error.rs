//! Why a file or an array cannot be read.

use crate::Interface;

/// A source that cannot be read. Its message is one line, and names the source.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message(Interface::Config))]
pub struct ReadError {
    /// The file or array.
    pub name: String,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a source.
#[derive(Debug)]
#[non_exhaustive]
pub enum Cause {
    /// The path could not be opened or listed.
    Io(std::io::Error),
    /// The content is not usable as images.
    Unusable(String),
}

impl ReadError {
    /// The message, with any option spelt as in `interface`.
    pub fn message(&self, _interface: Interface) -> String {
        match &self.cause {
            Cause::Io(cause) => format!("{}: {cause}", self.name),
            Cause::Unusable(cause) => format!("{}: {cause}", self.name),
        }
    }

    pub(crate) fn io(name: String, cause: std::io::Error) -> Self {
        let cause = Cause::Io(cause);
        Self { name, cause }
    }

    pub(crate) fn unusable(name: &str, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        let words: Vec<&str> = cause.split_whitespace().collect();
        Self {
            name: name.to_owned(),
            cause: Cause::Unusable(words.join(" ")),
        }
    }
}
