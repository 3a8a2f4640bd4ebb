//! Arrays in memory.

use std::ops::Range;

use crate::readers::jpeg;
use crate::stack::{Colour, Cutter, Naming, Slab, Stack, Store};
use crate::{Cause, Number, ReadError};

/// An array of real numbers in memory.
///
/// Three axes are a stack along the first, or one colour image if the last has 4 entries or fewer.
#[derive(Clone, Debug)]
pub struct Array {
    stack: Stack,
    samples: Slab<'static>,
}

/// What the channels of a picture are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    /// Grey or RGB, and with 2 or 4 channels, opacity.
    Light,
    /// Three bytes of luma and chroma, as in JPEG.
    YCbCr,
    /// Four inks.
    Cmyk,
}

impl Array {
    /// The array of the given shape, from its bytes with the last axis running fastest.
    pub fn new(shape: &[usize], number: Number, bytes: Vec<u8>) -> Result<Self, ReadError> {
        let stack = Stack::new(shape.to_vec(), Naming::StackedFirst, number);
        if stack.bytes() != Some(bytes.len()) {
            return Err(misfit("values", shape));
        }
        let samples = bytes.into();
        Ok(Self { stack, samples })
    }

    /// The array of the given shape, from its values with the last axis running fastest.
    pub fn from_values(shape: &[usize], values: &[f64]) -> Result<Self, ReadError> {
        let number = Number {
            kind: 'f',
            bytes: size_of::<f64>(),
            big_endian: cfg!(target_endian = "big"),
        };
        Self::new(shape, number, bytemuck::cast_slice(values).to_vec())
    }

    /// The array with the entries missing for which `masked` is true.
    pub fn with_mask(mut self, masked: Vec<bool>) -> Result<Self, ReadError> {
        if masked.len() * self.stack.number.bytes != self.samples.bytes.len() {
            return Err(misfit("flags of the mask", &self.stack.shape));
        }
        self.samples.masked = masked.into();
        Ok(self)
    }

    /// The array with names for its axes, such as `time`, `lat` and `lon`. They are used if they
    /// tell the rows and columns.
    pub fn with_dimensions(mut self, names: &[impl AsRef<str>]) -> Self {
        self.stack = self.stack.with_names(names);
        self
    }

    /// The array as one picture of rows, columns and perhaps channels, to be read as its file would be.
    pub fn into_picture(mut self, picture: Picture) -> Result<Self, ReadError> {
        let (height, width, channels) = match self.stack.shape[..] {
            [height, width] => (height, width, 1),
            [height, width, channels @ 1..=4] => (height, width, channels),
            _ => return Err(misfit("pixels of a picture", &self.stack.shape)),
        };
        self.stack = Stack::picture(width, height, channels, self.stack.number);
        match picture {
            Picture::Light => {}
            Picture::YCbCr => jpeg::to_rgb(self.samples.bytes.to_mut()),
            Picture::Cmyk => self.stack.colour = Colour::Cmyk { alpha: None },
        }
        Ok(self)
    }

    pub(crate) fn read(&self, cutter: &mut Cutter) -> Result<(), Cause> {
        cutter.cut(&self.stack, &mut &*self)
    }
}

impl Store for &Array {
    fn read(&mut self, samples: Range<usize>) -> Result<Slab<'_>, Cause> {
        Ok(self.samples.part(samples, self.stack.number.bytes))
    }
}

fn misfit(what: &str, shape: &[usize]) -> ReadError {
    ReadError {
        name: "array".into(),
        cause: Cause::NoImages(format!(
            "the {what} do not fill an array of shape {shape:?}"
        )),
    }
}
