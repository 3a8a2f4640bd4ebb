//! The check against number types whose values lie on different scales.
//!
//! Pooled, the type of a file would count as redundancy. No rescaling is safe, as a 16-bit file
//! may hold 12-bit values.

use std::collections::BTreeMap;

use super::record::Record;
use crate::{DataError, DepthRange};

/// Two types are on one scale if this share of the span of their values is common to both.
const MIN_OVERLAP: f64 = 0.6;

pub(super) fn check_one_scale(records: &[Record]) -> Result<(), DataError> {
    let mut by_depth = BTreeMap::new();
    for record in records {
        let (low, high) = record.range;
        let range = by_depth.entry(record.depth).or_insert_with(|| DepthRange {
            example: record.id.clone(),
            depth: record.depth,
            low,
            high,
        });
        range.low = range.low.min(low);
        range.high = range.high.max(high);
    }
    let ranges: Vec<DepthRange> = by_depth.into_values().collect();
    for pair @ [a, b] in ranges.array_windows() {
        let common = a.high.min(b.high) - a.low.max(b.low);
        let span = a.high.max(b.high) - a.low.min(b.low);
        if common < MIN_OVERLAP * span {
            return Err(DataError::MixedDepths(Box::new(pair.clone())));
        }
    }
    Ok(())
}
