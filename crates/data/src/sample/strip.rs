//! Some rows of a region, and the pixels in them.

use std::ops::Range;

use mirate_core::{Extent, Plane};

use super::runs::complete_runs;
use crate::Region;

/// The rows of one region that are in a selection.
#[derive(Clone, Debug)]
pub struct Strip {
    /// The region.
    pub region: Region,
    /// The rows in rising order, unless it is all of them.
    sampled_rows: Option<Box<[usize]>>,
}

/// A pixel that is present.
#[derive(Clone, Copy, Debug)]
pub struct Pixel {
    /// Its row in the plane.
    pub row: u32,
    /// Its column.
    pub column: u32,
    /// Its level.
    pub level: u16,
    /// Whether its neighbourhood is complete, so that it counts towards the redundancy.
    pub complete: bool,
}

/// The pixels of a strip that have one level.
#[derive(Clone, Copy, Debug, Default)]
pub struct StripCount {
    /// The level.
    pub level: u16,
    /// Those with a complete neighbourhood.
    pub complete: u32,
    /// All of them.
    pub all: u32,
}

impl Strip {
    pub(super) fn whole(region: Region) -> Self {
        Self {
            region,
            sampled_rows: None,
        }
    }

    /// The rows at the given positions among this strip's, which must rise.
    pub(super) fn subset(&self, positions: &[usize]) -> Self {
        let rows = positions.iter().map(|&position| self.row(position));
        Self {
            region: self.region.clone(),
            sampled_rows: Some(rows.collect()),
        }
    }

    /// The rows, in rising order.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.height()).map(|position| self.row(position))
    }

    /// The number of pixels, missing ones included.
    pub fn area(&self) -> usize {
        self.height() * self.region.columns.len()
    }

    pub(super) fn height(&self) -> usize {
        self.sampled_rows
            .as_ref()
            .map_or(self.region.rows.len(), |rows| rows.len())
    }

    fn row(&self, position: usize) -> usize {
        match &self.sampled_rows {
            Some(rows) => rows[position],
            None => self.region.rows.start + position,
        }
    }

    pub(super) fn for_each_run(
        &self,
        plane: &Plane,
        extent: Extent,
        mut visit: impl FnMut(usize, Range<usize>),
    ) {
        for row in self.rows() {
            complete_runs(plane, extent, row, &self.region.columns, |run| {
                visit(row, run)
            });
        }
    }

    pub(super) fn for_each_row<E>(
        &self,
        plane: &Plane,
        extent: Extent,
        mut visit: impl FnMut(&[Pixel]) -> Result<(), E>,
    ) -> Result<(), E> {
        let columns = &self.region.columns;
        let mut pixels = Vec::new();
        for row in self.rows() {
            pixels.clear();
            complete_runs(plane, Extent::default(), row, columns, |run| {
                let present = (run.start as u32..).zip(&plane.row(row)[run]);
                let row = row as u32;
                pixels.extend(present.map(|(column, &level)| Pixel {
                    row,
                    column,
                    level,
                    complete: false,
                }));
            });
            complete_runs(plane, extent, row, columns, |run| {
                let first = pixels.partition_point(|pixel| (pixel.column as usize) < run.start);
                for pixel in &mut pixels[first..first + run.len()] {
                    pixel.complete = true;
                }
            });
            visit(&pixels)?;
        }
        Ok(())
    }

    pub(super) fn counts(&self, plane: &Plane, extent: Extent) -> Vec<StripCount> {
        // Those that are not complete lie between the runs.
        let mut complete = vec![0; plane.cells.len()];
        let mut others = vec![0; plane.cells.len()];
        let columns = &self.region.columns;
        for row in self.rows() {
            let levels = plane.row(row);
            let mut counted = columns.start;
            complete_runs(plane, extent, row, columns, |run| {
                tally(&mut others, &levels[counted..run.start]);
                counted = run.end;
                tally(&mut complete, &levels[run]);
            });
            tally(&mut others, &levels[counted..columns.end]);
        }
        let count = |(level, (complete, others))| StripCount {
            level,
            complete,
            all: complete + others,
        };
        let counts = (0..=u16::MAX).zip(complete.into_iter().zip(others));
        counts.map(count).filter(|count| count.all > 0).collect()
    }
}

/// Counts each level that is not missing.
pub(super) fn tally(counts: &mut [u32], levels: &[u16]) {
    for &level in levels {
        if let Some(count) = counts.get_mut(usize::from(level)) {
            *count += 1;
        }
    }
}
