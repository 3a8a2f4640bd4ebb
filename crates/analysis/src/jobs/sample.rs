//! Drawing an image from a conditional model.

use std::sync::Arc;

use mirate_core::{Block, Interrupted, Plane, Progress, Seed};
use mirate_data::{Gatherer, Transform};
use mirate_numerics::ROWS;

use crate::jobs::model::Palette;
use crate::train::fitter::PixelModel;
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
        if ![width, height]
            .iter()
            .all(|side| (1..=MAX_SIDE).contains(side))
        {
            return Err(Error::Invalid(format!(
                "each side of a sample must be from 1 to {MAX_SIDE} pixels"
            )));
        }
        let levels = draw(
            &self.predictor,
            &self.transform,
            &self.palette,
            [width, height],
            Seed::new(seed),
            progress,
        )?;
        Ok(Raster {
            width,
            values: levels
                .iter()
                .map(|&level| self.palette.values[usize::from(level)])
                .collect(),
        })
    }
}

/// The levels of a sample. Values past the ends of the palette are clipped, so none can run away.
///
/// Each row lags the one above by more than the stencil reaches to the right. The pixels on that
/// slanted front do not depend on each other, and are predicted as one block.
pub(crate) fn draw(
    predictor: &PixelModel,
    transform: &Transform,
    palette: &Palette,
    size: [usize; 2],
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Vec<u16>, Interrupted> {
    let (width, height, lag) = (
        size[0] + 2 * MARGIN,
        size[1] + MARGIN,
        predictor.stencil.extent().right + 1,
    );
    let cells = Arc::new(
        transform
            .cells(&palette.edges)
            .expect("the transform was made for this palette"),
    );
    let levels = Arc::new(vec![cells.level_at(0.0); width * height]);
    let mut image = Plane {
        width,
        levels,
        has_holes: false,
        cells,
        dither: seed.child("dither"),
    };
    let (model, mut gatherer, mut rng) = (
        predictor.conditional(),
        Gatherer::new(&predictor.stencil),
        seed.rng(),
    );
    let (mut scorer, mut block) = (
        model.scorer(),
        Block::new(&predictor.stencil, model.reading()),
    );

    progress.begin("sampling", (width * height) as f64);
    for front in 0..width + lag * (height - 1) {
        let rows = (front + 1).saturating_sub(width).div_ceil(lag)..(front / lag + 1).min(height);
        let pixels: Vec<(usize, usize)> = rows.map(|row| (row, front - lag * row)).collect();
        for pixels in pixels.chunks(ROWS) {
            block.len = 0;
            pixels.iter().for_each(|&(row, column)| {
                gatherer.append(&image, row, column..column + 1, &mut block)
            });
            let (mixture, levels) = (scorer.predict(&block), Arc::make_mut(&mut image.levels));
            for (index, &(row, column)) in pixels.iter().enumerate() {
                levels[row * width + column] =
                    image
                        .cells
                        .level_at(mixture.sample(index, model.reading(), &mut rng));
            }
            progress.advance(pixels.len() as f64)?;
        }
    }
    Ok((MARGIN..height)
        .flat_map(|row| &image.row(row)[MARGIN..width - MARGIN])
        .copied()
        .collect())
}
