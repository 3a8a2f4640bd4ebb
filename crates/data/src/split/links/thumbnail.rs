//! Near-copies, and successive frames or slices, found by their thumbnails.

use mirate_numerics::vectorized;
use rayon::prelude::*;

use super::signs::{LAG, SIDE, Signs};
use mirate_formats::StoredImage;
use mirate_formats::Values;

/// Cells along each side.
const CELLS: usize = SIDE + LAG;
/// Pictures that only share a layout, such as a round field of view, stay under this correlation.
const NEAR_COPY: f32 = 0.6;
/// A picture continues a series if it is more like the one before it than one this far back.
const FAR: usize = 8;
/// Each picture is held against as many earlier ones as this number of pairs allows.
const MAX_PAIRS: usize = 2_000_000;

/// The signs of the means over a grid of cells.
#[derive(Clone, Debug)]
pub(crate) struct Thumbnail(Signs);

/// The pairs of pictures that show the same thing.
pub(super) fn lookalikes(thumbnails: &[&Thumbnail]) -> Vec<[usize; 2]> {
    let count = thumbnails.len();
    let links_of = |index: usize| {
        let (own, signs) = (&thumbnails[index].0, |other: usize| &thumbnails[other].0);
        let mut links = Vec::new();
        vectorized!(_simd => for other in index.saturating_sub((MAX_PAIRS / count).max(FAR))..index {
            let correlation = own.correlation(signs(other));
            if correlation > NEAR_COPY && correlation > own.beyond_chance(signs(other)) {
                links.push([other, index]);
            }
        });
        let (before, far) = (
            signs(index - 1),
            signs((index + count - FAR.min(count / 2)) % count),
        );
        if own.correlation(before) - own.correlation(far).max(0.0) > own.beyond_chance(before) {
            links.push([index - 1, index]);
        }
        links
    };
    (1..count).into_par_iter().flat_map_iter(links_of).collect()
}

impl Thumbnail {
    /// The thumbnail of a picture whose values lie around `typical`.
    pub fn of(picture: &StoredImage, typical: f64) -> Self {
        let (rows, columns) = (edges(picture.height), edges(picture.width));
        let (first, span) = (columns[0], columns[columns.len() - 1] - columns[0]);
        let mut means = Vec::with_capacity(CELLS * CELLS);
        for band in rows.windows(2) {
            let starts = (band[0]..band[1]).map(|row| row * picture.width + first);
            let (sums, counts) = column_sums(&picture.values, starts, span, typical);
            let total = |terms: &[f64], cell: &[usize]| {
                terms[cell[0] - first..cell[1] - first].iter().sum::<f64>()
            };
            means.extend(
                columns
                    .windows(2)
                    .map(|cell| total(&sums, cell) / total(&counts, cell)),
            );
        }
        // Single precision drops the rounding errors, which flat parts of all pictures would share.
        let unit = means
            .iter()
            .fold(f64::MIN_POSITIVE, |largest, mean| mean.abs().max(largest));
        let means: Vec<f32> = means.iter().map(|mean| (mean / unit) as f32).collect();
        let lines = means.chunks(columns.len() - 1);
        Self(Signs::new(lines.clone().zip(lines.skip(LAG)).map(
            |(above, below)| {
                (LAG..above.len())
                    .map(|x| (above[x - LAG] - above[x]) - (below[x - LAG] - below[x]))
            },
        )))
    }
}

/// For each of `span` columns, the sum of its values less `typical`, and their number.
fn column_sums(
    values: &Values,
    starts: impl ExactSizeIterator<Item = usize>,
    span: usize,
    typical: f64,
) -> (Vec<f64>, Vec<f64>) {
    let height = starts.len() as f64;
    let (mut sums, mut counts) = (vec![0.0; span], vec![height; span]);
    vectorized!(_simd => for start in starts {
        match values {
            Values::Whole { codes, offset } => {
                let origin = typical - offset;
                for (sum, &code) in sums.iter_mut().zip(&codes[start..]) {
                    *sum += f64::from(code) - origin;
                }
            }
            Values::Real(values) => {
                for ((sum, count), value) in sums.iter_mut().zip(&mut counts).zip(&values[start..]) {
                    *sum += if value.is_nan() { 0.0 } else { value - typical };
                    *count -= f64::from(value.is_nan());
                }
            }
        }
    });
    (sums, counts)
}

/// Where the cells start and end. Their sides are even, so that a colour mosaic averages out, or
/// else they are the central pixels.
fn edges(length: usize) -> Vec<usize> {
    if length >= 2 * CELLS {
        return (0..=CELLS)
            .map(|cell| cell * (length / 2) / CELLS * 2)
            .collect();
    }
    let spare = length.saturating_sub(CELLS) / 2;
    (spare..=spare + length.min(CELLS)).collect()
}
