//! From fitted models to statistics. All scoring of pixels goes through here.
//!
//! The walker gives a model's log score of each pixel in a selection. An [`Evaluation`] turns those,
//! and the histograms of a [`Marginal`], into the lengths of several codes for the same pixels. A
//! [`Statistic`] is the difference of two of them.

mod code_length;
mod cross_validation;
mod evaluation;
mod grouping;
mod joint;
#[cfg(test)]
mod leak_tests;
mod marginal;
mod own_gaussian;
mod patches;
mod statistic;
mod strip_codes;
mod walker;

pub(crate) use code_length::{Canvas, Overhead};
pub(crate) use cross_validation::cross_validate;
pub use evaluation::Evaluation;
pub(crate) use grouping::{mean_by_group, totals_by};
pub(crate) use joint::JointEvaluation;
pub use marginal::Marginal;
pub use patches::TestPatches;
pub use statistic::{Bound, Statistic};
pub(crate) use walker::{LogScores, Walker};
