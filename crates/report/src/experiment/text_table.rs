//! An experiment's results as text.

use itertools::Itertools;
use mirate_analysis::Bits;
use mirate_experiment::{Results, Row};

/// A heading, and what each row has under it.
struct Column {
    heading: &'static str,
    /// A row that has no such value has an empty one.
    values: Vec<String>,
    is_numeric: bool,
}

/// The results as aligned columns, with one for every setting in which rows differ.
pub fn results_text(results: &Results) -> String {
    let rows = &results.rows;
    let mut columns = vec![
        Column::of_text("series", rows, |row| row.series.clone()),
        Column::of_text("model", rows, |row| row.job.model().into()),
        Column::of_counts("n", rows, Row::size),
        Column::of_counts("K", rows, |row| row.job.components()),
        Column::of_bits("bits", rows, |row| Some(row.total.bits)),
        Column::of_bits("sd", rows, |row| row.total.deviation),
        Column::of_bits("se", rows, |row| row.total.error),
        Column::of_bits("difference", rows, |row| Some(row.difference?.bits)),
        Column::of_bits("difference_se", rows, |row| row.difference?.error),
        Column::of_bits("information", rows, |row| Some(row.information?.bits)),
        Column::of_bits("ceiling", rows, |row| Some(row.ceiling?.bits)),
    ];
    columns.retain(|column| column.values.iter().any(|value| !value.is_empty()));
    columns.extend(settings(rows).into_iter().filter(Column::varies));

    let mut lines = vec![String::new(); 1 + rows.len()];
    for column in &columns {
        column.append_to(&mut lines);
    }
    let table = lines.iter().map(|line| line.trim_end());
    let caption = results.caption.iter().map(String::as_str);
    table.chain(caption).join("\n")
}

fn settings(rows: &[Row]) -> Vec<Column> {
    let effort = |row: &Row| row.effort.map_or("", |effort| effort.name()).into();
    let mut columns = vec![
        Column::of_text("sweep", rows, |row| row.sweep.clone()),
        Column::of_text("data", rows, |row| row.job.subject.data.clone()),
        Column::of_counts("downsample", rows, |row| row.job.subject.downsample),
        Column::of_text("stencil", rows, |row| row.job.shape.to_string()),
        Column::of_counts("prewhiten", rows, |row| row.job.prewhiten),
        Column::of_counts("train", rows, |row| row.job.train),
        Column::of_counts("test", rows, |row| row.job.test),
        Column::of_text("effort", rows, effort),
    ];
    let of_models = rows.iter().flat_map(|row| row.job.settings());
    for key in of_models.map(|(key, _)| key).unique() {
        columns.push(Column::of_text(key, rows, |row| model_setting(row, key)));
    }
    columns
}

fn model_setting(row: &Row, wanted: &str) -> String {
    let mut settings = row.job.settings().into_iter();
    let value = settings.find_map(|(key, value)| (key == wanted).then_some(value));
    value.unwrap_or_default()
}

impl Column {
    fn of_text(heading: &'static str, rows: &[Row], value: impl Fn(&Row) -> String) -> Self {
        let on_one_line = |row| value(row).replace(char::is_control, " ");
        Self {
            heading,
            values: rows.iter().map(on_one_line).collect(),
            is_numeric: false,
        }
    }

    fn of_counts(heading: &'static str, rows: &[Row], count: impl Fn(&Row) -> usize) -> Self {
        Self {
            is_numeric: true,
            ..Self::of_text(heading, rows, |row| count(row).to_string())
        }
    }

    fn of_bits(heading: &'static str, rows: &[Row], bits: impl Fn(&Row) -> Option<Bits>) -> Self {
        let value = |row: &Row| bits(row).map_or(String::new(), |bits| format!("{bits:.3}"));
        Self {
            is_numeric: true,
            ..Self::of_text(heading, rows, value)
        }
    }

    fn varies(&self) -> bool {
        !self.values.iter().all_equal()
    }

    /// Adds the heading to the first line, and a value to each of the others.
    fn append_to(&self, lines: &mut [String]) {
        let mut entries = vec![self.heading];
        for value in &self.values {
            entries.push(if value.is_empty() { "-" } else { value });
        }
        let lengths = entries.iter().map(|entry| entry.chars().count());
        let width = lengths.max().unwrap_or(0);
        for (line, entry) in lines.iter_mut().zip(entries) {
            *line += &match self.is_numeric {
                true => format!("{entry:>width$}  "),
                false => format!("{entry:width$}  "),
            };
        }
    }
}
