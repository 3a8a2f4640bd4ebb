//! What the readers see in each image.

use std::sync::Arc;

use mirate_formats::{Position, ReadOptions, Source, StoredImage};
use rayon::prelude::*;
use serde::Serialize;

use crate::levels::Histogram;
use crate::{DataError, ImageId};

/// One image in grey, before any border is dropped. The statistics skip missing pixels.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The file.
    pub path: String,
    /// The file, followed by the position in it for a stack, and by the channel if there are several.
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
    let outcomes: Vec<_> = sources
        .par_iter()
        .map(|source| inspect_source(source, options))
        .collect();
    let mut images = Vec::new();
    let mut skipped = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(found) => images.extend(found),
            Err(error) if options.skip_unreadable => skipped.push(error),
            Err(error) => return Err(error),
        }
    }
    Ok((images, skipped))
}

fn inspect_source(source: &Source, options: &ReadOptions) -> Result<Vec<Inspection>, DataError> {
    let name: Arc<str> = source.name().into();
    let mut found = Vec::new();
    let describe = |stored: StoredImage| (stored.position, Inspection::new(&name, &stored));
    source.map(options, describe, |image| found.push(image))?;
    found.sort_by_key(|(position, _)| (position.page, position.channel.number));
    let pages = found.last().map_or(0, |(position, _)| position.page + 1);
    let named = |(position, mut image): (Position, Inspection)| {
        image.name = ImageId::new(&name, position.page, pages).to_string();
        if let Some(channel) = position
            .channel
            .number
            .filter(|_| position.channel.count > 1)
        {
            image.name += &format!(", channel {channel}");
        }
        image
    };
    Ok(found.into_iter().map(named).collect())
}

impl Inspection {
    fn new(path: &str, stored: &StoredImage) -> Self {
        let histogram = Histogram::exact(stored);
        let range = histogram.range();
        let area = (stored.width * stored.height) as f64;
        let at_greatest = histogram.entries.last().map_or(0, |entry| entry.count);
        Self {
            name: path.into(),
            path: path.into(),
            width: stored.width,
            height: stored.height,
            depth: stored.depth.to_string(),
            luma: stored.luma,
            min: range.map(|(low, _)| low),
            max: range.map(|(_, high)| high),
            mean: histogram.mean(),
            levels: histogram.entries.len(),
            missing: 1.0 - histogram.pixels() as f64 / area,
            saturated: at_greatest as f64 / area,
            grid: histogram
                .is_discrete()
                .then(|| histogram.median_step())
                .flatten(),
        }
    }
}
