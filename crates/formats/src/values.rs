//! The pixels of a stored image, in 16 bits wherever they fit.

use crate::Cause;
use crate::stack::with_capacity;

/// Up to here, an `f64` holds every whole number.
pub(crate) const MAX_WHOLE: f64 = (1u64 << 53) as f64;

const MAX_CODE: i64 = u16::MAX as i64;

/// Pixels in raster order. The same numbers take the same form, whatever type they had.
#[derive(Clone, Debug)]
pub enum Values {
    /// Whole numbers `offset + code`, none of them missing.
    Whole {
        /// One for each pixel.
        codes: Vec<u16>,
        /// Zero if the values lie in 0 to 65,535, and otherwise the least of them.
        offset: f64,
    },
    /// Any finite numbers, and NaN for missing pixels.
    Real(Vec<f64>),
}

/// Whether a value is an integer that an `f64` holds exactly.
pub fn is_whole(value: f64) -> bool {
    value == value as i64 as f64 && value.abs() <= MAX_WHOLE
}

impl Values {
    /// The numbers `base + code`.
    pub(crate) fn from_codes(mut codes: Vec<u16>, base: i64) -> Self {
        if base == 0 {
            return Self::Whole { codes, offset: 0.0 };
        }
        let low = base + i64::from(codes.iter().copied().fold(u16::MAX, u16::min));
        let high = base + i64::from(codes.iter().copied().fold(0, u16::max));
        let offset = if low >= 0 && high <= MAX_CODE { 0 } else { low };
        add(&mut codes, base - offset);
        let offset = offset as f64;
        Self::Whole { codes, offset }
    }

    /// The rows that `fill` gives in turn. Infinities become missing pixels.
    pub(crate) fn from_rows(
        width: usize,
        height: usize,
        mut fill: impl FnMut(usize, &mut [f64]),
    ) -> Result<Self, Cause> {
        let mut row = vec![0.0; width];
        let mut narrow = Narrow::new(with_capacity(width * height)?);
        for first_wide in 0..height {
            fill(first_wide, &mut row);
            if narrow.try_extend(&row) {
                continue;
            }
            let mut values = with_capacity(width * height)?;
            values.extend(narrow.into_values());
            values.extend(row.iter().map(canonical));
            for index in first_wide + 1..height {
                fill(index, &mut row);
                values.extend(row.iter().map(canonical));
            }
            return Ok(Self::Real(values));
        }
        add(&mut narrow.remainders, -narrow.low);
        Ok(Self::from_codes(narrow.remainders, narrow.low))
    }
}

/// Whole numbers that span at most 65,535. Their least and their remainders modulo 2¹⁶ fix them.
struct Narrow {
    remainders: Vec<u16>,
    low: i64,
    high: i64,
}

impl Narrow {
    fn new(remainders: Vec<u16>) -> Self {
        Self {
            remainders,
            low: i64::MAX,
            high: i64::MIN,
        }
    }

    /// Takes all of the row, or nothing.
    fn try_extend(&mut self, row: &[f64]) -> bool {
        let mut low = self.low;
        let mut high = self.high;
        for &value in row {
            if !is_whole(value) {
                return false;
            }
            low = low.min(value as i64);
            high = high.max(value as i64);
        }
        if high - low > MAX_CODE {
            return false;
        }
        self.low = low;
        self.high = high;
        let remainders = row.iter().map(|&value| value as i64 as u16);
        self.remainders.extend(remainders);
        true
    }

    fn into_values(self) -> impl Iterator<Item = f64> {
        let low = self.low;
        let value = move |remainder: u16| low + i64::from(remainder.wrapping_sub(low as u16));
        self.remainders.into_iter().map(move |r| value(r) as f64)
    }
}

/// Adds modulo 2¹⁶.
fn add(codes: &mut [u16], amount: i64) {
    for code in codes {
        *code = code.wrapping_add(amount as u16);
    }
}

/// One NaN stands for all that is not finite, and adding zero turns −0 into 0.
fn canonical(&value: &f64) -> f64 {
    if value.is_finite() {
        value + 0.0
    } else {
        f64::NAN
    }
}
