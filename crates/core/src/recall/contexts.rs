//! The level that last followed the same neighbours, as in the match models of text compression.

use mirate_numerics::vectorized;

use crate::{Lag, MISSING, Plane, Seed, Stencil};

/// The nearest neighbours that make each context, from the shortest up.
const CONTEXT_SIZES: [usize; 3] = [4, 10, 24];

/// A table has one slot for each pixel, up to this many.
const MAX_SLOTS: usize = 1 << 20;

const MAX_CONFIRMATIONS: u8 = 7;

/// What the longest context that has occurred before predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Match {
    level: [u8; 2],
    /// The rank of the context, times 8, and its confirmations.
    grade: u8,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The part of the hash that the slot's number leaves out. It is odd once the slot is in use.
    check: u16,
    level: u16,
    confirmations: u8,
}

impl Match {
    /// The rank of the longest context.
    pub const LONGEST: u8 = CONTEXT_SIZES.len() as u8;

    /// The level, if any context has occurred before.
    pub fn level(self) -> Option<u16> {
        (self.grade > 0).then_some(u16::from_le_bytes(self.level))
    }

    /// The rank of that context from 1, or 0.
    pub fn rank(self) -> u8 {
        self.grade / 8
    }

    /// How often in a row the level has followed it again.
    pub fn confirmations(self) -> u8 {
        self.grade % 8
    }
}

/// The match of each pixel in raster order, from earlier pixels alone.
pub(super) fn find(plane: &Plane) -> Vec<Match> {
    let lags = Stencil::nearest(CONTEXT_SIZES[2]).lags();
    let slots = (2 * plane.levels.len()).next_power_of_two().min(MAX_SLOTS);
    let mut tables = CONTEXT_SIZES.map(|_| vec![Slot::default(); slots]);
    let mut matches = vec![Match::default(); plane.levels.len()];
    let mut hashes = vec![0; plane.width];
    for (row, matches) in matches.chunks_mut(plane.width).enumerate() {
        hashes.fill(0);
        let mut hashed = 0;
        for ((table, size), rank) in tables.iter_mut().zip(CONTEXT_SIZES).zip(1..) {
            vectorized!(_simd => for (number, &lag) in lags.iter().enumerate().take(size).skip(hashed) {
                add_neighbour(plane, row, lag, Seed::new(number as u64), &mut hashes);
            });
            hashed = size;
            look_up_and_note(table, rank, &hashes, plane.row(row), matches);
        }
    }
    matches
}

/// Adds one neighbour of each pixel in a row to its hash, times a random factor.
#[inline(always)]
fn add_neighbour(plane: &Plane, row: usize, (down, across): Lag, seed: Seed, hashes: &mut [u32]) {
    let Some(row) = row.checked_add_signed(down as isize) else {
        return;
    };
    let factor = seed.bits() as u32 | 1;
    let hashes = hashes
        .get_mut((-across).max(0) as usize..)
        .unwrap_or_default();
    let levels = plane
        .row(row)
        .get(across.max(0) as usize..)
        .unwrap_or_default();
    for (hash, &level) in hashes.iter_mut().zip(levels) {
        *hash = hash.wrapping_add(factor.wrapping_mul(u32::from(level) + 1));
    }
}

fn look_up_and_note(
    table: &mut [Slot],
    rank: u8,
    hashes: &[u32],
    levels: &[u16],
    matches: &mut [Match],
) {
    for ((&hash, &level), found) in hashes.iter().zip(levels).zip(matches) {
        let mixed = u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut table[(mixed >> 44) as usize & (table.len() - 1)];
        let check = (mixed >> 28) as u16 | 1;
        let has_occurred = slot.check == check && slot.level != MISSING;
        if has_occurred {
            *found = Match {
                level: slot.level.to_le_bytes(),
                grade: 8 * rank + slot.confirmations,
            };
        }
        let is_confirmed = has_occurred && slot.level == level;
        let confirmations =
            u8::from(is_confirmed) * (slot.confirmations + 1).min(MAX_CONFIRMATIONS);
        *slot = Slot {
            check,
            level,
            confirmations,
        };
    }
}
