//! Vector kernels, linear algebra and optimisers. Nothing here knows what an image is.
//!
//! Bulk data is `f32`, in [`Column`]s of a fixed height, so that kernels vectorise across samples.
//! Parameters, and sums that span blocks, are `f64` [`Matrix`] values.

mod column;
pub mod dense;
mod dispatch;
mod gram;
mod matrix;
pub mod optimize;
mod reduce;
pub mod simd;
mod triangular;

pub use column::{Column, ROWS};
pub use gram::{Gram, second_moments};
pub use matrix::Matrix;
pub use reduce::{add_to, dot, log_sum_exp, median, ordered_sum, softmax};
pub use triangular::Triangular;
