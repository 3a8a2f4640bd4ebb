//! How rough the image is, farther above the targets than the local fit looks.
//!
//! It is the mean absolute mixed difference of the 2×2 squares along a few rows. Those are summed in
//! tiles of columns, and the targets of one tile share a value.

use std::ops::Range;

use mirate_core::{Plane, Reading, Surroundings};

use super::Run;

/// The columns of a tile.
const TILE: usize = 8;

/// The nearer and the farther band.
const BANDS: [Band; 2] = [
    Band {
        rows_up: [8, 12],
        tiles_aside: 1,
    },
    Band {
        rows_up: [20, 32],
        tiles_aside: 3,
    },
];

struct Band {
    /// The lower rows of its squares.
    rows_up: [usize; 2],
    /// The tiles on each side of the target's.
    tiles_aside: usize,
}

/// Buffers that last from run to run.
#[derive(Debug, Default)]
pub(super) struct Roughness {
    lower: Vec<f32>,
    upper: Vec<f32>,
    tiles: Vec<Tile>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tile {
    differences: f32,
    squares: f32,
}

impl Roughness {
    /// Whether a pixel of a plane without holes has the roughness of its left neighbour.
    pub fn is_as_at_left(row: usize, column: usize) -> bool {
        let has_squares = BANDS.iter().all(|band| band.rows_up[0] < row);
        has_squares && !column.is_multiple_of(TILE)
    }

    /// Where a band has no square, it takes the size of the local fit's regressors, which must be there.
    pub fn measure(&mut self, run: &Run, surroundings: &mut Surroundings) {
        let [_, size, of_bands @ ..] = &mut surroundings.spreads;
        let own_tiles = run.columns.start / TILE..run.columns.end.div_ceil(TILE);
        for (band, spreads) in BANDS.iter().zip(of_bands) {
            let first = own_tiles.start.saturating_sub(band.tiles_aside);
            self.sum_tiles(run, band, first..own_tiles.end + band.tiles_aside);
            for tile in own_tiles.clone() {
                let start = tile.saturating_sub(band.tiles_aside) - first;
                let around = &self.tiles[start..=tile + band.tiles_aside - first];
                let differences: f32 = around.iter().map(|tile| tile.differences).sum();
                let squares: f32 = around.iter().map(|tile| tile.squares).sum();
                let patches = run.patches_among(tile * TILE..(tile + 1) * TILE);
                match squares > 0.0 {
                    true => spreads[patches].fill(differences / squares),
                    false => spreads[patches.clone()].copy_from_slice(&size[patches]),
                }
            }
        }
    }

    fn sum_tiles(&mut self, run: &Run, band: &Band, tiles: Range<usize>) {
        self.tiles.clear();
        self.tiles.resize(tiles.len(), Tile::default());
        let columns = tiles.start * TILE..tiles.end * TILE + 1;
        for up in band.rows_up.into_iter().filter(|&up| up < run.row) {
            read(run.plane, run.row - up, &columns, &mut self.lower);
            read(run.plane, run.row - up - 1, &columns, &mut self.upper);
            for (number, tile) in self.tiles.iter_mut().enumerate() {
                let lower = &self.lower[number * TILE..][..=TILE];
                let upper = &self.upper[number * TILE..][..=TILE];
                tile.add(lower, upper);
            }
        }
    }
}

impl Tile {
    #[inline]
    fn add(&mut self, lower: &[f32], upper: &[f32]) {
        for at in 0..TILE {
            let difference = (lower[at + 1] - lower[at] - upper[at + 1] + upper[at]).abs();
            // Of a NaN and a number, `max` takes the number.
            self.differences += difference.max(0.0);
            self.squares += f32::from(!difference.is_nan());
        }
    }
}

/// The values of some columns, with NaN where a pixel is missing or outside the plane.
fn read(plane: &Plane, row: usize, columns: &Range<usize>, values: &mut Vec<f32>) {
    values.clear();
    values.resize(columns.len(), f32::NAN);
    plane.read(Reading::Centres, row, columns.start, values);
}
