//! An image as the signs of its mixed differences, which exposure and mild noise leave alone.
//!
//! ```text
//! d(y, x) = v(y, x) − v(y, x + 2) − v(y + 2, x) + v(y + 2, x + 2)
//! ```
//!
//! Ramps, horizons, column noise and colour mosaics, which unrelated images share, all give d = 0.

use std::array;

use mirate_core::Seed;

/// The step of the differences.
pub(super) const LAG: usize = 2;
/// The most signs along each side.
pub(super) const SIDE: usize = 32;
/// Standard errors that rule out chance among millions of pairs, though signs are not independent.
const SIGNIFICANT: f32 = 8.0;

/// One word for each row, whose lowest bit is the last column.
type Bitmap = [u32; SIDE];

/// A grid of signs.
#[derive(Clone, Debug)]
pub(super) struct Signs {
    positive: Bitmap,
    nonzero: Bitmap,
    height: usize,
    width: usize,
    count: f32,
    /// About how many of the signs are independent. A smooth image has few.
    degrees_of_freedom: f32,
}

impl Signs {
    /// The signs of `difference(row, column)`, for up to [`SIDE`] of each. NaN has no sign.
    pub fn new(height: usize, width: usize, difference: impl Fn(usize, usize) -> f32) -> Self {
        let mut positive = [0; SIDE];
        let mut negative = [0; SIDE];
        for row in 0..height {
            for column in 0..width {
                let value = difference(row, column);
                positive[row] = positive[row] << 1 | u32::from(value > 0.0);
                negative[row] = negative[row] << 1 | u32::from(value < 0.0);
            }
        }
        let nonzero: Bitmap = array::from_fn(|row| positive[row] | negative[row]);
        let count = nonzero
            .iter()
            .map(|word| word.count_ones())
            .sum::<u32>()
            .max(1) as f32;
        // Independent signs start a new run at every second step.
        let independence = |runs: fn(&Bitmap) -> u32| {
            (2.0 * (runs(&positive) + runs(&negative)) as f32 / count).min(1.0)
        };
        let degrees_of_freedom = count * independence(runs_across) * independence(runs_down);
        Self {
            positive,
            nonzero,
            height,
            width,
            count,
            degrees_of_freedom,
        }
    }

    /// From −1 to 1, and near 0 for unrelated images.
    #[inline(always)]
    pub fn correlation(&self, other: &Self) -> f32 {
        let mut common = 0;
        let mut opposed = 0;
        for row in 0..SIDE {
            let in_both = self.nonzero[row] & other.nonzero[row];
            common += in_both.count_ones();
            opposed += (in_both & (self.positive[row] ^ other.positive[row])).count_ones();
        }
        (common as f32 - 2.0 * opposed as f32) / (self.count * other.count).sqrt()
    }

    /// The correlation that chance cannot explain.
    pub fn beyond_chance(&self, other: &Self) -> f32 {
        SIGNIFICANT / self.degrees_of_freedom.min(other.degrees_of_freedom).sqrt()
    }

    /// The signs of the image under each mirroring and quarter turn, starting with none.
    pub fn orientations(&self) -> [Self; 8] {
        let mut current = self.clone();
        array::from_fn(|step| {
            let next = if step % 2 == 0 {
                current.upside_down()
            } else {
                current.transposed()
            };
            std::mem::replace(&mut current, next)
        })
    }

    /// A hash of which signs are positive.
    pub fn hash(&self) -> u64 {
        let mix = |seed: Seed, &word: &u32| seed.index(word.into());
        self.positive.iter().fold(Seed::new(0), mix).bits()
    }

    /// Mirroring turns each d into −d.
    fn upside_down(&self) -> Self {
        let mut flipped = self.clone();
        flipped.positive = array::from_fn(|row| self.nonzero[row] & !self.positive[row]);
        flipped.positive[..self.height].reverse();
        flipped.nonzero[..self.height].reverse();
        flipped
    }

    fn transposed(&self) -> Self {
        let transpose = |bitmap: &Bitmap| {
            let mut columns = [0; SIDE];
            for word in &bitmap[..self.height] {
                for (column, bit) in columns.iter_mut().zip((0..self.width).rev()) {
                    *column = *column << 1 | (word >> bit & 1);
                }
            }
            columns
        };
        Self {
            positive: transpose(&self.positive),
            nonzero: transpose(&self.nonzero),
            height: self.width,
            width: self.height,
            ..*self
        }
    }
}

fn runs_across(bitmap: &Bitmap) -> u32 {
    bitmap
        .iter()
        .map(|word| (word & !(word >> 1)).count_ones())
        .sum()
}

fn runs_down(bitmap: &Bitmap) -> u32 {
    let starts = bitmap
        .array_windows()
        .map(|[above, word]| (word & !above).count_ones());
    bitmap[0].count_ones() + starts.sum::<u32>()
}

/// d, from the levels at its four corners in raster order.
#[inline(always)]
pub(super) fn difference([a, b, c, d]: [u16; 4]) -> i32 {
    i32::from(a) - i32::from(b) - i32::from(c) + i32::from(d)
}
