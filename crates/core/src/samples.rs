//! Random patches: where they come from, and how they are held.

use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use crate::{Block, Reading, Seed, Stencil};

/// Something that patches can be drawn from at random, such as one fold of a collection.
pub trait PatchSource: Sync {
    /// The number of different patches.
    fn available(&self) -> usize;

    /// Fills `block` with [`ROWS`] random patches.
    fn draw(&self, seed: Seed, block: &mut Block);

    /// At least `count` random patches, in full blocks.
    fn draw_blocks(
        &self,
        stencil: &Stencil,
        reading: Reading,
        count: usize,
        seed: Seed,
    ) -> Vec<Block> {
        let draw = |index: usize| {
            let mut block = Block::new(stencil, reading);
            self.draw(seed.index(index as u64), &mut block);
            block
        };
        (0..count.div_ceil(ROWS).max(1))
            .into_par_iter()
            .map(draw)
            .collect()
    }
}

/// Full blocks of vectors, held for fits that pass over them many times.
#[derive(Clone, Debug)]
pub struct Samples {
    /// The columns of each block.
    pub blocks: Vec<Vec<Column>>,
}

impl Samples {
    /// At least `count` dithered patches.
    pub fn draw(source: &dyn PatchSource, stencil: &Stencil, count: usize, seed: Seed) -> Self {
        let blocks = source.draw_blocks(stencil, Reading::Dithered, count, seed);
        Self {
            blocks: blocks.into_iter().map(|block| block.pixels).collect(),
        }
    }

    /// The number of vectors, m.
    pub fn count(&self) -> usize {
        self.blocks.len() * ROWS
    }

    /// The length of each vector, n.
    pub fn size(&self) -> usize {
        self.blocks[0].len()
    }

    /// The mean of a function that gives a value for each row of a block.
    pub fn mean(&self, values: impl Fn(&[Column]) -> Column + Sync) -> f64 {
        let sums: Vec<f64> = self
            .blocks
            .par_iter()
            .map(|block| values(block).total(ROWS))
            .collect();
        sums.iter().sum::<f64>() / self.count() as f64
    }
}
