//! The paper's estimate of the pixel entropy: a jackknifed histogram.
//!
//! For m values with counts c_j in bins of Scott's width Δ:
//!
//! ```text
//! H = φ(m) − Σ_j (c_j/m) φ(c_j) + ln Δ,    φ(c) = c ln c − (c − 1) ln(c − 1),    Δ = 3.49 σ m^(−1/3)
//! ```

/// The differential entropy, in nats, of the density that `values` were drawn from.
///
/// Binning smooths the density, so the result tends to be slightly high.
pub fn histogram_entropy(values: &[f32]) -> f64 {
    let bin_width = scott_bin_width(values);
    let lowest = values.iter().copied().fold(f32::INFINITY, f32::min);
    let mut counts = Vec::new();
    for &value in values {
        let bin = ((f64::from(value) - f64::from(lowest)) / bin_width) as usize;
        if bin >= counts.len() {
            counts.resize(bin + 1, 0);
        }
        counts[bin] += 1;
    }
    jackknifed_entropy(&counts) + bin_width.ln()
}

fn scott_bin_width(values: &[f32]) -> f64 {
    let count = values.len() as f64;
    let values = values.iter().copied().map(f64::from);
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    let standard_deviation = (squares / (count - 1.0)).sqrt();
    3.49 * standard_deviation / count.cbrt()
}

/// m times the plug-in entropy of the counts, less m − 1 times its mean with one sample left out.
fn jackknifed_entropy(counts: &[u64]) -> f64 {
    let total = counts.iter().sum::<u64>() as f64;
    let counts = counts.iter().map(|&count| count as f64);
    let mean_phi: f64 = counts.map(|count| count / total * phi(count)).sum();
    phi(total) - mean_phi
}

/// φ(c), in a form whose terms do not cancel.
fn phi(c: f64) -> f64 {
    if c > 1.0 {
        c.ln() + (c - 1.0) * (c - 1.0).recip().ln_1p()
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{E, LN_2, TAU};

    use mirate_core::Seed;
    use rand::RngExt;
    use rand_distr::{Exp1, StandardNormal};

    use super::*;

    fn plug_in_entropy(counts: &[u64]) -> f64 {
        let total = counts.iter().sum::<u64>() as f64;
        counts
            .iter()
            .filter(|&&count| count > 0)
            .map(|&count| count as f64 / total)
            .map(|share| -share * share.ln())
            .sum()
    }

    #[test]
    fn equals_leaving_out_each_sample_in_turn() {
        let counts = [7u64, 0, 1, 30, 2, 1, 12];
        let total = counts.iter().sum::<u64>() as f64;
        let mut mean_without_one = 0.0;
        for bin in 0..counts.len() {
            let mut fewer = counts;
            fewer[bin] = fewer[bin].saturating_sub(1);
            mean_without_one += counts[bin] as f64 / total * plug_in_entropy(&fewer);
        }
        let expected = total * plug_in_entropy(&counts) - (total - 1.0) * mean_without_one;
        assert!((jackknifed_entropy(&counts) - expected).abs() < 1e-10);
        assert!((jackknifed_entropy(&[3, 2, 1]) - 1.286_497_880_4).abs() < 1e-9);
    }

    #[test]
    fn finds_known_entropies_and_follows_the_scale() {
        let mut rng = Seed::new(1).rng();
        let gaussian: Vec<f32> = (0..1_000_000).map(|_| rng.sample(StandardNormal)).collect();
        let laplace: Vec<f32> = gaussian
            .iter()
            .map(|sign| rng.sample::<f32, _>(Exp1).copysign(*sign))
            .collect();
        let uniform: Vec<f32> = (0..1_000_000).map(|_| rng.random()).collect();
        let error = |values: &[f32], truth: f64| (histogram_entropy(values) - truth) / LN_2;
        assert!(error(&gaussian, 0.5 * (TAU * E).ln()).abs() < 0.006);
        assert!(error(&laplace, 1.0 + LN_2).abs() < 0.006);
        assert!((0.002..0.008).contains(&error(&uniform, 0.0)));
        let scaled: Vec<f32> = gaussian.iter().map(|value| value * 8.0).collect();
        assert!(error(&scaled, histogram_entropy(&gaussian) + 8f64.ln()).abs() < 1e-9);
    }
}
