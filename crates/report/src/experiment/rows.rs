//! What the figure and the table both take from the rows of results.

use mirate_experiment::{Ordinate, Repeated, Results, Row};

/// A row's value on a vertical axis.
pub(super) struct Height {
    pub bits: f64,
    pub standard_deviation: f64,
}

impl Height {
    pub fn of(row: &Row, ordinate: Ordinate, results: &Results) -> Self {
        let Repeated { bits, deviation } = match ordinate {
            Ordinate::Total | Ordinate::Margin => row.total,
            Ordinate::Residual => row.residual,
        };
        let baseline = match ordinate {
            Ordinate::Total | Ordinate::Residual => 0.0,
            Ordinate::Margin => best_conditional_gsm(results).unwrap_or(0.0),
        };
        Self {
            bits: bits.0 - baseline,
            standard_deviation: deviation.0,
        }
    }
}

pub(super) fn rows_of_panel(results: &Results, panel: usize) -> Vec<&Row> {
    let rows = results.rows.iter();
    rows.filter(|row| row.panels.contains(&panel)).collect()
}

fn best_conditional_gsm(results: &Results) -> Option<f64> {
    results
        .rows
        .iter()
        .filter(|row| row.job.model() == "conditional-gsm")
        .map(|row| row.total.bits.0)
        .reduce(f64::max)
}
