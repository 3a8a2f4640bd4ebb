//! What the tests of the libraries and those of the command share.

pub mod simulate;
pub mod snapshot;
