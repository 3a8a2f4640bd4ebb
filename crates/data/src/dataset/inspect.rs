//! What the readers see in each image.

use rayon::prelude::*;
use serde::Serialize;

use crate::dataset::survey::page_name;
use crate::levels::histogram::Histogram;
use crate::{DataError, StoredImage};
use mirate_formats::{ReadOptions, Source};

/// One image in grey, before any border is dropped. The statistics skip missing pixels.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The file.
    pub path: String,
    /// The file, followed by the position in it for a stack.
    pub name: String,
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// The type of the stored values, such as `8-bit` or `float`.
    pub depth: String,
    /// Whether colour was converted to luma.
    pub luma: bool,
    /// The least value, unless all are missing.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
    /// The mean value.
    pub mean: Option<f64>,
    /// The number of different values.
    pub levels: usize,
    /// The share of pixels that are missing.
    pub missing: f64,
    /// The share of pixels that have the greatest value.
    pub saturated: f64,
    /// The median step between neighbouring values, or `None` if they are continuous.
    pub grid: Option<f64>,
}

/// Describes every image, and lists the sources that could not be read if those are to be skipped.
pub fn inspect(
    sources: &[Source],
    options: &ReadOptions,
) -> Result<(Vec<Inspection>, Vec<DataError>), DataError> {
    let of_source = |source: &Source| {
        let mut found = Vec::new();
        source.map(
            options,
            |_, picture| Inspection::new(source.name(), &picture),
            |image| found.push(image),
        )?;
        let count = found.len();
        found
            .iter_mut()
            .enumerate()
            .for_each(|(index, image)| image.name = page_name(source, index, count));
        Ok(found)
    };
    let (mut images, mut skipped) = (Vec::new(), Vec::new());
    for outcome in sources.par_iter().map(of_source).collect::<Vec<_>>() {
        match outcome {
            Ok(found) => images.extend(found),
            Err(error) if options.skip_unreadable => skipped.push(error),
            Err(error) => return Err(error),
        }
    }
    Ok((images, skipped))
}

impl Inspection {
    fn new(path: String, picture: &StoredImage) -> Self {
        let histogram = Histogram::exact(picture);
        let (entries, range) = (&histogram.entries, histogram.range());
        let (present, all) = (
            histogram.pixels() as f64,
            (picture.width * picture.height) as f64,
        );
        let discrete = if histogram.is_discrete() {
            &entries[..]
        } else {
            &[]
        };
        let mut steps: Vec<f64> = discrete
            .windows(2)
            .map(|pair| pair[1].0 - pair[0].0)
            .collect();
        let middle = steps.len() / 2;
        Self {
            name: path.clone(),
            path,
            width: picture.width,
            height: picture.height,
            depth: picture.depth.to_string(),
            luma: picture.luma,
            min: range.map(|range| range.0),
            max: range.map(|range| range.1),
            mean: range.map(|(low, _)| {
                low + entries
                    .iter()
                    .map(|entry| (entry.0 - low) * entry.1 as f64)
                    .sum::<f64>()
                    / present
            }),
            levels: entries.len(),
            missing: 1.0 - present / all,
            saturated: entries.last().map_or(0.0, |entry| entry.1 as f64 / all),
            grid: (!steps.is_empty())
                .then(|| *steps.select_nth_unstable_by(middle, f64::total_cmp).1),
        }
    }
}
