//! The command as a user meets it.

mod bad_input;
mod comparisons;
mod interruptions;
mod results;
mod workplace;
