//! Drawing one plane, in fronts of pixels that do not read each other.

use std::sync::Arc;

use mirate_core::{Block, Draw, Interrupted, Plane, Progress, Recall, Scorer, Seed};
use mirate_data::Gatherer;
use rayon::prelude::*;

use crate::train::PixelModel;

/// How often the index of the colours drawn so far is built anew, in one plane.
const INDEXINGS: usize = 64;

/// The pixels of a front that one thread draws. It is fixed, so that threads change no result.
const PIXELS_PER_TASK: usize = 64;

/// A row and a column.
type Place = (usize, usize);

/// The buffers of one task.
struct Brush<'a> {
    scorer: Box<dyn Scorer + 'a>,
    gatherer: Gatherer,
    block: Block,
}

/// Draws the levels of a plane. Values past the ends of the cells are clipped, so none can run away.
///
/// Each row lags the one above by more than the model reaches to the right. The pixels on that
/// slanted front do not depend on each other, and are predicted together.
pub(super) fn paint(
    plane: &mut Plane,
    model: &PixelModel,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<(), Interrupted> {
    let mut brushes = vec![Brush::new(model)];
    let width = plane.width;
    let height = plane.height();
    let lag = Gatherer::reach(&brushes[0].block) + 1;
    let fronts = width + lag * (height - 1);
    for front in 0..fronts {
        if front.is_multiple_of(fronts.div_ceil(INDEXINGS)) {
            plane.recall = Some(Recall::new(false).into());
        }
        let first_row = (front + 1).saturating_sub(width).div_ceil(lag);
        let end_row = (front / lag + 1).min(height);
        let places: Vec<Place> = (first_row..end_row)
            .map(|row| (row, front - lag * row))
            .collect();
        // A target must be present, though no prediction depends on its level.
        write(plane, &places, std::iter::repeat(0));

        let tasks = places.len().div_ceil(PIXELS_PER_TASK);
        brushes.resize_with(brushes.len().max(tasks), || Brush::new(model));
        let shares = brushes
            .par_iter_mut()
            .zip(places.par_chunks(PIXELS_PER_TASK));
        let levels: Vec<u16> = shares
            .flat_map_iter(|(brush, places)| brush.draw(plane, places, seed))
            .collect();
        write(plane, &places, levels.into_iter());
        progress.advance(places.len() as f64)?;
    }
    Ok(())
}

fn write(plane: &mut Plane, places: &[Place], levels: impl Iterator<Item = u16>) {
    let all = Arc::make_mut(&mut plane.levels);
    for (&(row, column), level) in places.iter().zip(levels) {
        all[row * plane.width + column] = level;
    }
}

impl<'a> Brush<'a> {
    fn new(model: &'a PixelModel) -> Self {
        Self {
            scorer: model.conditional().scorer(),
            gatherer: Gatherer::new(&model.stencil),
            block: Block::new(&model.stencil, model.conditional().reading()),
        }
    }

    fn draw(&mut self, plane: &Plane, places: &[Place], seed: Seed) -> Vec<u16> {
        self.block.len = 0;
        for &(row, column) in places {
            self.gatherer
                .append(plane, row, column..column + 1, &mut self.block);
        }
        let mixture = self.scorer.predict(&self.block);
        let (row, column) = places[0];
        let mut rng = seed.index((row * plane.width + column) as u64).rng();
        let level = |patch| match mixture.sample(&self.block, patch, &mut rng) {
            Draw::Value(value) => plane.cells.level_at(value),
            Draw::Level(level) => level,
        };
        (0..places.len()).map(level).collect()
    }
}
