//! Walking a model through an image in raster order, for scores, maps and the gallery alike.
//!
//! The model's scorer may keep state along the rows. It predicts each block before it sees the
//! block's targets, so that state depends on earlier pixels alone.

use mirate_core::{Block, Interrupted, Plane, Progress, Scorer};
use mirate_data::{Gatherer, Pixel, Selection, Strip};
use mirate_estimators::Total;
use mirate_numerics::ROWS;

use crate::train::PixelModel;

/// A pixel with an incomplete neighbourhood is unlike any that the model has seen. Its code gives
/// this share to a uniform distribution over levels, which limits what a wild guess can cost.
const ESCAPE: f32 = 1.0 / 32.0;

/// A model on its way through one strip.
pub(crate) struct Walker<'a> {
    selection: &'a Selection<'a>,
    strip: &'a Strip,
    scorer: Box<dyn Scorer + 'a>,
    gatherer: Gatherer,
    block: Block,
    /// The targets of the block.
    pending: Vec<Pixel>,
    sums: LogScores,
}

/// Sums of ln p, as a density of the working variable.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LogScores {
    /// Over the pixels with a complete neighbourhood.
    pub complete: Total,
    /// Over all pixels.
    pub all: Total,
}

impl<'a> Walker<'a> {
    pub fn new(selection: &'a Selection, strip: &'a Strip, model: &'a PixelModel) -> Self {
        Self {
            selection,
            strip,
            scorer: model.conditional().scorer(),
            gatherer: Gatherer::new(&model.stencil),
            block: Block::new(&model.stencil, model.conditional().reading()),
            pending: Vec::with_capacity(ROWS),
            sums: LogScores::default(),
        }
    }

    /// Calls `visit` with each pixel and its log score. Progress is reported in pixels.
    pub fn walk(
        mut self,
        progress: &dyn Progress,
        mut visit: impl FnMut(&Pixel, f32),
    ) -> Result<LogScores, Interrupted> {
        let strip = self.strip;
        self.selection.for_each_row(strip, |pixels| {
            for run in pixels.chunk_by(|a, b| a.column + 1 == b.column) {
                self.take_in(run, &mut visit);
            }
            progress.advance(strip.region.columns.len() as f64)
        })?;
        self.score_block(&mut visit);
        Ok(self.sums)
    }

    /// Adds adjoining pixels to the block. A full block is scored and learnt from first.
    fn take_in(&mut self, mut run: &[Pixel], visit: &mut impl FnMut(&Pixel, f32)) {
        while let Some(first) = run.first() {
            if self.block.len == ROWS {
                self.score_block(visit);
                self.scorer.learn(&self.block);
                self.block.len = 0;
                self.pending.clear();
            }
            let (fitting, rest) = run.split_at(run.len().min(ROWS - self.block.len));
            let start = first.column as usize;
            let columns = start..start + fitting.len();
            self.gatherer.append(
                self.selection.plane(self.strip),
                first.row as usize,
                columns,
                &mut self.block,
            );
            self.pending.extend(fitting);
            run = rest;
        }
    }

    fn score_block(&mut self, visit: &mut impl FnMut(&Pixel, f32)) {
        let plane = self.selection.plane(self.strip);
        let scores = self.scorer.predict(&self.block).score(&self.block);
        let mut complete = Total::default();
        let mut incomplete = Total::default();
        for (pixel, &score) in self.pending.iter().zip(scores.iter()) {
            if pixel.complete {
                complete += Total {
                    nats: score.into(),
                    pixels: 1.0,
                };
                visit(pixel, score);
            } else {
                let score = with_escape(score, pixel.level, plane);
                incomplete += Total {
                    nats: score.into(),
                    pixels: 1.0,
                };
                visit(pixel, score);
            }
        }
        self.sums.complete += complete;
        self.sums.all += complete;
        self.sums.all += incomplete;
    }
}

fn with_escape(score: f32, level: u16, plane: &Plane) -> f32 {
    let width = plane.cells[usize::from(level)].width();
    let uniform = (plane.cells.len() as f32 * width).recip();
    ((1.0 - ESCAPE) * score.exp() + ESCAPE * uniform).ln()
}
