//! Entropies, bounds and intervals. Nothing here knows which model gave a score.
//!
//! With H the entropy of one pixel and means over held-out data, each of these is a lower bound on
//! the multi-information rate, whatever the model p:
//!
//! ```text
//! cumulative   H + mean ln p(x) / n
//! cumulative*  the same, times n/(n − 1)
//! incremental  H + mean ln p(y | u)
//! ```

mod bounds;
pub mod gaussian;
mod interval;
mod jackknife;
mod noise;
mod pooled;
mod special;
mod total;

pub use bounds::{Estimator, PixelEntropy};
pub use interval::{Interval, Mean};
pub use jackknife::histogram_entropy;
pub use noise::{NoiseLaw, StoredLevels};
pub use pooled::PooledDensity;
pub use total::Total;
