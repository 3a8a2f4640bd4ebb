//! Patches in blocks, with one column for each pixel of the stencil.

use mirate_numerics::Column;

use crate::{Stencil, Surroundings};

/// How a pixel's cell becomes a number, and how much of the past is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A random point of the cell. Models are scored by their density there.
    Dithered,
    /// The centre of the cell. Models are scored by the probability that they give the cell.
    Centres,
    /// The same, together with the [`Surroundings`] of each target.
    Surroundings,
}

/// Up to [`ROWS`](mirate_numerics::ROWS) patches. Rows past `len` hold finite values that mean nothing.
#[derive(Clone, Debug)]
pub struct Block {
    /// The shape of the patches.
    pub stencil: Stencil,
    /// The number of patches.
    pub len: usize,
    /// One column for each offset of the stencil; the last is the target.
    pub pixels: Vec<Column>,
    /// Present unless the pixels are dithered.
    pub cells: Option<Box<BlockCells>>,
    /// Present for [`Reading::Surroundings`].
    pub surroundings: Option<Box<Surroundings>>,
}

/// The cells of a block's targets, and of the pixels just before them.
#[derive(Clone, Debug)]
pub struct BlockCells {
    /// The target's level.
    pub level: Column,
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
        let cells = match reading {
            Reading::Dithered => None,
            Reading::Centres | Reading::Surroundings => Some(Box::new(BlockCells {
                level: Column::ZERO,
                width: Column::filled(1.0),
                end: Column::ZERO,
                previous_width: Column::filled(1.0),
                previous_end: Column::ZERO,
            })),
        };
        Self {
            stencil: stencil.clone(),
            len: 0,
            pixels: Column::zeros(stencil.size()),
            cells,
            surroundings: (reading == Reading::Surroundings)
                .then(|| Box::new(Surroundings::new(stencil))),
        }
    }

    /// How the pixels are read.
    pub fn reading(&self) -> Reading {
        match (&self.cells, &self.surroundings) {
            (None, _) => Reading::Dithered,
            (_, None) => Reading::Centres,
            _ => Reading::Surroundings,
        }
    }

    /// The columns of the neighbours, u.
    pub fn neighbours(&self) -> &[Column] {
        &self.pixels[..self.pixels.len() - 1]
    }

    /// The levels that each target may copy.
    pub fn candidates(&self) -> &[Column] {
        self.surroundings
            .as_ref()
            .map_or(&[], |surroundings| &surroundings.candidates)
    }

    /// The column of the target, y.
    pub fn target(&self) -> &Column {
        &self.pixels[self.pixels.len() - 1]
    }
}
