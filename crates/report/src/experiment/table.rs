//! An experiment's results as text and as CSV.

use itertools::Itertools;
use mirate_analysis::Error;
use mirate_experiment::{Config, Ordinate, Repeated, Results, Row};

use super::rows::{Height, rows_of_panel};
use crate::tables::{as_text, csv};

const CSV_HEADING: [&str; 16] = [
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
];

/// The results as aligned columns.
pub fn results_text(results: &Results) -> String {
    let widths = results.rows.iter().map(|row| row.series.chars().count());
    let width = widths.max().unwrap_or(0);
    let heading = format!(
        "{:width$} {:16} {:>5} {:>4} {:>7} {:>6}",
        "series", "model", "n", "K", "bits", "sd"
    );
    let mut lines = vec![heading];
    lines.extend(results.rows.iter().map(|row| text_line(row, width)));
    lines.push(format!("Data: {}.", results.data));
    lines.join("\n")
}

/// A line for each point of each panel, then one for each result that no panel shows.
pub(super) fn results_csv(config: &Config, results: &Results) -> Result<Vec<u8>, Error> {
    let mut records = Vec::new();
    for ((index, panel), letter) in config.panels.iter().enumerate().zip(('a'..='z').cycle()) {
        for row in rows_of_panel(results, index) {
            records.push(csv_record(letter.into(), panel.y, row, results));
        }
    }
    for row in results.rows.iter().filter(|row| row.panels.is_empty()) {
        records.push(csv_record(String::new(), Ordinate::Total, row, results));
    }
    csv(&CSV_HEADING, records)
}

fn text_line(row: &Row, series_width: usize) -> String {
    let Repeated { bits, deviation } = row.total;
    let mut line = format!(
        "{:series_width$} {:16} {:5} {:4} {bits:7.3} {deviation:6.3}  ",
        row.series,
        row.job.model(),
        row.size(),
        row.job.components()
    );
    if row.job.prewhiten > 0 {
        line += &format!("prewhiten={} ", row.job.prewhiten);
    }
    line += &settings(row);
    line.trim_end().to_owned()
}

fn csv_record(panel: String, ordinate: Ordinate, row: &Row, results: &Results) -> Vec<String> {
    let height = Height::of(row, ordinate, results);
    let job = &row.job;
    vec![
        panel,
        as_text(&row.series),
        row.size().to_string(),
        job.components().to_string(),
        format!("{:.6}", height.bits),
        format!("{:.6}", height.standard_deviation),
        format!("{ordinate:?}").to_lowercase(),
        as_text(&row.sweep),
        job.model().into(),
        job.shape.to_string(),
        job.prewhiten.to_string(),
        job.train.to_string(),
        job.test.to_string(),
        row.repeats.to_string(),
        (row.multiply_adds as usize).to_string(),
        settings(row),
    ]
}

fn settings(row: &Row) -> String {
    let settings = row.job.settings().into_iter();
    settings
        .map(|(key, value)| format!("{key}={value}"))
        .join(" ")
}
