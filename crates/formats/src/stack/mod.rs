//! Samples with named axes, which every reader gives, and how they are cut into images.

mod cutter;
mod naming;
mod plan;
mod store;

use std::ops::RangeInclusive;

pub(crate) use cutter::Cutter;
pub(crate) use naming::Naming;
pub(crate) use plan::Extent;
pub(crate) use store::{Paged, Slab, Store, Stream, with_capacity, zeroed};

use crate::{Axes, Cause, Depth, Number};

/// The most pixels that one image may have: about 23,000 × 23,000.
const MAX_PIXELS: usize = 1 << 29;

/// What a file says about an array of samples. A [`Store`] holds the samples themselves.
#[derive(Clone, Debug)]
pub(crate) struct Stack {
    pub shape: Vec<usize>,
    pub naming: Naming,
    /// Whether the first axis runs fastest in the store, not the last.
    pub column_major: bool,
    pub number: Number,
    pub depth: Depth,
    pub colour: Colour,
    pub scale: Option<Scale>,
    /// The values, after scaling, that the file declares as missing.
    pub missing: Vec<RangeInclusive<f64>>,
    /// Pixels all round that are not part of the scene.
    pub border: usize,
}

/// What the channels of a pixel mean. `alpha` is the channel that holds opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Colour {
    /// The source does not say, so their number decides.
    Unstated,
    /// Grey, or measurements that do not add up to a colour.
    Grey { alpha: Option<usize> },
    /// Red, green and blue come first.
    Rgb { alpha: Option<usize> },
    /// Cyan, magenta, yellow and black come first.
    Cmyk { alpha: Option<usize> },
}

/// A sample stands for `gain × sample + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub gain: f64,
    pub offset: f64,
}

impl Stack {
    /// Plain numbers, with the last axis running fastest.
    pub fn new(shape: Vec<usize>, naming: Naming, number: Number) -> Self {
        Self {
            shape,
            naming,
            column_major: false,
            number,
            depth: number.depth(),
            colour: Colour::Unstated,
            scale: None,
            missing: Vec::new(),
            border: 0,
        }
    }

    /// One image of a format for pictures: grey or RGB, and with 2 or 4 channels, opacity.
    pub fn picture(width: usize, height: usize, channels: usize, number: Number) -> Self {
        let alpha = matches!(channels, 2 | 4).then_some(channels - 1);
        let naming = Naming::Fixed(Axes::of("yxc"));
        Self {
            colour: match channels {
                ..3 => Colour::Grey { alpha },
                _ => Colour::Rgb { alpha },
            },
            ..Self::new(vec![height, width, channels], naming, number)
        }
    }

    /// The size of all samples, unless it overflows.
    pub fn bytes(&self) -> Option<usize> {
        let mut lengths = self.shape.iter();
        lengths.try_fold(self.number.bytes, |bytes, &length| {
            bytes.checked_mul(length)
        })
    }
}

impl Scale {
    pub fn apply(self, sample: f64) -> f64 {
        self.gain * sample + self.offset
    }
}

pub(crate) fn check_size(width: usize, height: usize) -> Result<(), Cause> {
    match width.checked_mul(height) {
        Some(0) => Err(Cause::NoImages("the image has no pixels".into())),
        Some(..=MAX_PIXELS) => Ok(()),
        _ => Err(Cause::TooLarge(format!(
            "{width}×{height} pixels is too large: the limit is {MAX_PIXELS} pixels an image"
        ))),
    }
}
