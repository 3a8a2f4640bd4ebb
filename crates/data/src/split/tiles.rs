//! Cutting images into tiles, when there are too few to be dealt out whole.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use mirate_core::Extent;

use crate::{Image, Region};

const PER_SIDE: usize = 4;
pub(super) const PER_IMAGE: usize = PER_SIDE * PER_SIDE;

/// The tiles of each region, in the order of their groups. The images of one group are cut alike,
/// and each of their tiles is a new group. Some tiles are empty in a band.
pub(super) fn cut(images: &[Image], regions: &[Region]) -> Vec<Region> {
    let mut bounds: HashMap<usize, Bounds> = HashMap::new();
    for region in regions {
        let of_group = bounds.entry(region.group).or_insert(Bounds::EMPTY);
        of_group.take_in(region, &images[region.image]);
    }
    let mut tiles = Vec::new();
    for region in regions {
        let image = &images[region.image];
        tiles
            .extend((0..PER_IMAGE).map(|number| bounds[&region.group].tile(number, region, image)));
    }
    tiles.sort_by_key(|tile| tile.group);
    tiles
}

/// Moves the tiles in the later half of each film into groups of their own, and returns those.
///
/// Whatever a model then learns by heart of a pixel's scene lies in earlier frames too, or far ahead.
pub(super) fn part_halves(tiles: &mut [Region], images: &[Image]) -> HashSet<usize> {
    let last_slices: HashMap<usize, usize> = images
        .iter()
        .map(|image| (image.volume(), image.slice))
        .collect();
    let mut later_groups = HashSet::new();
    for tile in tiles.iter_mut() {
        let image = &images[tile.image];
        if 2 * image.slice > last_slices[&image.volume()] + 1 {
            tile.group += PER_IMAGE * images.len();
            later_groups.insert(tile.group);
        }
    }
    tiles.sort_by_key(|tile| tile.group);
    later_groups
}

/// The box around the pixels that are present in the images of a group.
struct Bounds {
    rows: Span,
    columns: Span,
}

/// A stretch of a side, in shares of its length.
struct Span {
    start: f64,
    end: f64,
}

impl Bounds {
    const EMPTY: Self = Self {
        rows: Span {
            start: 1.0,
            end: 0.0,
        },
        columns: Span {
            start: 1.0,
            end: 0.0,
        },
    };

    fn take_in(&mut self, region: &Region, image: &Image) {
        let height = image.whole_height();
        let width = image.plane.width;
        if !image.plane.has_holes {
            self.rows.take_in(0..height, height);
            self.columns.take_in(0..width, width);
            return;
        }
        region.for_each_run(&image.plane, Extent::default(), |row, columns| {
            let row = image.plane.top + row;
            self.rows.take_in(row..row + 1, height);
            self.columns.take_in(columns, width);
        });
    }

    /// The tile of the given number in raster order.
    fn tile(&self, number: usize, region: &Region, image: &Image) -> Region {
        let row = |edge: usize| {
            let in_plane = self
                .rows
                .edge(edge, image.whole_height())
                .saturating_sub(image.plane.top);
            in_plane.clamp(region.rows.start, region.rows.end)
        };
        let column = |edge: usize| self.columns.edge(edge, image.plane.width);
        let down = number / PER_SIDE;
        let across = number % PER_SIDE;
        Region {
            image: region.image,
            rows: row(down)..row(down + 1),
            columns: column(across)..column(across + 1),
            group: region.group * PER_IMAGE + number,
            scene: region.scene,
        }
    }
}

impl Span {
    fn take_in(&mut self, present: Range<usize>, side: usize) {
        self.start = self.start.min(present.start as f64 / side as f64);
        self.end = self.end.max(present.end as f64 / side as f64);
    }

    /// Where a tile starts along a side. The inner edges divide the span evenly.
    fn edge(&self, number: usize, side: usize) -> usize {
        let length = (self.end - self.start).max(0.0);
        match number {
            0 => 0,
            PER_SIDE => side,
            _ => ((self.start + length * number as f64 / PER_SIDE as f64) * side as f64) as usize,
        }
    }
}
