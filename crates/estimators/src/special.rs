//! Special functions.

use std::f64::consts::PI;

/// The t within which Student's distribution has the given mass, for ν ≥ 1 degrees of freedom.
///
/// With t = √ν tan θ, the density of θ is proportional to cos^(ν−1) θ, which has no long tail.
/// It is integrated by the midpoint rule.
pub fn student_quantile(degrees_of_freedom: f64, mass_within: f64) -> f64 {
    const STEPS: f64 = 20_000.0;

    let nu = degrees_of_freedom;
    let log_gamma_ratio = libm::lgamma(0.5 * (nu + 1.0)) - libm::lgamma(0.5 * nu);
    let normaliser = log_gamma_ratio.exp() / PI.sqrt();
    // The quantile is largest at ν = 1, where it is under 2/π over the mass outside.
    let max_quantile = 0.65 / (1.0 - mass_within);
    let step = (max_quantile / nu.sqrt()).atan() / STEPS;
    let mut angle = 0.0;
    let mut mass = 0.0;
    loop {
        let midpoint: f64 = angle + 0.5 * step;
        let step_mass = 2.0 * normaliser * midpoint.cos().powf(nu - 1.0) * step;
        if step_mass.is_nan() || mass + step_mass >= mass_within {
            let part_of_step = step * (mass_within - mass) / step_mass;
            return nu.sqrt() * (angle + part_of_step).tan();
        }
        angle += step;
        mass += step_mass;
    }
}

/// ψ(x) for x > 0, by ψ(x) = ψ(x + 1) − 1/x up to where the asymptotic series holds.
pub fn digamma(mut x: f64) -> f64 {
    let mut shift = 0.0;
    while x < 8.0 {
        shift -= x.recip();
        x += 1.0;
    }
    let inverse_square = (x * x).recip();
    let series = 1.0 / 12.0 - inverse_square * (1.0 / 120.0 - inverse_square / 252.0);
    shift + x.ln() - 0.5 / x - inverse_square * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_tables() {
        let table = [
            (1.0, 12.7062),
            (2.0, 4.3027),
            (3.0, 3.1824),
            (15.0, 2.1314),
            (47.0, 2.0117),
            (1e6, 1.96),
        ];
        for (degrees_of_freedom, t) in table {
            let error = student_quantile(degrees_of_freedom, 0.95) - t;
            assert!(error.abs() < 1e-3, "{degrees_of_freedom}");
        }
    }

    #[test]
    fn digamma_has_its_known_values() {
        assert!((digamma(1.0) + std::f64::consts::EULER_GAMMA).abs() < 1e-9);
        assert!((digamma(101.0) - digamma(100.0) - 0.01).abs() < 1e-12);
    }
}
