//! Results as figures, tables, pictures and pages. Nothing here knows how a number was made.

mod encode;
mod experiment;
mod files;
mod image_tables;
mod page;
mod pictures;
mod plot;
mod range;
mod tables;

pub use encode::{map_png, npy, sample_png};
pub use experiment::{publish, results_text};
pub use files::{FilePaths, Files};
pub use image_tables::{comparison_csv, estimate_csv, scores_csv};
pub use page::{comparison_page, estimate_page};
pub use plot::{PlotFormat, comparison_plot};
pub use tables::inspection_text;

/// A library failed to encode something. Nothing that a user gives should cause it.
fn encoding_failed(cause: impl std::fmt::Display) -> mirate_analysis::Error {
    mirate_analysis::Error::Encoding(cause.to_string())
}
