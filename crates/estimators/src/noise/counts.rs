//! The noise of whole photon counts k, by Grassberger's estimate of λ ln λ:
//!
//! ```text
//! n(k) = k − k G(k) + ln k!,    G(k) = ψ(k) + ½ (−1)^k (ψ((k + 1)/2) − ψ(k/2))
//! ```
//!
//! Its mean is below the entropy by λ E₁(2λ): 0.07 bit at one photon, and 0.002 at three.

use crate::special::digamma;

pub(super) fn nats_of_levels(photons: &[f64]) -> Vec<Option<f64>> {
    let of_count = |&count: &f64| (count >= 0.0).then(|| grassberger_nats(count));
    let mut nats: Vec<Option<f64>> = photons.iter().map(of_count).collect();
    // The highest level may be clipped, and is then certain.
    if let Some(Some(highest)) = nats.last_mut() {
        *highest = 0.0;
    }
    nats
}

fn grassberger_nats(count: f64) -> f64 {
    if count == 0.0 {
        return 0.0;
    }
    let sign = if count % 2.0 == 0.0 { 1.0 } else { -1.0 };
    let swing = digamma((count + 1.0) / 2.0) - digamma(count / 2.0);
    let g = digamma(count) + 0.5 * sign * swing;
    count - count * g + libm::lgamma(count + 1.0)
}
