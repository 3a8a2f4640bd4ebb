//! Results in a few plain lines, for terminals and notebooks.

mod comparison;
mod estimate;
mod scores;

use std::fmt::{self, Formatter};

use mirate_estimators::Interval;

use crate::{Bits, Warning};

fn range([low, high]: Interval) -> String {
    format!("{low:.3} to {high:.3}")
}

fn or_dash(figure: Option<Bits>) -> String {
    figure.map_or("-".into(), |bits| format!("{bits:.3}"))
}

fn notes(out: &mut Formatter, label: &str, warnings: &[Warning]) -> fmt::Result {
    warnings
        .iter()
        .try_for_each(|warning| write!(out, "\n{label}: {warning}"))
}
