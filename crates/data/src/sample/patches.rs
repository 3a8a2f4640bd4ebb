//! Random patches from a set of regions.

use mirate_core::{Block, Extent, PatchSource, Plane, Seed};
use mirate_numerics::ROWS;

use crate::{Gatherer, Region};

/// The complete patches of some regions, each as likely to be drawn as any other.
#[derive(Debug)]
pub struct Patches<'a> {
    images: &'a [Plane],
    runs: Vec<Run>,
    /// The number of patches up to the end of each run.
    ends: Vec<usize>,
    streak: usize,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    image: u32,
    row: u32,
    end_column: u32,
}

impl<'a> Patches<'a> {
    /// Streaks of this length are several times cheaper to draw, and train models as well.
    pub const STREAK: usize = 16;

    /// The patches that are complete within `extent`, drawn `streak` neighbouring ones at a time.
    pub fn new(images: &'a [Plane], regions: &[Region], extent: Extent, streak: usize) -> Self {
        let (mut runs, mut ends, mut count) = (Vec::new(), Vec::new(), 0);
        for region in regions {
            region.for_each_run(&images[region.image], extent, |row, columns| {
                count += columns.len();
                runs.push(Run {
                    image: region.image as u32,
                    row: row as u32,
                    end_column: columns.end as u32,
                });
                ends.push(count);
            });
        }
        Self {
            images,
            runs,
            ends,
            streak,
        }
    }
}

impl PatchSource for Patches<'_> {
    fn available(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        let mut gatherer = Gatherer::new(&block.stencil);
        block.len = 0;
        // Finding all streaks first lets their cache misses overlap.
        let locate = |streak: usize| {
            let position = seed.index(streak as u64).below(self.available());
            (position, self.ends.partition_point(|&end| end <= position))
        };
        for (mut position, mut index) in (0..ROWS.div_ceil(self.streak))
            .map(locate)
            .collect::<Vec<_>>()
        {
            let full = (block.len + self.streak).min(ROWS);
            // A streak goes on into the next run, or else pixels late in a row would be favoured.
            while block.len < full {
                let (run, left) = (self.runs[index], self.ends[index] - position);
                let (start, count) = (run.end_column as usize - left, left.min(full - block.len));
                gatherer.append(
                    &self.images[run.image as usize],
                    run.row as usize,
                    start..start + count,
                    block,
                );
                (position, index) = if index + 1 < self.runs.len() {
                    (self.ends[index], index + 1)
                } else {
                    (0, 0)
                };
            }
        }
    }
}
