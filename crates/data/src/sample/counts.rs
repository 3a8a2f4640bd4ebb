//! How many pixels of a selection have each level. No transform changes that.

use std::borrow::Cow;

use mirate_core::{Extent, Lag, Plane, Stencil};
use rayon::prelude::*;

use super::strip::tally;
use crate::{Image, Region, Selection, Strip};

/// An image's counts are kept if it has this many pixels for each; else they are quickly made again.
const PIXELS_PER_KEPT_COUNT: usize = 16;

/// Images that are counted side by side before their counts are pooled.
const IMAGES_PER_ROUND: usize = 1024;

/// The pixels that have one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LevelCount {
    /// The level.
    pub level: u16,
    /// The number of pixels.
    pub count: u64,
}

/// The level counts of a selection of whole images, by table and by image.
#[derive(Debug)]
pub struct LevelCounts {
    /// The pixels at each level of the shared table. It is empty if no image has that table.
    shared: Vec<u64>,
    /// The number of each image that has its own table, and its pixels at each level.
    pub own_tables: Vec<(usize, Vec<u64>)>,
    /// The share of the pixels that are alone at their level in their image.
    pub lone_share: f64,
    kept: Vec<Option<Box<[LevelCount]>>>,
    extent: Extent,
}

impl LevelCounts {
    /// Counts the complete pixels.
    pub fn of_targets(selection: &Selection) -> Self {
        Self::new(selection, &[(0, 0)])
    }

    /// Counts the pixels of the patches at the complete pixels, each with a chance in proportion to
    /// the patches that it is in. None counts twice, which would defeat an entropy's bias correction.
    pub fn of_patches(selection: &Selection, stencil: &Stencil) -> Self {
        Self::new(selection, &stencil.lags())
    }

    /// Each table in use: an image that has it, and the pixels at each of its levels.
    pub fn tables<'a>(&'a self, images: &'a [Image]) -> Vec<(&'a Image, &'a [u64])> {
        let sharing = images.iter().find(|image| !image.has_own_table);
        let shared = sharing.map(|image| (image, &self.shared[..]));
        let own = self
            .own_tables
            .iter()
            .map(|(number, counts)| (&images[*number], &counts[..]));
        shared.into_iter().chain(own).collect()
    }

    /// The occupied levels among the complete pixels of one image, in rising order.
    ///
    /// A band is a random sample of its image, so the whole image's counts apply to it. They are
    /// used if they were taken by the same rule.
    pub fn of_image<'a>(&'a self, number: usize, image: &'a Image) -> Cow<'a, [LevelCount]> {
        let whole = image
            .band
            .as_ref()
            .filter(|band| band.extent == self.extent);
        match whole
            .map(|band| &band.whole_counts)
            .or(self.kept[number].as_ref())
        {
            Some(counts) => Cow::Borrowed(counts),
            None => Cow::Owned(
                count_levels(&image.plane, &Region::whole(number, image), self.extent).into(),
            ),
        }
    }

    fn new(selection: &Selection, offsets: &[Lag]) -> Self {
        let mut counts = Self {
            shared: Vec::new(),
            own_tables: Vec::new(),
            lone_share: 0.0,
            kept: vec![None; selection.images().len()],
            extent: selection.extent(),
        };
        let full_cover = offsets.len().min(most_patches(selection));
        let count_strip = |strip: &Strip| match offsets {
            [_] => count_levels(selection.plane(strip), &strip.region, selection.extent()),
            _ => count_covered(selection, strip, offsets, full_cover),
        };
        let mut lone_pixels = 0;
        let mut all_pixels = 0;
        for strips in selection.strips().chunks(IMAGES_PER_ROUND) {
            let found: Vec<_> = strips.par_iter().map(count_strip).collect();
            for (strip, occupied) in strips.iter().zip(found) {
                let number = strip.region.image;
                let image = &selection.images()[number];
                counts.pool(number, image, &occupied);

                let whole = image
                    .band
                    .as_ref()
                    .filter(|band| band.extent == counts.extent);
                let own = whole.map_or(&occupied, |band| &band.whole_counts);
                lone_pixels += own.iter().filter(|level| level.count == 1).count();
                all_pixels += own.iter().map(|level| level.count).sum::<u64>();
                if offsets.len() == 1 && occupied.len() * PIXELS_PER_KEPT_COUNT <= strip.area() {
                    counts.kept[number] = Some(occupied);
                }
            }
        }
        counts.lone_share = lone_pixels as f64 / all_pixels.max(1) as f64;
        counts
    }

    fn pool(&mut self, number: usize, image: &Image, occupied: &[LevelCount]) {
        let table = match image.has_own_table {
            true => &mut self.own_tables.push_mut((number, Vec::new())).1,
            false => &mut self.shared,
        };
        table.resize(image.table.values.len(), 0);
        for &LevelCount { level, count } in occupied {
            table[usize::from(level)] += count;
        }
    }
}

/// The occupied levels among the pixels of a region that are complete within `extent`.
pub(crate) fn count_levels(plane: &Plane, region: &Region, extent: Extent) -> Box<[LevelCount]> {
    let mut counts = vec![0u32; plane.cells.len()];
    region.for_each_run(plane, extent, |row, columns| {
        tally(&mut counts, &plane.row(row)[columns]);
    });
    occupied(counts.into_iter().map(u64::from))
}

/// No image has room for more patches than this.
fn most_patches(selection: &Selection) -> usize {
    let extent = selection.extent();
    let room = |image: &Image| {
        let rows = image.plane.height().saturating_sub(extent.up);
        rows * image.plane.width.saturating_sub(extent.left + extent.right)
    };
    selection.images().iter().map(room).max().unwrap_or(0)
}

/// The occupied levels among the pixels of the patches. One that `full_cover` patches cover is sure
/// to count.
fn count_covered(
    selection: &Selection,
    strip: &Strip,
    offsets: &[Lag],
    full_cover: usize,
) -> Box<[LevelCount]> {
    let plane = selection.plane(strip);
    // In raster order: by how much each pixel's cover exceeds that of the one before it.
    let mut steps = vec![0i16; plane.levels.len() + 1];
    strip.for_each_run(plane, selection.extent(), |row, columns| {
        for &(down, across) in offsets {
            let shift = down as isize * plane.width as isize + across as isize;
            let start = (row * plane.width + columns.start).wrapping_add_signed(shift);
            steps[start] += 1;
            steps[start + columns.len()] -= 1;
        }
    });
    let mut counts = vec![0; plane.cells.len()];
    let mut cover = 0;
    let seed = plane.dither.child("cover");
    for ((&level, step), position) in plane.levels.iter().zip(steps).zip(0..) {
        cover += step;
        if seed.index(position).below(full_cover) < cover as usize {
            counts[usize::from(level)] += 1;
        }
    }
    occupied(counts.into_iter())
}

fn occupied(counts: impl Iterator<Item = u64>) -> Box<[LevelCount]> {
    let levels = (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0);
    levels
        .map(|(level, count)| LevelCount { level, count })
        .collect()
}
