//! One grey image, with its values as they were stored.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Up to here, an `f64` holds every whole number.
pub const MAX_WHOLE: f64 = (1u64 << 53) as f64;

/// A decoded image.
#[derive(Clone, Debug)]
pub struct StoredImage {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    pub values: Values,
    pub depth: Depth,
    /// Whether the grey values are the luma of colours.
    pub luma: bool,
    /// Pixels all round that are not part of the scene.
    pub border: usize,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// Whole numbers `offset + code`, none of them missing.
    Whole { codes: Vec<u16>, offset: f64 },
    /// Any finite numbers, and NaN for missing pixels.
    Real(Vec<f64>),
}

/// The type that the values had in their file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Integer { bits: u32, signed: bool },
    Float,
}

impl StoredImage {
    /// The values in raster order, with NaN for missing pixels.
    pub fn into_values(self) -> Vec<f64> {
        match self.values {
            Values::Whole { codes, offset } => {
                codes.iter().map(|&code| offset + f64::from(code)).collect()
            }
            Values::Real(values) => values,
        }
    }

    pub fn without_border(mut self) -> Self {
        fn trim<T: Copy>(values: &mut Vec<T>, width: usize, height: usize, border: usize) {
            for row in 0..height {
                let start = (row + border) * (width + 2 * border) + border;
                values.copy_within(start..start + width, row * width);
            }
            values.truncate(width * height);
        }
        let border = std::mem::take(&mut self.border);
        (self.width, self.height) = (self.width - 2 * border, self.height - 2 * border);
        match &mut self.values {
            _ if border == 0 => {}
            Values::Whole { codes, .. } => trim(codes, self.width, self.height, border),
            Values::Real(values) => trim(values, self.width, self.height, border),
        }
        self
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.values {
            Values::Whole { codes, .. } => bytemuck::cast_slice(codes),
            Values::Real(values) => bytemuck::cast_slice(values),
        }
    }

    /// A hash of the size and values.
    pub fn fingerprint(&self) -> u64 {
        let offset = if let Values::Whole { offset, .. } = self.values {
            offset.to_bits()
        } else {
            0
        };
        xxh3_64_with_seed(self.bytes(), self.width as u64 ^ offset)
    }
}

impl Values {
    /// The compact form, if the values allow it.
    pub fn narrowed(values: Vec<f64>) -> Self {
        if !values.iter().all(|&value| is_whole(value)) {
            return Self::Real(values);
        }
        let range =
            |(low, high): (i64, i64), &value: &f64| (low.min(value as i64), high.max(value as i64));
        let (low, high) = values.iter().fold((i64::MAX, i64::MIN), range);
        if high.saturating_sub(low) > i64::from(u16::MAX) {
            return Self::Real(values);
        }
        let offset = if low >= 0 && high <= i64::from(u16::MAX) {
            0.0
        } else {
            low as f64
        };
        Self::Whole {
            codes: values.iter().map(|value| (value - offset) as u16).collect(),
            offset,
        }
    }
}

pub fn is_whole(value: f64) -> bool {
    value == value as i64 as f64 && value.abs() <= MAX_WHOLE
}

impl fmt::Display for Depth {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer {
                bits,
                signed: false,
            } => write!(formatter, "{bits}-bit"),
            Self::Integer { bits, signed: true } => write!(formatter, "signed {bits}-bit"),
            Self::Float => write!(formatter, "float"),
        }
    }
}
