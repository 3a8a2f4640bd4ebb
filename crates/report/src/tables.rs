//! Tables for spreadsheets and terminals.

use mirate_analysis::{Error, Inspection};

use crate::encoding_failed;

/// The heading and width of each column of `inspect`, but for the last, which is the image's name.
const INSPECTION_COLUMNS: [(&str, usize); 9] = [
    ("size", 11),
    ("type", 13),
    ("min", 10),
    ("max", 10),
    ("mean", 10),
    ("levels", 7),
    ("grid", 10),
    ("missing", 7),
    ("saturated", 9),
];

/// What was read from each image, as aligned columns.
pub fn inspection_text(images: &[Inspection]) -> String {
    let headings = INSPECTION_COLUMNS.map(|(heading, _)| heading.to_owned());
    let mut lines = vec![inspection_line(headings, "image")];
    for image in images {
        lines.push(inspection_line(inspection_fields(image), &image.name));
    }
    lines.join("\n")
}

pub(crate) fn csv(
    heading: &[&str],
    records: impl IntoIterator<Item = Vec<String>>,
) -> Result<Vec<u8>, Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(heading).map_err(encoding_failed)?;
    for record in records {
        writer.write_record(record).map_err(encoding_failed)?;
    }
    writer.into_inner().map_err(encoding_failed)
}

/// A user's text, with an apostrophe in front if a spreadsheet would take it for a formula.
pub(crate) fn as_text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

fn inspection_fields(image: &Inspection) -> [String; 9] {
    let luma = if image.luma { " luma" } else { "" };
    [
        format!("{}×{}", image.width, image.height),
        format!("{}{luma}", image.depth),
        short_number(image.min),
        short_number(image.max),
        short_number(image.mean),
        image.levels.to_string(),
        short_number(image.grid),
        format!("{:.1}%", 100.0 * image.missing),
        format!("{:.1}%", 100.0 * image.saturated),
    ]
}

fn inspection_line(fields: [String; 9], name: &str) -> String {
    let mut line = String::new();
    for (field, (_, width)) in fields.iter().zip(INSPECTION_COLUMNS) {
        line += &format!("{field:>width$} ");
    }
    format!("{line} {name}")
}

fn short_number(value: Option<f64>) -> String {
    match value {
        None => "-".into(),
        Some(value) if value.fract() == 0.0 && value.abs() < 1e10 => value.to_string(),
        Some(value) if (0.01..1e5).contains(&value.abs()) => format!("{value:.3}"),
        Some(value) => format!("{value:.3e}"),
    }
}
