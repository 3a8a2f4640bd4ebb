//! Drawing in far outliers, such as hot pixels, so that they cannot ruin a fit.

use super::Histogram;

/// Each tail has one pixel in this many.
const TAIL_PARTS: u64 = 1000;

/// The span of the bulk counts as at least this many steps between values.
const MIN_SPAN_STEPS: f64 = 16.0;

/// A position for each value. Those more than a span beyond the central 99.8% of the pixels are
/// spread evenly over one more span, and the others stay where they are.
pub(super) fn tamed_positions(histogram: &Histogram) -> Vec<f64> {
    let mut positions: Vec<f64> = histogram.values().collect();
    let (low, high) = bulk(histogram);
    let span = (high - low).max(MIN_SPAN_STEPS * histogram.median_step().unwrap_or(0.0));

    let far_below = positions.partition_point(|&value| value < low - span);
    for (rank, position) in (1..).zip(positions[..far_below].iter_mut().rev()) {
        let spans_away = 1.0 + f64::from(rank) / far_below as f64;
        *position = position.max(low - span * spans_away);
    }
    let first_far_above = positions.partition_point(|&value| value <= high + span);
    let far_above = positions.len() - first_far_above;
    for (rank, position) in (1..).zip(&mut positions[first_far_above..]) {
        let spans_away = 1.0 + f64::from(rank) / far_above as f64;
        *position = position.min(high + span * spans_away);
    }
    positions
}

/// The least and greatest value of the central 99.8% of the pixels.
pub(crate) fn bulk(histogram: &Histogram) -> (f64, f64) {
    let entries = &histogram.entries;
    let tail = histogram.pixels() / TAIL_PARTS;
    let below = entries_within(histogram.counts(), tail);
    let above = entries_within(histogram.counts().rev(), tail);
    (
        entries[below].value,
        entries[entries.len() - 1 - above].value,
    )
}

/// How many of the first counts sum to at most `pixels`.
fn entries_within(counts: impl Iterator<Item = u64>, pixels: u64) -> usize {
    let mut seen = 0;
    let within = counts.take_while(|count| {
        seen += count;
        seen <= pixels
    });
    within.count()
}
