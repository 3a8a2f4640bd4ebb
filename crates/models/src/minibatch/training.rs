//! The patches of a minibatch fit, and its validation.

use mirate_core::{Block, Conditional, PatchSource, Reading, Seed, Stencil};
use mirate_numerics::ROWS;
use rayon::prelude::*;

use crate::Schedule;

/// Validation takes one patch for this many that training takes, within the limits below.
const VALIDATION_RATIO: usize = 100;
const MIN_VALIDATION_PATCHES: usize = 1 << 13;
const MAX_VALIDATION_PATCHES: usize = 1 << 17;

/// Blocks that one scorer validates.
const BLOCKS_PER_TASK: usize = 8;

/// Where a fit that draws fresh patches at every step gets them.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// The shape of the patches.
    pub stencil: &'a Stencil,
    /// Patches to learn from.
    pub patches: &'a dyn PatchSource,
    /// Patches that tell when learning has turned into memorising.
    pub validation: &'a dyn PatchSource,
    /// The root of all randomness in the fit.
    pub seed: Seed,
}

impl Training<'_> {
    pub(crate) fn validation_blocks(&self, reading: Reading, schedule: Schedule) -> Vec<Block> {
        let count = (schedule.patches / VALIDATION_RATIO)
            .clamp(MIN_VALIDATION_PATCHES, MAX_VALIDATION_PATCHES)
            .min(2 * self.validation.available());
        let seed = self.seed.child("validation");
        self.validation
            .draw_blocks(self.stencil, reading, count, seed)
    }
}

/// The mean log score of full blocks, without adapting.
pub(crate) fn mean_score(blocks: &[Block], model: &dyn Conditional) -> f64 {
    let score_part = |part: &[Block]| {
        let mut scorer = model.scorer();
        let totals = part
            .iter()
            .map(|block| scorer.predict(block).score(block).total(ROWS));
        totals.sum::<f64>()
    };
    let sums: Vec<f64> = blocks.par_chunks(BLOCKS_PER_TASK).map(score_part).collect();
    sums.iter().sum::<f64>() / (blocks.len() * ROWS) as f64
}
