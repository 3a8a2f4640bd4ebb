//! The two ways in which targets lie in the lanes of a vector.

use mirate_numerics::simd::WIDEST_VECTOR;

use super::column_sums::SIDE;

/// Where one vector of targets is, in the buffers of a local fit.
pub(super) trait Site: Copy {
    /// Its first lane's distance from the first target of a window.
    fn in_window(self) -> usize;

    /// Its first lane's place among the sums of the columns that lie `across` from the targets.
    fn in_sums(self, across: i32) -> usize;
}

/// Targets that follow each other in a row, from the one that has this number.
#[derive(Clone, Copy)]
pub(super) struct InRun(pub usize);

/// Targets in different rows, each of which moves one column at a step. The sums are kept in a ring.
#[derive(Clone, Copy)]
pub(super) struct InFront {
    pub first_lane: usize,
    pub step: usize,
}

impl InFront {
    pub const RING: usize = 2 * SIDE + 1;
}

impl Site for InRun {
    #[inline(always)]
    fn in_window(self) -> usize {
        self.0
    }

    #[inline(always)]
    fn in_sums(self, across: i32) -> usize {
        self.0 + (SIDE as i32 + across) as usize
    }
}

impl Site for InFront {
    #[inline(always)]
    fn in_window(self) -> usize {
        self.first_lane
    }

    #[inline(always)]
    fn in_sums(self, across: i32) -> usize {
        let slot = (self.step + (SIDE as i32 + across) as usize) % Self::RING;
        slot * WIDEST_VECTOR + self.first_lane
    }
}
