//! Random patches at the pixels of a selection.

use mirate_core::{Block, Extent, PatchSource, Reading, Seed};
use mirate_numerics::ROWS;
use prefetch_index::prefetch_index;

use super::scattered::{self, Target};
use crate::{Gatherer, Image, Selection};

const STREAKS_FETCHED_TOGETHER: usize = 16;

/// The patches at a selection's complete pixels, each as likely to be drawn as any other.
#[derive(Debug)]
pub struct Patches<'a> {
    images: &'a [Image],
    runs: Vec<Run>,
    /// The number of patches up to the end of each run.
    ends: Vec<usize>,
    /// The run at every `1 << index_shift` patches, so that finding a patch takes a short search.
    index: Vec<usize>,
    index_shift: u32,
    streak: usize,
    /// The box within which they are complete.
    extent: Extent,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    image: u32,
    row: u32,
    end_column: u32,
}

/// A patch, as its run and the number of patches from it to the end of that run.
#[derive(Clone, Copy)]
struct Place {
    run: usize,
    remaining: usize,
}

impl<'a> Patches<'a> {
    /// Streaks of this length are several times cheaper to draw, and train models as well.
    pub const STREAK: usize = 16;

    /// Surroundings are summed over a margin beside each streak, so theirs are longer.
    pub const LONG_STREAK: usize = 32;

    /// Patches that are drawn `streak` neighbouring ones at a time.
    pub fn new(selection: &Selection<'a>, streak: usize) -> Self {
        let mut runs = Vec::new();
        let mut ends = Vec::new();
        let mut count = 0;
        for strip in selection.strips() {
            strip.for_each_run(
                selection.plane(strip),
                selection.extent(),
                |row, columns| {
                    count += columns.len();
                    ends.push(count);
                    runs.push(Run {
                        image: strip.region.image as u32,
                        row: row as u32,
                        end_column: columns.end as u32,
                    });
                },
            );
        }
        let index_shift = (count / runs.len().max(1)).next_power_of_two().ilog2();
        let mut index = Vec::new();
        for (run, end) in ends.iter().enumerate() {
            index.resize(end.div_ceil(1 << index_shift), run);
        }
        index.push(runs.len());
        Self {
            index,
            index_shift,
            images: selection.images(),
            runs,
            ends,
            streak,
            extent: selection.extent(),
        }
    }

    fn random_place(&self, seed: Seed) -> Place {
        let position = seed.below(self.available());
        let entry = position >> self.index_shift;
        let first = self.index[entry];
        let candidates = &self.ends[first..self.index[entry + 1]];
        let run = first + candidates.partition_point(|&end| end <= position);
        Place {
            run,
            remaining: self.ends[run] - position,
        }
    }

    fn target(&self, place: Place) -> Target<'a> {
        let run = self.runs[place.run];
        Target {
            plane: &self.images[run.image as usize].plane,
            row: run.row as usize,
            column: run.end_column as usize - place.remaining,
        }
    }

    /// Whether a block's patches lie apart, are dithered, and need nothing filled in.
    fn are_scattered(&self, block: &Block) -> bool {
        self.streak == 1
            && block.reading() == Reading::Dithered
            && block.stencil.planes().is_empty()
            && self.extent.contains(block.stencil.extent())
    }

    /// Brings the rows around some places into the cache. Here the misses overlap, where gathering
    /// would wait for each in turn.
    fn fetch(&self, places: &[Place], extent: Extent) {
        for place in places {
            let Target { plane, row, column } = self.target(*place);
            let left = column.saturating_sub(extent.left);
            let right = column + extent.right;
            for row in row.saturating_sub(extent.up)..=row {
                prefetch_index(plane.row(row), left);
                prefetch_index(plane.row(row), right);
            }
        }
    }

    fn append_streak(&self, mut place: Place, gatherer: &mut Gatherer, block: &mut Block) {
        let full = (block.len + self.streak).min(ROWS);
        // A streak goes on into the next run, or else pixels late in a row would be favoured.
        while block.len < full {
            let Target { plane, row, column } = self.target(place);
            let count = place.remaining.min(full - block.len);
            gatherer.append(plane, row, column..column + count, block);
            place = self.start_after(place.run);
        }
    }

    /// The start of the run after `run`, or of the first after the last.
    fn start_after(&self, run: usize) -> Place {
        match self.ends.get(run + 1) {
            Some(end) => Place {
                run: run + 1,
                remaining: end - self.ends[run],
            },
            None => Place {
                run: 0,
                remaining: self.ends[0],
            },
        }
    }
}

impl PatchSource for Patches<'_> {
    fn available(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        // Finding all streaks first lets their cache misses overlap.
        let streaks = 0..ROWS.div_ceil(self.streak) as u64;
        let places: Vec<Place> = streaks
            .map(|streak| self.random_place(seed.index(streak)))
            .collect();
        if self.are_scattered(block) {
            let targets: Vec<Target> = places.iter().map(|&place| self.target(place)).collect();
            return scattered::gather(&targets, block);
        }
        let mut gatherer = Gatherer::new(&block.stencil);
        let extent = block.stencil.extent();
        block.len = 0;
        for group in places.chunks(STREAKS_FETCHED_TOGETHER) {
            self.fetch(group, extent);
            for &place in group {
                self.append_streak(place, &mut gatherer, block);
            }
        }
    }
}
