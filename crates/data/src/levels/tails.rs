//! Narrower bins in the tails of a histogram.
//!
//! Bins of equal count are very wide where values are rare. Those few pixels would carry nearly all
//! the error of quantising, and spoil every linear prediction of smooth data.

use std::ops::Range;

use super::Histogram;

/// Each tail is one part in this many of the pixels.
const TAIL_PARTS: u64 = 64;

/// No bin is cut into pieces of fewer pixels.
const MIN_COUNT: u64 = 4;

/// Cuts the outer bins, so that their counts fall in proportion to the pixels beyond them.
pub(super) fn with_finer_tails(
    histogram: &Histogram,
    bins: Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    let pixels = histogram.pixels();
    let growth = (TAIL_PARTS as f64 / bins.len() as f64).max(1.0 / TAIL_PARTS as f64);
    let mut pieces = Vec::new();
    let mut below = 0;
    for bin in bins {
        let end_count = below + histogram.merged(bin.clone()).count;
        let mut start = bin.start;
        let mut start_count = below;
        for entry in bin.clone() {
            below += histogram.entries[entry].count;
            let beyond = below.min(pixels - below);
            let wanted = MIN_COUNT.max((growth * beyond as f64) as u64);
            let leaves_enough = (below - start_count).min(end_count - below) >= wanted;
            if beyond < pixels / TAIL_PARTS && leaves_enough {
                pieces.push(start..entry + 1);
                start = entry + 1;
                start_count = below;
            }
        }
        pieces.push(start..bin.end);
    }
    pieces
}

/// The number of whole bins below each edge, for levels that have the given counts.
pub(super) fn whole_bins_below(counts: &[u64]) -> Vec<f64> {
    let mut sorted = counts.to_vec();
    let (_, &mut typical, _) = sorted.select_nth_unstable(counts.len() / 2);
    let mut below = vec![0.0];
    for (level, &count) in counts.iter().enumerate() {
        below.push(below[level] + (count as f64 / typical as f64).min(1.0));
    }
    below
}
