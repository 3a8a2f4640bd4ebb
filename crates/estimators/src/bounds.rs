//! From a held-out log score to a bound.

use mirate_core::Bits;
use serde::{Deserialize, Serialize};

/// The three bounds of the paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Estimator {
    /// The mutual information between a pixel and its causal neighbours.
    #[serde(rename = "incremental")]
    Incremental,
    /// The multi-information of a patch, over its n pixels.
    #[serde(rename = "cumulative")]
    Cumulative,
    /// The same over n − 1, which is always tighter.
    #[serde(rename = "cumulative*")]
    CumulativeStar,
}

/// Entropies of one pixel, in nats.
#[derive(Clone, Copy, Debug)]
pub struct PixelEntropy {
    /// H\[X\], of the images.
    pub original: f64,
    /// H\[Y\], of the images that the model saw: less than H\[X\] after pre-whitening.
    pub modelled: f64,
}

impl Estimator {
    /// The name in configs and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Incremental => "incremental",
            Self::Cumulative => "cumulative",
            Self::CumulativeStar => "cumulative*",
        }
    }

    /// The bound for the modelled images. `log_score` is the mean of ln p(y | u) for the
    /// incremental bound, and that of ln p(x) over patches of `size` pixels for the others.
    pub fn residual(self, entropy: PixelEntropy, log_score: f64, size: usize) -> Bits {
        let n = size as f64;
        Bits::from_nats(match self {
            Self::Incremental => entropy.modelled + log_score,
            Self::Cumulative => entropy.modelled + log_score / n,
            Self::CumulativeStar => (n * entropy.modelled + log_score) / (n - 1.0),
        })
    }

    /// The bound for the original images. The factor n/(n − 1) applies to the residual alone;
    /// on the total it would overstate the rate.
    pub fn total(self, entropy: PixelEntropy, log_score: f64, size: usize) -> Bits {
        let removed_by_whitening = Bits::from_nats(entropy.original - entropy.modelled);
        self.residual(entropy, log_score, size) + removed_by_whitening
    }
}
