//! A picture as the signs of its mixed differences, which exposure and mild noise leave alone.
//!
//! ```text
//! d(y, x) = v(y, x) − v(y, x + 2) − v(y + 2, x) + v(y + 2, x + 2)
//! ```
//!
//! Ramps, horizons, column noise and colour mosaics, which unrelated pictures share, all give d = 0.

/// The step of the differences.
pub(super) const LAG: usize = 2;
/// The most signs along each side.
pub(super) const SIDE: usize = 32;
/// Standard errors that rule out chance among millions of pairs, though signs are not independent.
const SIGNIFICANT: f32 = 8.0;

/// One bit for each place, and one word for each row.
#[derive(Clone, Debug)]
pub(super) struct Signs {
    positive: [u32; SIDE],
    nonzero: [u32; SIDE],
    count: f32,
    /// About how many of the signs are independent. A smooth picture has few.
    freedom: f32,
}

impl Signs {
    /// The signs of up to [`SIDE`] rows of as many differences. NaN has no sign.
    pub fn new(rows: impl Iterator<Item = impl Iterator<Item = f32>>) -> Self {
        let (mut positive, mut negative) = ([0u32; SIDE], [0u32; SIDE]);
        for (row, differences) in rows.enumerate() {
            (positive[row], negative[row]) =
                differences.fold((0, 0), |(positive, negative), difference| {
                    (
                        positive << 1 | u32::from(difference > 0.0),
                        negative << 1 | u32::from(difference < 0.0),
                    )
                });
        }
        let (mut count, mut across, mut down) = (0, 0, 0);
        for plane in [&positive, &negative] {
            for (word, above) in plane.iter().zip([&0].into_iter().chain(plane)) {
                count += word.count_ones();
                across += (word & !(word >> 1)).count_ones();
                down += (word & !above).count_ones();
            }
        }
        // Independent signs change at every second step.
        let count = count.max(1) as f32;
        let independence = |changes: u32| (2.0 * changes as f32 / count).min(1.0);
        let nonzero = std::array::from_fn(|row| positive[row] | negative[row]);
        Self {
            positive,
            nonzero,
            count,
            freedom: count * independence(across) * independence(down),
        }
    }

    /// From −1 to 1, and near 0 for unrelated pictures.
    #[inline(always)]
    pub fn correlation(&self, other: &Self) -> f32 {
        let (mut both, mut opposed) = (0, 0);
        for row in 0..SIDE {
            let shared = self.nonzero[row] & other.nonzero[row];
            both += shared.count_ones();
            opposed += (shared & (self.positive[row] ^ other.positive[row])).count_ones();
        }
        (both as f32 - 2.0 * opposed as f32) / (self.count * other.count).sqrt()
    }

    /// The correlation that chance cannot explain.
    pub fn beyond_chance(&self, other: &Self) -> f32 {
        SIGNIFICANT / self.freedom.min(other.freedom).sqrt()
    }
}

/// d, from the levels at its four corners in raster order.
#[inline(always)]
pub(super) fn difference([a, b, c, d]: [u16; 4]) -> i32 {
    i32::from(a) - i32::from(b) - i32::from(c) + i32::from(d)
}
