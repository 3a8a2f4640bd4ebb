//! What turns log scores into code lengths, in sum and as a map.

use mirate_core::{Bits, Extent, Interrupted, Plane, Progress};
use mirate_data::{Collection, Entry, Levels, Region};
use mirate_estimators::Total;

use crate::evaluate::scan::Strip;
use crate::evaluate::tally::Tally;
use crate::train::fitter::PixelModel;

/// A pixel's code length is its level's overhead less its log score.
///
/// The overhead is −ln of the cell's width, which turns a density into a probability, plus what
/// tells merged values apart, plus the pixel's share of the tables of levels.
#[derive(Debug)]
pub(crate) struct Overhead<'a> {
    image: &'a Plane,
    table: &'a Levels,
    tables: f64,
}

impl<'a> Overhead<'a> {
    pub fn new(collection: &Collection, entry: &'a Entry, image: &'a Plane) -> Self {
        let shared = &collection.shared;
        // An own table is sent as a part of the shared one, if that lists every value.
        let needs_shared =
            shared.merged_nats.is_some() && (shared.is_exact || !entry.has_own_table);
        let shared = if needs_shared {
            shared.table_nats / collection.pixels as f64
        } else {
            0.0
        };
        Self {
            image,
            table: &entry.table,
            tables: entry.own_table_cost() + shared,
        }
    }

    /// The overhead of one pixel, in nats.
    pub fn of_level(&self, level: u16) -> f64 {
        let merged = self
            .table
            .merged_nats
            .as_ref()
            .map_or(0.0, |nats| nats[usize::from(level)]);
        self.tables + merged - f64::from(self.image.cells[usize::from(level)].width()).ln()
    }

    /// Whether the image has a lossless code. Continuous data have none.
    pub fn has_code(&self) -> bool {
        self.table.merged_nats.is_some()
    }

    /// The overhead of a strip, given as its level counts.
    pub fn of_counts(&self, counts: &[[u32; 2]]) -> f64 {
        let counts = counts.iter().map(|[complete, other]| complete + other);
        let occupied = (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0);
        occupied
            .map(|(level, count)| f64::from(count) * self.of_level(level))
            .sum()
    }
}

/// Writes each pixel's code length in bits to a canvas of the given width, whose first value is
/// the strip's top-left pixel. Returns the summed log score.
pub(crate) fn paint(
    strip: &Strip,
    image: &Plane,
    predictor: &PixelModel,
    reach: Extent,
    overhead: &Overhead,
    (canvas, width): (&mut [f32], usize),
    progress: &dyn Progress,
) -> Result<Total, Interrupted> {
    let (mut tally, Region { rows, columns, .. }) = (Tally::default(), &strip.region);
    strip.scan(image, predictor, reach, progress, |pixels, scores| {
        for (pixel, &score) in pixels.iter().zip(scores) {
            let bits = Bits::from_nats(overhead.of_level(pixel.level) - f64::from(score));
            canvas[(pixel.row as usize - rows.start) * width + pixel.column as usize
                - columns.start] = bits.0 as f32;
        }
        tally.add(pixels, scores);
    })?;
    Ok(tally.all)
}
