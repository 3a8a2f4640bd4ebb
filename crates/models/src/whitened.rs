//! Samples in coordinates where single precision is enough.

use mirate_core::Samples;
use mirate_numerics::{Matrix, Triangular, second_moments};
use rayon::prelude::*;

/// Blocks that are enough for a rough whitening. Fits refine it.
const ROUGH_BLOCKS: usize = 64;

/// Samples z = Wx of roughly unit covariance, with W lower-triangular.
#[derive(Clone, Debug)]
pub struct Whitened {
    pub(crate) samples: Samples,
    pub(crate) whitener: Matrix,
}

impl Whitened {
    /// Whitens samples in place.
    pub fn new(samples: Samples) -> Self {
        let rough = &samples.blocks[..samples.blocks.len().min(ROUGH_BLOCKS)];
        let whitener = second_moments(rough).ridged_cholesky(1e-7).lower_inverse();
        Self {
            samples: transformed(samples, &whitener),
            whitener,
        }
    }

    /// The whitened samples.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }
}

/// Each sample times a lower-triangular matrix.
pub(crate) fn transformed(mut samples: Samples, lower: &Matrix) -> Samples {
    let lower = Triangular::new(lower);
    samples
        .blocks
        .par_iter_mut()
        .for_each(|block| lower.apply(block));
    samples
}
