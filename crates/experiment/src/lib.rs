//! Experiments from TOML files. Nothing here draws.
//!
//! A [`Config`] expands into [`Job`]s. [`run`] does those that are not yet in the store, and
//! gathers the repeats of each into a [`Row`].

mod bench;
mod config;
mod error;
mod job;
mod marginals;
mod material;
mod originals;
mod results;
mod runner;
mod store;

pub use config::{Abscissa, Config, Diagram, Level, Ordinate, Panel};
pub use error::Error;
pub use job::{Job, Shape};
pub use mirate_estimators::Estimator;
pub use results::{Repeated, Results, Row};
pub use runner::{Run, Shard, run};
