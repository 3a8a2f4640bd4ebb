//! An image as the signs of its means over a coarse grid.

use std::ops::Range;

use mirate_formats::{StoredImage, Values};
use mirate_numerics::vectorized;

use super::signs::{LAG, SIDE, Signs};

/// Bins along each side.
const BINS: usize = SIDE + LAG;

/// The signs of the means over a grid of bins.
#[derive(Clone, Debug)]
pub(crate) struct Thumbnail(pub(super) Signs);

/// For each column, the sum of its values in some rows, and their number.
struct ColumnSums {
    sums: Vec<f64>,
    counts: Vec<f64>,
}

impl Thumbnail {
    /// The thumbnail of an image whose values lie around `typical`.
    pub fn of(stored: &StoredImage, typical: f64) -> Self {
        let row_bins = bins(stored.height);
        let column_bins = bins(stored.width);
        let mut means = Vec::with_capacity(BINS * BINS);
        for rows in &row_bins {
            let columns = vectorized!(_simd => ColumnSums::new(stored, rows.clone(), typical));
            means.extend(column_bins.iter().map(|bin| columns.mean(bin)));
        }
        // Single precision drops the rounding errors, which flat parts of all images would share.
        let unit = means
            .iter()
            .fold(f64::MIN_POSITIVE, |largest, mean| mean.abs().max(largest));
        let means: Vec<f32> = means.iter().map(|mean| (mean / unit) as f32).collect();
        let at = |row: usize, column: usize| means[row * column_bins.len() + column];
        let step = |row, column| at(row, column) - at(row, column + LAG);
        Self(Signs::new(
            row_bins.len().saturating_sub(LAG),
            column_bins.len().saturating_sub(LAG),
            |row, column| step(row, column) - step(row + LAG, column),
        ))
    }
}

impl ColumnSums {
    /// Sums the values less `typical`, so that a large offset costs no precision.
    #[inline(always)]
    fn new(stored: &StoredImage, rows: Range<usize>, typical: f64) -> Self {
        let mut sums = vec![0.0; stored.width];
        let mut counts = vec![rows.len() as f64; stored.width];
        for start in rows.map(|row| row * stored.width) {
            match &stored.values {
                Values::Whole { codes, offset } => {
                    let origin = typical - offset;
                    for (sum, &code) in sums.iter_mut().zip(&codes[start..]) {
                        *sum += f64::from(code) - origin;
                    }
                }
                Values::Real(values) => {
                    for ((sum, count), value) in
                        sums.iter_mut().zip(&mut counts).zip(&values[start..])
                    {
                        *sum += if value.is_nan() { 0.0 } else { value - typical };
                        *count -= f64::from(value.is_nan());
                    }
                }
            }
        }
        Self { sums, counts }
    }

    fn mean(&self, columns: &Range<usize>) -> f64 {
        let total = |terms: &[f64]| terms[columns.clone()].iter().sum::<f64>();
        total(&self.sums) / total(&self.counts)
    }
}

/// The bins along a side. They lie alike from both ends, so that a mirror image has the same means.
/// Their lengths are even, so that a colour mosaic averages out, or else they are the central pixels.
fn bins(length: usize) -> Vec<Range<usize>> {
    if length <= BINS {
        return (0..length).map(|pixel| pixel..pixel + 1).collect();
    }
    let edge = |number: usize| match length >= 2 * BINS {
        true => number * (length / 2) / BINS * 2,
        false => (length - BINS) / 2 + number,
    };
    let first_half = (0..BINS / 2).map(|number| edge(number)..edge(number + 1));
    let second_half = first_half
        .clone()
        .rev()
        .map(|bin| length - bin.end..length - bin.start);
    first_half.chain(second_half).collect()
}
