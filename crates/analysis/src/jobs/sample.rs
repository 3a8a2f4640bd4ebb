//! Drawing an image from a conditional model.

use std::sync::Arc;

use mirate_core::{Block, Cells, Interrupted, Plane, Progress, Seed};
use mirate_data::Gatherer;
use mirate_numerics::ROWS;

use crate::train::PixelModel;
use crate::{Error, Model, Raster};

/// The longest side of a sample.
const MAX_SIDE: usize = 8192;

/// Pixels drawn above and beside the sample and then cut off, since the first have no neighbours.
const MARGIN: usize = 48;

impl Model {
    /// A new image, in the units and grey levels of the images that the model was fitted to.
    pub fn sample(
        &self,
        width: usize,
        height: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Raster<f64>, Error> {
        if width.min(height) == 0 || width.max(height) > MAX_SIDE {
            return Err(Error::SampleSize(MAX_SIDE));
        }
        let cells = self.palette.cells(&self.transform);
        let levels = draw(
            &self.predictor,
            cells,
            width,
            height,
            Seed::new(seed),
            progress,
        )?;
        let values = levels
            .iter()
            .map(|&level| self.palette.values[usize::from(level)]);
        Ok(Raster {
            width,
            values: values.collect(),
        })
    }
}

/// The levels of a sample. Values past the ends of the cells are clipped, so none can run away.
///
/// Each row lags the one above by more than the stencil reaches to the right. The pixels on that
/// slanted front do not depend on each other, and are predicted as one block.
pub(super) fn draw(
    model: &PixelModel,
    cells: Cells,
    width: usize,
    height: usize,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Vec<u16>, Interrupted> {
    let full_width = width + 2 * MARGIN;
    let full_height = height + MARGIN;
    let mut plane = Plane {
        width: full_width,
        levels: Arc::new(vec![cells.level_at(0.0); full_width * full_height]),
        has_holes: false,
        cells: Arc::new(cells),
        dither: seed.child("dither"),
    };
    let reading = model.conditional().reading();
    let mut scorer = model.conditional().scorer();
    let mut gatherer = Gatherer::new(&model.stencil);
    let mut block = Block::new(&model.stencil, reading);
    let mut rng = seed.rng();

    progress.begin("sampling", plane.levels.len() as f64);
    let lag = model.stencil.extent().right + 1;
    for front in 0..full_width + lag * (full_height - 1) {
        let first_row = (front + 1).saturating_sub(full_width).div_ceil(lag);
        let end_row = (front / lag + 1).min(full_height);
        let pixels: Vec<(usize, usize)> = (first_row..end_row)
            .map(|row| (row, front - lag * row))
            .collect();
        for pixels in pixels.chunks(ROWS) {
            block.len = 0;
            for &(row, column) in pixels {
                gatherer.append(&plane, row, column..column + 1, &mut block);
            }
            let mixture = scorer.predict(&block);
            let levels = Arc::make_mut(&mut plane.levels);
            for (patch, &(row, column)) in pixels.iter().enumerate() {
                let value = mixture.sample(patch, reading, &mut rng);
                levels[row * full_width + column] = plane.cells.level_at(value);
            }
            progress.advance(pixels.len() as f64)?;
        }
    }
    let rows = (MARGIN..full_height).map(|row| &plane.row(row)[MARGIN..][..width]);
    Ok(rows.flatten().copied().collect())
}
