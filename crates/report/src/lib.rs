//! Results as figures, tables, pictures and pages. Nothing here knows how a number was made.

mod diagram;
mod experiment;
mod figure;
mod methods;
mod page;
mod pictures;
mod tables;

pub use experiment::{publish, results_text};
pub use page::{comparison_page, estimate_page};
pub use pictures::{map_png, npy, sample_png};
pub use tables::{images_csv, inspection_text};

/// A library failed to encode something. Nothing that a user gives should cause it.
fn encoding_failed(cause: impl std::fmt::Display) -> mirate_analysis::Error {
    mirate_analysis::Error::Invalid(format!("could not encode an output: {cause}"))
}
