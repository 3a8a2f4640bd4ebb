//! Drawing one plane, in fronts of pixels that do not read each other.

use std::sync::Arc;

use mirate_core::{Draw, Interrupted, Plane, Progress, Recall, Scorer, Seed};
use mirate_data::{FrontGatherer, FrontPixel, Wavefront};
use rayon::prelude::*;

use crate::train::PixelModel;

/// How often the index of the colours drawn so far is built anew, in one plane.
const INDEXINGS: usize = 64;

/// The vectors of a front that one thread draws. It is fixed, so that threads change no result.
const VECTORS_PER_TASK: usize = 4;

/// What draws some lanes of the front.
struct Brush<'a> {
    scorer: Box<dyn Scorer + 'a>,
    gatherer: FrontGatherer,
    /// The pixels of this step, and their levels.
    pixels: Vec<FrontPixel>,
    levels: Vec<u16>,
}

/// Draws the levels of a plane. Values past the ends of the cells are clipped, so none can run away.
pub(super) fn paint(
    plane: &mut Plane,
    model: &PixelModel,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<(), Interrupted> {
    let wavefront = Wavefront::new(plane, &model.stencil, model.conditional().reading());
    let gatherers = wavefront.gatherers(&model.stencil, VECTORS_PER_TASK);
    let mut brushes: Vec<Brush> = gatherers
        .into_iter()
        .map(|gatherer| Brush::new(model, gatherer))
        .collect();
    // A step is so short that it must not wait for a thread of the pool to wake.
    rayon::scope(|_| {
        for step in 0..wavefront.steps() {
            if step.is_multiple_of(wavefront.steps().div_ceil(INDEXINGS)) {
                plane.recall = Some(Recall::new(false).into());
            }
            brushes.iter_mut().for_each(|brush| brush.prepare(plane));
            brushes
                .par_iter_mut()
                .for_each(|brush| brush.draw(plane, seed));
            brushes.iter().for_each(|brush| brush.write(plane));
            let drawn: usize = brushes.iter().map(|brush| brush.pixels.len()).sum();
            progress.advance(drawn as f64)?;
        }
        Ok(())
    })
}

impl<'a> Brush<'a> {
    fn new(model: &'a PixelModel, gatherer: FrontGatherer) -> Self {
        Self {
            scorer: model.conditional().scorer(),
            gatherer,
            pixels: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// A target must be present, though no prediction depends on its level.
    fn prepare(&mut self, plane: &mut Plane) {
        self.pixels = self.gatherer.pixels();
        self.levels = vec![0; self.pixels.len()];
        self.write(plane);
    }

    fn draw(&mut self, plane: &Plane, seed: Seed) {
        let block = self.gatherer.advance(plane, &self.pixels);
        let Some(first) = self.pixels.first() else {
            return;
        };
        let mixture = self.scorer.predict(block);
        let mut rng = seed
            .index((first.row * plane.width + first.column) as u64)
            .rng();
        for (pixel, level) in self.pixels.iter().zip(&mut self.levels) {
            *level = match mixture.sample(block, pixel.patch, &mut rng) {
                Draw::Value(value) => plane.cells.level_at(value),
                Draw::Level(level) => level,
            };
        }
    }

    fn write(&self, plane: &mut Plane) {
        let all = Arc::make_mut(&mut plane.levels);
        for (pixel, &level) in self.pixels.iter().zip(&self.levels) {
            all[pixel.row * plane.width + pixel.column] = level;
        }
    }
}
