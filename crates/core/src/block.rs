//! Patches in blocks, with one column for each pixel of the stencil.

use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use crate::{Seed, Stencil};

/// How a pixel's cell becomes a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A random point of the cell. Models are scored by their density there.
    Dithered,
    /// The centre of the cell. Models are scored by the probability that they give the cell.
    Centres,
}

/// Up to [`ROWS`] patches. Rows past `len` hold finite values that mean nothing.
#[derive(Clone, Debug)]
pub struct Block {
    /// The shape of the patches.
    pub stencil: Stencil,
    /// The number of patches.
    pub len: usize,
    /// One column for each offset of the stencil; the last is the target.
    pub pixels: Vec<Column>,
    /// Present when the pixels are read as [`Reading::Centres`].
    pub cells: Option<Box<BlockCells>>,
}

/// The cells of a block's targets, and of the pixels just before them.
#[derive(Clone, Debug)]
pub struct BlockCells {
    /// The width of the target's cell.
    pub width: Column,
    /// −1 if the target has the lowest level, 1 if it has the highest, else 0.
    pub end: Column,
    /// As `width`, for the previous pixel.
    pub previous_width: Column,
    /// As `end`, for the previous pixel.
    pub previous_end: Column,
}

impl Block {
    /// An empty block.
    pub fn new(stencil: &Stencil, reading: Reading) -> Self {
        let (width, end) = (Column::filled(1.0), Column::ZERO);
        let cells = || {
            Box::new(BlockCells {
                width,
                end,
                previous_width: width,
                previous_end: end,
            })
        };
        let cells = (reading == Reading::Centres).then(cells);
        Self {
            stencil: stencil.clone(),
            len: 0,
            pixels: Column::zeros(stencil.size()),
            cells,
        }
    }

    /// How the pixels are read.
    pub fn reading(&self) -> Reading {
        if self.cells.is_some() {
            Reading::Centres
        } else {
            Reading::Dithered
        }
    }

    /// The columns of the neighbours, u.
    pub fn neighbours(&self) -> &[Column] {
        &self.pixels[..self.pixels.len() - 1]
    }

    /// The column of the target, y.
    pub fn target(&self) -> &Column {
        &self.pixels[self.pixels.len() - 1]
    }
}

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
