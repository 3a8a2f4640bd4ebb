//! Tables for spreadsheets and terminals.

use itertools::Itertools;
use mirate_analysis::{Bits, Error, Estimate, Inspection};

use crate::encoding_failed;

/// The figures of each image. With two estimates, a first column says which set it is in.
pub fn images_csv(estimates: &[&Estimate]) -> Result<Vec<u8>, Error> {
    let heading = "set,name,pixels_scored,redundancy,within_image_redundancy,bits_per_pixel";
    let skipped = usize::from(estimates.len() == 1);
    let records = estimates.iter().zip('A'..).flat_map(|(estimate, set)| {
        estimate.per_image.iter().map(move |image| {
            let figures = [
                image.redundancy,
                image.within_image_redundancy,
                image.bits_per_pixel,
            ];
            let figures =
                figures.map(|bits| bits.map_or(String::new(), |bits: Bits| format!("{bits:.6}")));
            [
                set.to_string(),
                as_text(&image.name),
                image.pixels_scored.to_string(),
            ]
            .into_iter()
            .chain(figures)
            .skip(skipped)
            .collect()
        })
    });
    csv(&heading.split(',').skip(skipped).join(","), records)
}

/// What was read from each image, as aligned columns.
pub fn inspection_text(images: &[Inspection]) -> String {
    let number = |value: Option<f64>| match value {
        None => "-".into(),
        Some(value) if value.fract() == 0.0 && value.abs() < 1e10 => value.to_string(),
        Some(value) if (0.01..1e5).contains(&value.abs()) => format!("{value:.3}"),
        Some(value) => format!("{value:.3e}"),
    };
    let line = |fields: [String; 10]| {
        let [
            size,
            depth,
            min,
            max,
            mean,
            levels,
            grid,
            missing,
            saturated,
            name,
        ] = fields;
        format!(
            "{size:>11} {depth:>13} {min:>10} {max:>10} {mean:>10} {levels:>7} {grid:>10} {missing:>7} {saturated:>9}  {name}"
        )
    };
    let fields = |image: &Inspection| {
        [
            format!("{}×{}", image.width, image.height),
            format!("{}{}", image.depth, if image.luma { " luma" } else { "" }),
            number(image.min),
            number(image.max),
            number(image.mean),
            image.levels.to_string(),
            number(image.grid),
            format!("{:.1}%", 100.0 * image.missing),
            format!("{:.1}%", 100.0 * image.saturated),
            image.name.clone(),
        ]
    };
    let heading = [
        "size",
        "type",
        "min",
        "max",
        "mean",
        "levels",
        "grid",
        "missing",
        "saturated",
        "image",
    ]
    .map(String::from);
    [heading]
        .into_iter()
        .chain(images.iter().map(fields))
        .map(line)
        .join("\n")
}

pub(crate) fn csv(
    heading: &str,
    records: impl Iterator<Item = Vec<String>>,
) -> Result<Vec<u8>, Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(heading.split(','))
        .map_err(encoding_failed)?;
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
