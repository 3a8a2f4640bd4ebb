//! Experiments from TOML files. Nothing here draws.
//!
//! A [`Config`] expands into [`Job`]s. [`run`] does those that are not yet in the store, and
//! gathers the repeats of each into a [`Row`].
//!
//! | file | one for each | it holds |
//! |---|---|---|
//! | `originals`, `material` | data set and scale | the images, as read and as transformed |
//! | `bench`, `test_set` | filter and extent | the pixels that are scored, and their marginals |
//! | `trial` | stencil and repeat | the samples that fits share |

mod bench;
mod config;
mod error;
mod field;
mod job;
mod marginals;
mod material;
mod originals;
mod results;
mod runner;
mod shard;
mod store;
mod tally;
mod test_set;
mod trial;
mod units;

pub use config::{Abscissa, Bars, Config, Diagram, Level, Ordinate, Panel};
pub use error::Error;
pub use job::{Job, Shape, Subject};
pub use mirate_estimators::Estimator;
pub use results::{Repeated, Results, Row};
pub use runner::{Run, run};
pub use shard::Shard;
