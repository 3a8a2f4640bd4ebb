//! From fitted models to statistics. All scoring of pixels goes through here.

pub(crate) mod code_length;
pub(crate) mod held_out;
#[cfg(test)]
mod leak_tests;
pub(crate) mod level_counts;
pub(crate) mod marginal;
pub(crate) mod scan;
pub(crate) mod tally;
