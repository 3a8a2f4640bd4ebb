//! Sums over pixels, which add up across images and become means at the end.

use std::iter::Sum;
use std::ops::AddAssign;

use mirate_core::Bits;

/// The sum of a quantity in nats over some pixels, and their number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    /// The sum.
    pub nats: f64,
    /// The number of pixels, or any weight.
    pub pixels: f64,
}

impl Total {
    /// The mean in bits, unless there are no pixels.
    pub fn mean(self) -> Option<Bits> {
        (self.pixels > 0.0).then(|| Bits::from_nats(self.nats / self.pixels))
    }
}

impl AddAssign for Total {
    fn add_assign(&mut self, other: Self) {
        self.nats += other.nats;
        self.pixels += other.pixels;
    }
}

impl Sum for Total {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        let mut sum = Self::default();
        for total in totals {
            sum += total;
        }
        sum
    }
}
