//! One image as levels, whole or as a band of its rows.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::{Extent, MISSING, Plane, Seed};

use super::placing::Placer;
use super::survey::{Decoded, Record};
use crate::sample::count_levels;
use crate::split::Thumbnail;
use crate::{DataError, ImageId, LevelCount, Levels, Placement, Region};

/// An image of a collection.
#[derive(Clone, Debug)]
pub struct Image {
    /// Where it came from.
    pub id: ImageId,
    /// Its place among all the images that were read.
    pub number: usize,
    /// The number of the group that the user has put it in.
    pub label: Option<usize>,
    /// A hash of its stored values.
    pub fingerprint: u64,
    /// Its levels and their cells, as models see them.
    pub plane: Plane,
    /// What its levels stand for.
    pub table: Arc<Levels>,
    /// Whether that table is its own, and not the collection's.
    pub has_own_table: bool,
    /// How the cells came about.
    pub placement: Placement,
    /// The pixels of the whole image, not counting missing ones.
    pub pixels: u64,
    /// The pixels that were dropped all round, as not part of the scene.
    pub border: usize,
    /// Present if the plane has only some of the image's rows.
    pub band: Option<Arc<Band>>,
    /// Present if the image is to be searched for links.
    pub(crate) thumbnail: Option<Arc<Thumbnail>>,
}

/// The rows that stand for an image of a collection that is too large to hold.
#[derive(Debug)]
pub struct Band {
    /// The row of the whole image at which the plane starts.
    pub top: usize,
    /// The plane's first rows, which are only there as neighbours.
    pub context_rows: usize,
    /// The rows of the whole image.
    pub whole_height: usize,
    /// The levels of the whole image's pixels that are complete within `extent`.
    pub(crate) whole_counts: Box<[LevelCount]>,
    pub(crate) extent: Extent,
}

impl Image {
    pub(super) fn new(
        number: usize,
        record: &Record,
        decoded: Decoded,
        placer: &Placer,
        seed: Seed,
    ) -> Result<Self, DataError> {
        let Decoded { stored, histogram } = decoded;
        let shared = &placer.collection.shared;
        let own_table = shared.own_table(&histogram).map(Arc::new);
        let placement = Placement::unplaced();
        let has_own_table = own_table.is_some();
        let table = own_table.unwrap_or_else(|| shared.clone());
        let levels = table.levels_of(stored, &histogram);
        let pixels = levels.iter().filter(|&&level| level != MISSING).count();
        let plane = Plane {
            width: record.width,
            has_holes: pixels < levels.len(),
            levels: Arc::new(levels),
            cells: placement.table_cells.clone(),
            dither: seed.child("dither").index(number as u64),
        };
        let mut image = Self {
            placement,
            id: record.id.clone(),
            number,
            label: None,
            fingerprint: record.fingerprint,
            plane,
            table,
            has_own_table,
            pixels: pixels as u64,
            border: record.border,
            band: None,
            thumbnail: None,
        };
        placer.place(&mut image)?;
        Ok(image)
    }

    /// The rows of the plane that may be targets.
    pub fn target_rows(&self) -> Range<usize> {
        self.band.as_ref().map_or(0, |band| band.context_rows)..self.plane.height()
    }

    /// The row of the whole image at which the plane starts.
    pub fn top(&self) -> usize {
        self.band.as_ref().map_or(0, |band| band.top)
    }

    /// The rows of the whole image.
    pub fn whole_height(&self) -> usize {
        self.band
            .as_ref()
            .map_or(self.plane.height(), |band| band.whole_height)
    }

    /// The logarithm of the width of a level's cell.
    pub fn log_width(&self, level: u16) -> f64 {
        f64::from(self.plane.cells[usize::from(level)].width()).ln()
    }

    /// Drops all but `rows`, and the rows above them within `extent`.
    pub(super) fn cut_to_band(&mut self, rows: Range<usize>, extent: Extent) {
        let whole_height = self.plane.height();
        if rows.len() == whole_height {
            return;
        }
        let whole = Region::whole(0, self);
        let top = rows.start.saturating_sub(extent.up);
        self.band = Some(Arc::new(Band {
            top,
            context_rows: rows.start - top,
            whole_height,
            whole_counts: count_levels(&self.plane, &whole, extent),
            extent,
        }));
        let width = self.plane.width;
        self.plane.levels = Arc::new(self.plane.levels[top * width..rows.end * width].to_vec());
    }
}
