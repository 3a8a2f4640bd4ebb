//! Scoring scattered patches, as the paper does. Joint densities can be scored in no other way.

use mirate_core::{Block, Joint, PatchSource, Reading, Seed, Stencil};
use mirate_data::Patches;
use mirate_estimators::Total;
use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use crate::train::PixelModel;

/// Dithered patches at random pixels of a selection.
#[derive(Debug)]
pub struct TestPatches(Vec<Block>);

impl TestPatches {
    /// Draws at least `count` patches.
    pub fn draw(patches: &Patches, stencil: &Stencil, count: usize, seed: Seed) -> Self {
        Self(patches.draw_blocks(stencil, Reading::Dithered, count, seed))
    }

    /// The sum of ln p(x) over each block.
    pub fn score_joint(&self, model: &dyn Joint) -> Vec<Total> {
        self.score(|block| model.log_density(&block.pixels))
    }

    /// The sum of ln p(y | u) over each block.
    pub fn score_conditional(&self, model: &PixelModel) -> Vec<Total> {
        self.score(|block| model.conditional().scorer().predict(block).score(block))
    }

    fn score(&self, log_scores: impl Fn(&Block) -> Column + Sync) -> Vec<Total> {
        let total = |block| Total {
            nats: log_scores(block).total(ROWS),
            pixels: ROWS as f64,
        };
        self.0.par_iter().map(total).collect()
    }
}
