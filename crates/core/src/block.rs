//! Patches in blocks, with one column for each pixel of the stencil.

use mirate_numerics::Column;

use crate::Stencil;

/// How a pixel's cell becomes a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A random point of the cell. Models are scored by their density there.
    Dithered,
    /// The centre of the cell. Models are scored by the probability that they give the cell.
    Centres,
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
        let cells = match reading {
            Reading::Dithered => None,
            Reading::Centres => Some(Box::new(BlockCells {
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
