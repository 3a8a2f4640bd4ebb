//! What a fitted model can do. Each method is called once for a block.

use mirate_numerics::Column;

use crate::{Block, Mixture, Reading};

/// A density p(x) of whole patches.
pub trait Joint: Sync {
    /// ln p(x) for each row.
    fn log_density(&self, x: &[Column]) -> Column;
}

/// A distribution p(y | u) of a pixel given its neighbours.
pub trait Conditional: Sync {
    /// How the model's blocks must be read.
    fn reading(&self) -> Reading;

    /// A scorer in its initial state, for one image.
    fn scorer(&self) -> Box<dyn Scorer + '_>;
}

/// A conditional model on its way through one image, in raster order.
pub trait Scorer: Send {
    /// Predicts each target of `block` from its neighbours, without looking at any target.
    fn predict(&mut self, block: &Block) -> &Mixture;

    /// Learns from the targets of the block that was just predicted, if the model adapts.
    fn learn(&mut self, _block: &Block) {}
}
