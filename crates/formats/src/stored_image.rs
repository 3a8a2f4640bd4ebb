//! One grey image, with its values as they were stored.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Position, Values};

/// A decoded image, or one channel or slice of it.
#[derive(Clone, Debug)]
pub struct StoredImage {
    /// Where it lies in its source.
    pub position: Position,
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// The pixels, in raster order.
    pub values: Values,
    /// The type that the values had in their file.
    pub depth: Depth,
    /// Whether the grey values are the luma of colours.
    pub luma: bool,
    /// Pixels all round that are not part of the scene.
    pub border: usize,
    /// Those of the user's no-data values that some pixel had.
    pub nodata_matched: Vec<f64>,
}

/// The type that values had in their file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Whole numbers.
    Integer {
        /// The bits of a sample.
        bits: u32,
        /// Whether they can be negative.
        signed: bool,
    },
    /// Floating-point numbers of any size.
    Float,
}

impl StoredImage {
    /// The values in raster order, with NaN for missing pixels.
    pub fn into_values(self) -> Vec<f64> {
        match self.values {
            Values::Whole { codes, offset } => widened(&codes, offset),
            Values::Real(values) => values,
        }
    }

    /// Makes every pixel missing that has one of `values`.
    pub fn mark_missing(&mut self, values: &[f64]) {
        if values.is_empty() {
            return;
        }
        if let Values::Whole { codes, offset } = &self.values {
            let is_marked = |&code: &u16| values.contains(&(offset + f64::from(code)));
            if codes.iter().any(is_marked) {
                self.values = Values::Real(widened(codes, *offset));
            }
        }
        if let Values::Real(pixels) = &mut self.values {
            let marked = pixels.iter_mut().filter(|pixel| values.contains(pixel));
            marked.for_each(|pixel| *pixel = f64::NAN);
        }
    }

    /// The image without the pixels that are not part of the scene.
    pub fn without_border(mut self) -> Self {
        let border = std::mem::take(&mut self.border);
        self.width -= 2 * border;
        self.height -= 2 * border;
        match &mut self.values {
            _ if border == 0 => {}
            Values::Whole { codes, .. } => trim(codes, self.width, self.height, border),
            Values::Real(values) => trim(values, self.width, self.height, border),
        }
        self
    }

    /// The memory that holds the pixels.
    pub fn bytes(&self) -> &[u8] {
        match &self.values {
            Values::Whole { codes, .. } => bytemuck::cast_slice(codes),
            Values::Real(values) => bytemuck::cast_slice(values),
        }
    }

    /// A hash of the size and values. Model files store it.
    pub fn fingerprint(&self) -> u64 {
        let offset = match self.values {
            Values::Whole { offset, .. } => offset.to_bits(),
            Values::Real(_) => 0,
        };
        xxh3_64_with_seed(self.bytes(), self.width as u64 ^ offset)
    }
}

fn widened(codes: &[u16], offset: f64) -> Vec<f64> {
    codes.iter().map(|&code| offset + f64::from(code)).collect()
}

/// Keeps the inner `width` × `height` values.
fn trim<T: Copy>(values: &mut Vec<T>, width: usize, height: usize, border: usize) {
    for row in 0..height {
        let start = (row + border) * (width + 2 * border) + border;
        values.copy_within(start..start + width, row * width);
    }
    values.truncate(width * height);
}

impl Depth {
    /// The fewest unsigned bits that hold `maximum`.
    pub(crate) fn up_to(maximum: u32) -> Self {
        Self::Integer {
            bits: u32::BITS - maximum.leading_zeros(),
            signed: false,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Integer { bits, signed } if signed => write!(formatter, "signed {bits}-bit"),
            Self::Integer { bits, .. } => write!(formatter, "{bits}-bit"),
            Self::Float => write!(formatter, "float"),
        }
    }
}
