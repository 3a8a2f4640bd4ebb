//! The bar chart of each model's bound.

use mirate_analysis::Estimate;

pub(super) struct Rung {
    pub name: &'static str,
    pub figures: String,
    /// The length of its bar, in percent.
    pub length: f64,
    pub chosen: bool,
}

/// The bars of `estimate`, on a scale that fits `all` the estimates of the page.
pub(super) fn ladder(estimate: &Estimate, all: &[&Estimate]) -> Vec<Rung> {
    let longest = all
        .iter()
        .flat_map(|estimate| estimate.models.values())
        .map(|model| model.redundancy.0)
        .fold(1e-9, f64::max);
    let mut rungs = Vec::new();
    for (&kind, model) in &estimate.models {
        let [low, high] = model.interval;
        rungs.push(Rung {
            name: kind.name(),
            figures: format!("{:.3} ({low:.3} to {high:.3})", model.redundancy),
            length: (100.0 * model.redundancy.0 / longest).max(0.0).round(),
            chosen: kind == estimate.model,
        });
    }
    rungs
}
