//! The native module of the Python package. Options, results and models cross as JSON, and pixels
//! as bytes; `python/mirate` gives them their Python form.

mod command;
mod convert;
mod errors;
mod files;
mod images;
mod measure;
mod model;
mod work;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::command::{command, run, stop_writes};
    #[pymodule_export]
    use crate::errors::MirateError;
    #[pymodule_export]
    use crate::files::{plot_svg, write_comparison, write_estimate, write_scores};
    #[pymodule_export]
    use crate::images::{inspect, read};
    #[pymodule_export]
    use crate::measure::{compare, estimate, evaluate};
    #[pymodule_export]
    use crate::model::{fit, load, sample, save, score};

    #[pymodule_export]
    const INTERRUPTED: u8 = mirate::INTERRUPTED;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
