//! Walking a model through an image in raster order. All scoring of pixels goes through here.

use std::convert::Infallible;

use mirate_core::{Block, Extent, Interrupted, Plane, Progress, Scorer, Seed};
use mirate_data::{Gatherer, Region, complete_runs};
use mirate_numerics::ROWS;

use crate::train::fitter::PixelModel;

/// A pixel with an incomplete neighbourhood is unlike any that the model has seen. Its code gives
/// this share to a uniform distribution over levels, which limits what a wild guess can cost.
const ESCAPE: f32 = 1.0 / 32.0;

/// Some rows of a region.
#[derive(Clone, Debug)]
pub struct Strip {
    /// The region.
    pub region: Region,
    /// Its rows that count, in rising order.
    pub rows: Vec<usize>,
}

/// A pixel that is present.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pixel {
    pub row: u32,
    pub column: u32,
    pub level: u16,
    /// Whether its neighbourhood is complete, so that it counts towards the redundancy.
    pub complete: bool,
}

impl Strip {
    /// Enough pixels to fill several blocks, and for a model to start adapting.
    pub(crate) const WORTHWHILE: usize = 4096;

    /// Every row of a region.
    pub(crate) fn whole(region: Region) -> Self {
        Self {
            rows: region.rows.clone().collect(),
            region,
        }
    }

    /// One strip for each region, with about `budget` pixels in all, and every pixel as likely to
    /// be in as any other. Rows are spread evenly, one at random from each stretch. Regions whose
    /// share is under `least` pixels take turns, and the others' strips are empty.
    pub fn sample(regions: &[Region], budget: usize, least: usize, seed: Seed) -> Vec<Self> {
        let (total, mut credit) = (regions.iter().map(Region::area).sum::<usize>(), 0.0);
        let strip = |(region, index): (&Region, u64)| {
            let (height, width, seed) = (
                region.rows.len(),
                region.columns.len().max(1),
                seed.index(index),
            );
            credit += region.area() as f64 * (budget as f64 / total as f64).min(1.0);
            let affordable = ((credit / width as f64).round() as usize).min(height);
            let count = if affordable < least.div_ceil(width).min(height) {
                0
            } else {
                affordable
            };
            credit -= (count * width) as f64;
            let row = |stretch: usize| {
                let (start, end) = (stretch * height / count, (stretch + 1) * height / count);
                region.rows.start + start + seed.index(stretch as u64).below(end - start)
            };
            Self {
                region: region.clone(),
                rows: (0..count).map(row).collect(),
            }
        };
        regions.iter().zip(0..).map(strip).collect()
    }

    /// The number of pixels, missing ones included.
    pub(crate) fn area(&self) -> usize {
        self.rows.len() * self.region.columns.len()
    }

    /// For each level, its pixels that are complete within `reach`, and its others. An empty strip
    /// has no levels.
    pub(crate) fn level_counts(&self, image: &Plane, reach: Extent) -> Vec<[u32; 2]> {
        let mut counts = vec![
            [0; 2];
            if self.area() == 0 {
                0
            } else {
                image.cells.len()
            }
        ];
        let Ok(()) = self.for_each_row::<Infallible>(image, reach, |pixels| {
            pixels.iter().for_each(|pixel| {
                counts[usize::from(pixel.level)][usize::from(!pixel.complete)] += 1
            });
            Ok(())
        });
        counts
    }

    /// Calls `visit` with the pixels that are present in each row.
    fn for_each_row<E>(
        &self,
        image: &Plane,
        reach: Extent,
        mut visit: impl FnMut(&[Pixel]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut pixels, columns) = (Vec::new(), &self.region.columns);
        for &row in &self.rows {
            pixels.clear();
            complete_runs(image, Extent::default(), row, columns, |run| {
                let pixel = |(column, &level)| Pixel {
                    row: row as u32,
                    column,
                    level,
                    complete: false,
                };
                pixels.extend((run.start as u32..).zip(&image.row(row)[run]).map(pixel));
            });
            complete_runs(image, reach, row, columns, |run| {
                let first = pixels.partition_point(|pixel| (pixel.column as usize) < run.start);
                pixels[first..first + run.len()]
                    .iter_mut()
                    .for_each(|pixel| pixel.complete = true);
            });
            visit(&pixels)?;
        }
        Ok(())
    }

    /// Calls `visit` with the pixels of each block and their log scores, as densities of the
    /// working variable. `reach` says which are complete. Progress is reported in pixels.
    pub(crate) fn scan(
        &self,
        image: &Plane,
        predictor: &PixelModel,
        reach: Extent,
        progress: &dyn Progress,
        mut visit: impl FnMut(&[Pixel], &[f32]),
    ) -> Result<(), Interrupted> {
        if self.area() == 0 {
            return Ok(());
        }
        let (model, mut gatherer) = (predictor.conditional(), Gatherer::new(&predictor.stencil));
        let (mut scorer, mut block) = (
            model.scorer(),
            Block::new(&predictor.stencil, model.reading()),
        );
        let mut pending: Vec<Pixel> = Vec::with_capacity(ROWS);
        self.for_each_row(image, reach, |pixels| {
            for mut run in pixels.chunk_by(|a, b| a.column + 1 == b.column) {
                while let Some(first) = run.first() {
                    if block.len == ROWS {
                        visit(
                            &pending,
                            &score(scorer.as_mut(), &block, &pending, image)[..],
                        );
                        scorer.learn(&block);
                        block.len = 0;
                        pending.clear();
                    }
                    let (start, count) = (first.column as usize, run.len().min(ROWS - block.len));
                    gatherer.append(image, first.row as usize, start..start + count, &mut block);
                    pending.extend(&run[..count]);
                    run = &run[count..];
                }
            }
            progress.advance(self.region.columns.len() as f64)
        })?;
        visit(
            &pending,
            &score(scorer.as_mut(), &block, &pending, image)[..block.len],
        );
        Ok(())
    }
}

fn score(scorer: &mut dyn Scorer, block: &Block, pixels: &[Pixel], image: &Plane) -> [f32; ROWS] {
    let mut scores = *scorer.predict(block).score(block);
    for (score, pixel) in scores
        .iter_mut()
        .zip(pixels)
        .filter(|(_, pixel)| !pixel.complete)
    {
        let uniform =
            (image.cells.len() as f32 * image.cells[usize::from(pixel.level)].width()).recip();
        *score = ((1.0 - ESCAPE) * score.exp() + ESCAPE * uniform).ln();
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regions(count: usize, side: usize) -> Vec<Region> {
        (0..count)
            .map(|image| Region {
                image,
                rows: 0..side,
                columns: 0..side,
                group: image,
            })
            .collect()
    }

    #[test]
    fn every_large_region_gets_its_share_of_spread_rows() {
        for strip in Strip::sample(&regions(48, 1000), 990_000, Strip::WORTHWHILE, Seed::new(1)) {
            assert!(
                (20..=21).contains(&strip.rows.len())
                    && strip.rows.is_sorted_by(|a, b| a < b && b - a < 100)
            );
        }
    }

    #[test]
    fn small_regions_take_turns_and_a_large_budget_takes_all() {
        let areas = |budget| {
            Strip::sample(&regions(1000, 20), budget, Strip::WORTHWHILE, Seed::new(1))
                .iter()
                .map(Strip::area)
                .collect::<Vec<_>>()
        };
        assert!(
            areas(100_000)
                .chunks(4)
                .all(|turn| turn.iter().sum::<usize>() == 400 && turn.contains(&400))
        );
        assert_eq!(areas(400_000), [400; 1000]);
    }
}
