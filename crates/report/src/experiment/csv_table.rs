//! An experiment's results as CSV.

use itertools::Itertools;
use mirate_analysis::{Bits, Effort, Error};
use mirate_experiment::{Config, Ordinate, Results, Row};

use super::rows::{height, rows_of_panel};
use crate::tables::{as_text, csv};

const HEADING: [&str; 25] = [
    "panel",
    "series",
    "n",
    "components",
    "bits",
    "sd",
    "quantity",
    "sweep",
    "model",
    "stencil",
    "prewhiten",
    "train",
    "test",
    "repeats",
    "multiply_adds",
    "settings",
    "effort",
    "data",
    "downsample",
    "se",
    "difference",
    "difference_se",
    "information",
    "information_se",
    "redundancy_ceiling",
];

/// A line for each point of each panel, then one for each result that no panel shows.
pub(super) fn results_csv(config: &Config, results: &Results) -> Result<Vec<u8>, Error> {
    let mut records = Vec::new();
    for ((index, panel), letter) in config.panels.iter().enumerate().zip(('a'..='z').cycle()) {
        for row in rows_of_panel(results, index) {
            records.push(record(letter.into(), panel.y, row));
        }
    }
    for row in results.rows.iter().filter(|row| row.panels.is_empty()) {
        records.push(record(String::new(), Ordinate::Total, row));
    }
    csv(&HEADING, records)
}

fn record(panel: String, ordinate: Ordinate, row: &Row) -> Vec<String> {
    let height = height(row, ordinate);
    let job = &row.job;
    let settings = job.settings().into_iter();
    let mut settings = settings.map(|(key, value)| format!("{key}={value}"));
    vec![
        panel,
        as_text(&row.series),
        row.size().to_string(),
        job.components().to_string(),
        number(Some(height.bits)),
        number(height.deviation),
        format!("{ordinate:?}").to_lowercase(),
        as_text(&row.sweep),
        job.model().into(),
        job.shape.to_string(),
        job.prewhiten.to_string(),
        job.train.to_string(),
        job.test.to_string(),
        row.repeats.to_string(),
        (row.multiply_adds as usize).to_string(),
        settings.join(" "),
        row.effort.map_or("", Effort::name).into(),
        as_text(&job.subject.data),
        job.subject.downsample.to_string(),
        number(height.error),
        number(row.difference.map(|difference| difference.bits)),
        number(row.difference.and_then(|difference| difference.error)),
        number(row.information.map(|information| information.bits)),
        number(row.information.and_then(|information| information.error)),
        number(row.ceiling.map(|ceiling| ceiling.bits)),
    ]
}

/// An absent number is NaN, which every reader of CSV takes for a number.
fn number(bits: Option<Bits>) -> String {
    format!("{:.6}", bits.map_or(f64::NAN, |bits| bits.0))
}
