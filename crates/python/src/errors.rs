//! Errors as Python exceptions.

use std::io;

use mirate_analysis::{Cause, DataError, Error, Interface, ReadError};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    mirate,
    MirateError,
    PyValueError,
    "The images, the options or a model cannot be used."
);

pub fn exception(error: Error) -> PyErr {
    let message = error.message(Interface::Python);
    // The kind picks the subclass of OSError, such as FileNotFoundError.
    let os_error = |cause: &io::Error| io::Error::new(cause.kind(), message.as_str()).into();
    match &error {
        Error::Io { cause, .. } => os_error(cause),
        Error::Data(DataError::Read(ReadError {
            cause: Cause::Io(cause),
            ..
        })) => os_error(cause),
        Error::Interrupted(_) => PyKeyboardInterrupt::new_err(()),
        _ => MirateError::new_err(message),
    }
}

pub fn experiment_exception(error: mirate_experiment::Error) -> PyErr {
    match error {
        mirate_experiment::Error::Analysis(error) => exception(error),
        other => MirateError::new_err(other.to_string()),
    }
}
