//! One image as levels, whole or as a band of its rows.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::{Extent, MISSING, Plane, Seed};

use super::bands::KeptRows;
use super::placing::Placer;
use super::record::{Decoded, Record};
use crate::sample::count_levels;
use crate::split::Thumbnail;
use crate::{DataError, ImageId, LevelCount, Levels, Placement, Region};

/// A grey image of a collection, or one channel of one slice.
#[derive(Clone, Debug)]
pub struct Image {
    /// Where it came from.
    pub id: ImageId,
    /// Its place among all the planes of its channel that were read.
    pub number: usize,
    /// Its channel's place in the order in which they are modelled.
    pub channel: usize,
    /// Its place in its volume, or 0.
    pub slice: usize,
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
    /// The rows of the plane that may be targets. The others are only there as neighbours.
    pub target_rows: Range<usize>,
    /// The rows of the whole image.
    pub whole_height: usize,
    /// The levels of the whole image's pixels that are complete within `extent`.
    pub(crate) whole_counts: Box<[LevelCount]>,
    pub(crate) extent: Extent,
}

impl Image {
    pub(super) fn new(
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
        // The channels of a pixel must not share their dither, or one would give away the next.
        let dither =
            (0..record.channel).fold(seed.child("dither"), |seed, _| seed.child("channel"));
        let dither = dither.index(record.number as u64);
        let plane = Plane::new(record.width, levels, placement.table_cells.clone(), dither);
        let mut image = Self {
            placement,
            id: record.id.clone(),
            number: record.number,
            channel: record.channel,
            slice: record.slice,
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
        self.band
            .as_ref()
            .map_or(0..self.plane.height(), |band| band.target_rows.clone())
    }

    /// The number of the first slice of its volume, or its own.
    pub fn volume(&self) -> usize {
        self.number - self.slice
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

    /// Drops all other rows.
    pub(super) fn cut_to_band(&mut self, rows: &KeptRows, extent: Extent) {
        let whole_height = self.plane.height();
        if rows.targets.len() == whole_height {
            return;
        }
        let Range { start: top, end } = rows.all;
        self.band = Some(Arc::new(Band {
            target_rows: rows.targets.start - top..rows.targets.end - top,
            whole_height,
            whole_counts: count_levels(&self.plane, &Region::whole(0, self), extent),
            extent,
        }));
        let width = self.plane.width;
        self.plane.levels = Arc::new(self.plane.levels[top * width..end * width].to_vec());
        self.plane.top = top;
    }
}
