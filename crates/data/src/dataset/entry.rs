//! One image as level indices, or a band of its rows.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::MISSING;

use crate::dataset::survey::Page;
use crate::levels::histogram::Histogram;
use crate::split::links::Thumbnail;
use crate::{Levels, StoredImage};

/// Rows kept above a band, as neighbours for its first rows.
const CONTEXT_ROWS: usize = 8;

/// One image of a collection.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The file, followed by the position in it for a stack.
    pub name: String,
    /// A hash of its values.
    pub fingerprint: u64,
    /// Its table of levels.
    pub table: Arc<Levels>,
    /// Whether that table is the image's own.
    pub has_own_table: bool,
    /// Pixels of the whole image, not counting missing ones.
    pub pixels: u64,
    /// Pixels that were dropped all round, as not part of the scene.
    pub border: usize,
    /// The rows in memory that may be targets. Any before them are context.
    pub rows: Range<usize>,
    /// If only a band is in memory, the pixels at each level in the whole image, away from its edges.
    pub whole_counts: Option<Vec<(u16, u32)>>,
    /// The first row of the whole image that is in memory.
    pub top: usize,
    pub(crate) width: usize,
    /// Of the whole image.
    pub(crate) height: usize,
    pub(crate) thumbnail: Thumbnail,
    pub(crate) levels: Arc<Vec<u16>>,
    pub(crate) has_holes: bool,
}

impl Entry {
    /// The nats a pixel that it takes to send the image's own table, if it has one.
    pub fn own_table_cost(&self) -> f64 {
        if self.has_own_table {
            self.table.table_nats / self.pixels as f64
        } else {
            0.0
        }
    }

    pub(crate) fn new(
        page: &Page,
        rows: &Range<usize>,
        picture: StoredImage,
        histogram: &Histogram,
        shared: &Arc<Levels>,
    ) -> Self {
        let own = shared.own_if_cheaper(histogram).map(Arc::new);
        let table = own.clone().unwrap_or_else(|| shared.clone());
        let (width, mut levels) = (page.width, table.index(picture, histogram));
        let pixels = levels.iter().filter(|&&level| level != MISSING).count();
        let (has_holes, first) = (
            pixels < levels.len(),
            rows.start.saturating_sub(CONTEXT_ROWS),
        );
        let whole_counts =
            (rows.len() < page.height).then(|| interior_counts(&levels, width, table.values.len()));
        if whole_counts.is_some() {
            levels = levels[first * width..rows.end * width].to_vec();
        }
        Self {
            name: page.name.clone(),
            fingerprint: page.fingerprint,
            table,
            has_own_table: own.is_some(),
            pixels: pixels as u64,
            border: page.border,
            rows: rows.start - first..rows.end - first,
            whole_counts,
            width,
            height: page.height,
            top: first,
            thumbnail: page.thumbnail.clone(),
            levels: Arc::new(levels),
            has_holes,
        }
    }
}

/// The occupied levels and their counts, without the frame that no model scores.
fn interior_counts(levels: &[u16], width: usize, table_length: usize) -> Vec<(u16, u32)> {
    let (mut counts, margin) = (vec![0; table_length], 4.min((width - 1) / 2));
    for row in levels.chunks(width).skip(margin) {
        for &level in row[margin..width - margin]
            .iter()
            .filter(|&&level| level != MISSING)
        {
            counts[usize::from(level)] += 1;
        }
    }
    (0..=u16::MAX)
        .zip(counts)
        .filter(|&(_, count)| count > 0)
        .collect()
}
