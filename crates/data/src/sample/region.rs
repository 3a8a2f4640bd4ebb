//! Rectangles of target pixels.

use std::ops::Range;

use mirate_core::{Extent, Plane};

use super::runs::complete_runs;
use crate::Image;

/// A rectangle of targets in one image. Their neighbours may lie outside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// The number of the image.
    pub image: usize,
    /// Its rows.
    pub rows: Range<usize>,
    /// Its columns.
    pub columns: Range<usize>,
    /// Regions that are not independent of each other have the same group.
    pub group: usize,
    /// Regions of one image, or of images that are linked or grouped, show the same scene. Where images
    /// are cut into tiles, a scene has several groups.
    pub scene: usize,
}

impl Region {
    /// All targets of the image that has the given number, in a group of their own.
    pub fn whole(number: usize, image: &Image) -> Self {
        Self {
            image: number,
            rows: image.target_rows(),
            columns: 0..image.plane.width,
            group: number,
            scene: number,
        }
    }

    /// Every image, whole.
    pub fn all(images: &[Image]) -> Vec<Self> {
        let numbered = images.iter().enumerate();
        numbered
            .map(|(number, image)| Self::whole(number, image))
            .collect()
    }

    /// The same columns in other rows.
    pub fn with_rows(&self, rows: Range<usize>) -> Self {
        Self {
            rows,
            ..self.clone()
        }
    }

    /// The number of pixels, missing ones included.
    pub fn area(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// Calls `visit` with the row and columns of each run of pixels that are complete within `extent`.
    pub(crate) fn for_each_run(
        &self,
        plane: &Plane,
        extent: Extent,
        mut visit: impl FnMut(usize, Range<usize>),
    ) {
        for row in self.rows.clone() {
            complete_runs(plane, extent, row, &self.columns, |run| visit(row, run));
        }
    }

    /// The number of those pixels.
    pub(crate) fn complete_pixels(&self, plane: &Plane, extent: Extent) -> usize {
        let mut count = 0;
        self.for_each_run(plane, extent, |_, run| count += run.len());
        count
    }
}
