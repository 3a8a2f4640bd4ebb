//! The paper's estimate of the pixel entropy: a jackknifed histogram.
//!
//! ```text
//! H = φ(m) − Σ_j (c_j/m) φ(c_j) + ln Δ,    φ(c) = c ln c − (c − 1) ln(c − 1),    Δ = 3.49 σ m^(−1/3)
//! ```

/// The differential entropy, in nats, of the density that `values` were drawn from.
///
/// Binning smooths the density, so the result tends to be slightly high.
pub fn histogram_entropy(values: &[f32]) -> f64 {
    let (count, values) = (
        values.len() as f64,
        values.iter().map(|&value| f64::from(value)),
    );
    let mean = values.clone().sum::<f64>() / count;
    let deviation = (values
        .clone()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (count - 1.0))
        .sqrt();
    let (lowest, width) = (
        values.clone().fold(f64::INFINITY, f64::min),
        3.49 * deviation / count.cbrt(),
    );
    let mut counts = Vec::new();
    for bin in values.map(|value| ((value - lowest) / width) as usize) {
        counts.resize(counts.len().max(bin + 1), 0);
        counts[bin] += 1;
    }
    jackknifed(&counts) + width.ln()
}

/// m times the plug-in entropy of the counts, less m − 1 times its mean with one sample left out.
fn jackknifed(counts: &[u64]) -> f64 {
    // This form of φ does not cancel.
    let phi = |c: f64| {
        if c > 1.0 {
            c.ln() + (c - 1.0) * (c - 1.0).recip().ln_1p()
        } else {
            0.0
        }
    };
    let total = counts.iter().sum::<u64>() as f64;
    phi(total)
        - counts
            .iter()
            .map(|&count| count as f64 / total * phi(count as f64))
            .sum::<f64>()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{E, LN_2, TAU};

    use mirate_core::Seed;
    use rand::RngExt;
    use rand_distr::{Exp1, StandardNormal};

    use super::*;

    #[test]
    fn equals_leaving_out_each_sample_in_turn() {
        let plug_in = |counts: &[u64]| {
            let total = counts.iter().sum::<u64>() as f64;
            -counts
                .iter()
                .filter(|&&c| c > 0)
                .map(|&c| c as f64 / total * (c as f64 / total).ln())
                .sum::<f64>()
        };
        let counts = [7u64, 0, 1, 30, 2, 1, 12];
        let without = |bin: usize| {
            let mut fewer = counts;
            fewer[bin] = fewer[bin].saturating_sub(1);
            counts[bin] as f64 * plug_in(&fewer)
        };
        let expected = 53.0 * plug_in(&counts) - 52.0 * (0..7).map(without).sum::<f64>() / 53.0;
        assert!((jackknifed(&counts) - expected).abs() < 1e-10);
        assert!((jackknifed(&[3, 2, 1]) - 1.286_497_880_4).abs() < 1e-9);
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
