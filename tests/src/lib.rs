//! Tests of the libraries together. Those of the command are in `crates/cli/tests`.
#![cfg(test)]

mod comparisons;
mod experiments;
mod figures;
mod intervals;
mod known_answers;
mod memorising;
mod processed;
mod real_data;
mod reports;
mod selection;
mod stored;

use mirate_test_support::simulate;
