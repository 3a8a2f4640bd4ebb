//! Which pixels? Those that are complete within an extent, or a seeded random sample of them.
//!
//! Scores, the marginal's counts, training patches and the amounts that a plan checks all come from
//! a selection, so that they cannot disagree.

use mirate_core::{Extent, Plane, Seed};
use rand::RngExt;
use rayon::prelude::*;

use crate::{Image, Pixel, Region, Strip, StripCount};

/// Pixels of some images, as strips of rows.
///
/// The pixels that count are the complete ones. Code lengths and maps take in the strips' other
/// pixels too.
#[derive(Clone, Debug)]
pub struct Selection<'a> {
    images: &'a [Image],
    extent: Extent,
    /// In the order of the images.
    strips: Vec<Strip>,
}

impl<'a> Selection<'a> {
    /// The pixels of `regions` that are complete within `extent`.
    pub fn new(
        images: &'a [Image],
        regions: impl IntoIterator<Item = Region>,
        extent: Extent,
    ) -> Self {
        let occupied = regions.into_iter().filter(|region| region.area() > 0);
        let mut strips: Vec<Strip> = occupied.map(Strip::whole).collect();
        strips.sort_by_key(|strip| strip.region.image);
        Self {
            images,
            extent,
            strips,
        }
    }

    /// About `budget` pixels, in whole rows, such that every pixel is as likely to be in as any other.
    ///
    /// This is systematic sampling. The strips are put in random order, group by group, and each
    /// takes its share of rows, rounded so that the errors do not add up. A strip whose share is under
    /// `least` pixels takes that many or none, since a model needs some pixels to adapt to an image.
    pub fn sample(&self, budget: usize, least: usize, seed: Seed) -> Self {
        let share = budget as f64 / self.count_within(Extent::default()) as f64;
        if share >= 1.0 {
            return self.clone();
        }
        let mut order: Vec<(&Strip, Seed)> = (self.strips.iter().zip(0..))
            .map(|(strip, number)| (strip, seed.child("strip").index(number)))
            .collect();
        let group_seed = seed.child("group");
        order.sort_by_cached_key(|(strip, own)| {
            (
                group_seed.index(strip.region.group as u64).bits(),
                own.bits(),
            )
        });

        let mut strips = Vec::new();
        let mut turns_due: f64 = seed.rng().random();
        for (strip, own_seed) in order {
            let height = strip.height();
            let rows_due = share * height as f64;
            let least_rows = least.div_ceil(strip.region.columns.len()).clamp(1, height);
            let rows_per_turn = if rows_due < least_rows as f64 {
                least_rows
            } else {
                1
            };
            turns_due += rows_due / rows_per_turn as f64;
            let rows = turns_due as usize * rows_per_turn;
            turns_due = turns_due.fract();
            if rows > 0 {
                strips.push(strip.subset(&spread_positions(rows, height, own_seed)));
            }
        }
        strips.sort_by_key(|strip| {
            (
                strip.region.image,
                strip.region.group,
                strip.region.rows.start,
            )
        });
        Self { strips, ..*self }
    }

    /// The same strips, in which every pixel that is present counts.
    pub fn with_borders(&self) -> Self {
        Self {
            extent: Extent::default(),
            ..self.clone()
        }
    }

    /// The same strips in other images of the same sizes, such as filtered ones.
    pub fn moved_to(self, images: &'a [Image], extent: Extent) -> Self {
        Self {
            images,
            extent,
            ..self
        }
    }

    /// The images that the pixels are in.
    pub fn images(&self) -> &'a [Image] {
        self.images
    }

    /// The box within which a pixel must be complete.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The strips, in the order of the images.
    pub fn strips(&self) -> &[Strip] {
        &self.strips
    }

    /// The number of pixels in the strips, missing ones included.
    pub fn area(&self) -> usize {
        self.strips.iter().map(Strip::area).sum()
    }

    /// The number of complete pixels.
    pub fn count(&self) -> usize {
        self.count_within(self.extent)
    }

    /// The plane that a strip lies in.
    pub fn plane(&self, strip: &Strip) -> &'a Plane {
        &self.images[strip.region.image].plane
    }

    /// Calls `visit` with the pixels that are present in each row of a strip.
    pub fn for_each_row<E>(
        &self,
        strip: &Strip,
        visit: impl FnMut(&[Pixel]) -> Result<(), E>,
    ) -> Result<(), E> {
        strip.for_each_row(self.plane(strip), self.extent, visit)
    }

    /// The occupied levels of a strip, in rising order.
    pub fn strip_counts(&self, strip: &Strip) -> Vec<StripCount> {
        strip.counts(self.plane(strip), self.extent)
    }

    fn count_within(&self, extent: Extent) -> usize {
        let count_strip = |strip: &Strip| {
            let mut count = 0;
            strip.for_each_run(self.plane(strip), extent, |_, run| count += run.len());
            count
        };
        self.strips.par_iter().map(count_strip).sum()
    }
}

/// `count` rising positions below `height`: one at random from each of as many stretches.
///
/// Stretches differ in length by one, so they start from a random row and wrap around. Otherwise
/// the rows of short stretches would be favoured, in a pattern that an image could share.
fn spread_positions(count: usize, height: usize, seed: Seed) -> Vec<usize> {
    let origin = seed.child("origin").below(height);
    let position = |stretch: usize| {
        let start = stretch * height / count;
        let end = (stretch + 1) * height / count;
        (origin + start + seed.index(stretch as u64).below(end - start)) % height
    };
    let mut positions: Vec<usize> = (0..count).map(position).collect();
    positions.sort_unstable();
    positions
}
