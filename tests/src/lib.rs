//! Tests of the libraries together. Those of the command are in `crates/cli/tests`.
#![cfg(test)]

mod comparisons;
mod designs;
mod experiments;
mod figures;
mod fill_values;
mod intervals;
mod known_answers;
mod memorising;
mod noise;
mod parts;
mod planes;
mod processed;
mod real_data;
mod reports;
mod selection;
mod stored;
mod tightness;

use mirate_test_support::simulate;
