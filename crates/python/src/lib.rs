//! The native module of the Python package. Options, results and models cross as JSON, and pixels
//! as bytes; `python/mirate` gives them their Python form.

mod convert;
mod errors;
mod images;
mod model;
mod work;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::errors::MirateError;
    #[pymodule_export]
    use crate::images::{compare, estimate, fit, read};
    #[pymodule_export]
    use crate::model::{load, sample, save, score};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
