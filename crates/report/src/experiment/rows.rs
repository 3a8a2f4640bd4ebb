//! What the figure and the table both take from the rows of results.

use mirate_experiment::{Ordinate, Repeated, Results, Row};

/// A row's value on a vertical axis.
pub(super) fn height(row: &Row, ordinate: Ordinate) -> Repeated {
    match ordinate {
        Ordinate::Total => row.total,
        Ordinate::Residual => row.residual,
        Ordinate::Margin => row.margin.expect("the config was checked for a baseline"),
        Ordinate::Information => row.information.expect("the config was checked for a noise"),
    }
}

pub(super) fn rows_of_panel(results: &Results, panel: usize) -> Vec<&Row> {
    let rows = results.rows.iter();
    rows.filter(|row| row.panels.contains(&panel)).collect()
}
