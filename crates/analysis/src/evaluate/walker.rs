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

/// The same for a model that reads the surroundings, which is trained on such pixels too.
const RARE_ESCAPE: f32 = 1.0 / 2048.0;

/// A model on its way through one strip, or through the same part of successive slices.
pub(crate) struct Walker<'a> {
    selection: &'a Selection<'a>,
    strips: Vec<&'a Strip>,
    scorer: Box<dyn Scorer + 'a>,
    gatherer: Gatherer,
    block: Block,
    /// The targets of the block, each with the number of its strip.
    pending: Vec<(Pixel, usize)>,
    /// For each strip.
    sums: Vec<LogScores>,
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
    pub fn new(
        selection: &'a Selection,
        strips: impl IntoIterator<Item = &'a Strip>,
        model: &'a PixelModel,
    ) -> Self {
        let strips = Vec::from_iter(strips);
        Self {
            selection,
            sums: vec![LogScores::default(); strips.len()],
            strips,
            scorer: model.conditional().scorer(),
            gatherer: Gatherer::new(&model.stencil),
            block: Block::new(&model.stencil, model.conditional().reading()),
            pending: Vec::with_capacity(ROWS),
        }
    }

    /// Calls `visit` with each pixel and its log score, and returns the sums of each strip. Progress
    /// is reported in pixels.
    pub fn walk(
        mut self,
        progress: &dyn Progress,
        mut visit: impl FnMut(&Pixel, f32),
    ) -> Result<Vec<LogScores>, Interrupted> {
        for (number, strip) in self.strips.clone().into_iter().enumerate() {
            self.selection.for_each_row(strip, |pixels| {
                for run in pixels.chunk_by(|a, b| a.column + 1 == b.column) {
                    self.take_in(run, number, &mut visit);
                }
                progress.advance(strip.region.columns.len() as f64)
            })?;
        }
        self.score_block(&mut visit);
        Ok(self.sums)
    }

    /// Adds adjoining pixels to the block. A full block is scored and learnt from first.
    fn take_in(&mut self, mut run: &[Pixel], strip: usize, visit: &mut impl FnMut(&Pixel, f32)) {
        let plane = self.selection.plane(self.strips[strip]);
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
            self.gatherer
                .append(plane, first.row as usize, columns, &mut self.block);
            self.pending
                .extend(fitting.iter().map(|&pixel| (pixel, strip)));
            run = rest;
        }
    }

    fn score_block(&mut self, visit: &mut impl FnMut(&Pixel, f32)) {
        let scores = self.scorer.predict(&self.block).score(&self.block);
        let mut scores = scores.iter();
        let escape = self
            .block
            .surroundings
            .as_ref()
            .map_or(ESCAPE, |_| RARE_ESCAPE);
        for pixels in self.pending.chunk_by(|(_, a), (_, b)| a == b) {
            let (_, strip) = pixels[0];
            let plane = self.selection.plane(self.strips[strip]);
            let mut sums = LogScores::default();
            for ((pixel, _), &score) in pixels.iter().zip(&mut scores) {
                let score = if pixel.complete {
                    score
                } else {
                    with_escape(score, escape, pixel.level, plane)
                };
                sums.add_pixel(score, pixel.complete);
                visit(pixel, score);
            }
            self.sums[strip] += sums;
        }
    }
}

impl LogScores {
    fn add_pixel(&mut self, score: f32, is_complete: bool) {
        let pixel = Total {
            nats: score.into(),
            pixels: 1.0,
        };
        self.all += pixel;
        if is_complete {
            self.complete += pixel;
        }
    }
}

impl std::ops::AddAssign for LogScores {
    fn add_assign(&mut self, other: Self) {
        self.complete += other.complete;
        self.all += other.all;
    }
}

/// The numbers of a selection's strips, in the chains that one walker takes. A model goes on
/// learning from slice to slice of a volume, since earlier slices are the past.
pub(super) fn chains(selection: &Selection) -> Vec<Vec<usize>> {
    let region = |number: usize| &selection.strips()[number].region;
    let image = |number: usize| &selection.images()[region(number).image];
    let part = |number: usize| (image(number).volume(), region(number).group);
    let mut order: Vec<usize> = (0..selection.strips().len()).collect();
    order.sort_by_key(|&number| part(number));
    let continues = |&a: &usize, &b: &usize| part(a) == part(b) && image(a).slice < image(b).slice;
    order.chunk_by(continues).map(<[usize]>::to_vec).collect()
}

fn with_escape(score: f32, escape: f32, level: u16, plane: &Plane) -> f32 {
    let width = plane.cells[usize::from(level)].width();
    let uniform = (plane.cells.len() as f32 * width).recip();
    ((1.0 - escape) * score.exp() + escape * uniform).ln()
}
