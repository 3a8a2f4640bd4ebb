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

use crate::options::Axis;
use crate::{Axes, Cause, Depth, Number, is_whole};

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
    /// The samples, before scaling, that the file declares as missing.
    pub missing: Vec<RangeInclusive<f64>>,
    /// Pixels all round that are not part of the scene.
    pub border: usize,
    /// A hash of the name of its series, or 0 if the format has none.
    pub series: u64,
}

/// An axis that a file names, and its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dimension {
    pub axis: Axis,
    pub length: usize,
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
            series: 0,
        }
    }

    /// Grey samples along the axes that a file names, the slowest first. Axes of length 1 are
    /// dropped, as programs do not show them.
    pub fn stated(dimensions: &[Dimension], number: Number) -> Self {
        let is_shown = |dimension: &&Dimension| {
            dimension.length != 1 || matches!(dimension.axis, Axis::Row | Axis::Column)
        };
        let shown = dimensions.iter().filter(is_shown);
        let (axes, shape) = shown
            .map(|dimension| (dimension.axis, dimension.length))
            .unzip();
        Self {
            colour: Colour::Grey { alpha: None },
            ..Self::new(shape, Naming::Stated(Axes(axes)), number)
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

    /// The stack with names for its dimensions, which are used if they tell the rows and columns.
    pub fn with_names(mut self, names: &[impl AsRef<str>]) -> Self {
        if let Some(axes) = Axes::from_names(names).filter(|_| names.len() == self.shape.len()) {
            self.naming = Naming::Stated(axes);
            let is_colour = |name: &str| {
                ["rgb", "rgba", "color", "colour", "channel", "channels", "c"].contains(&name)
            };
            if !names
                .iter()
                .any(|name| is_colour(&name.as_ref().to_ascii_lowercase()))
            {
                self.colour = Colour::Grey { alpha: None };
            }
        }
        self
    }

    /// The stack whose samples stand for `gain × sample + offset`. A gain of 0 or NaN means no scale.
    pub fn scaled(mut self, gain: f64, offset: f64) -> Result<Self, Cause> {
        let offset = if offset.is_finite() { offset } else { 0.0 };
        if !gain.is_normal() || (gain == 1.0 && offset == 0.0) {
            return Ok(self);
        }
        self.depth = match self.depth {
            Depth::Integer { bits: 64, .. } if gain == 1.0 && !is_whole(offset.trunc()) => {
                let what = "an offset beyond 2⁵³, as of unsigned 64-bit FITS,";
                return Err(Cause::unsupported(what, "save it as signed integers"));
            }
            // FITS stores unsigned integers as signed ones with an offset, and signed bytes the other way round.
            Depth::Integer { bits, signed } if gain == 1.0 && is_whole(offset) => {
                let is_half_range = offset.abs() == f64::from(bits - 1).exp2();
                let signed = if is_half_range { offset < 0.0 } else { signed };
                Depth::Integer { bits, signed }
            }
            _ => Depth::Float,
        };
        self.scale = Some(Scale { gain, offset });
        Ok(self)
    }

    /// The length of an axis that the file names, or 1.
    pub fn length(&self, axis: Axis) -> usize {
        let (Naming::Fixed(axes) | Naming::Stated(axes)) = &self.naming else {
            return 1;
        };
        let position = axes.0.iter().position(|&named| named == axis);
        position.map_or(1, |position| self.shape[position])
    }

    /// The size of all samples, unless it overflows.
    pub fn bytes(&self) -> Option<usize> {
        let mut lengths = self.shape.iter();
        lengths.try_fold(self.number.bytes, |bytes, &length| {
            bytes.checked_mul(length)
        })
    }
}

impl Colour {
    /// The channel that is known to hold opacity.
    pub fn alpha(self) -> Option<usize> {
        match self {
            Self::Unstated => None,
            Self::Grey { alpha } | Self::Rgb { alpha } | Self::Cmyk { alpha } => alpha,
        }
    }
}

impl Dimension {
    pub fn new(axis: Axis, length: usize) -> Self {
        Self { axis, length }
    }

    /// The entries along all of `dimensions`, or `usize::MAX` if they are more.
    pub fn product(dimensions: &[Self]) -> usize {
        let lengths = dimensions.iter().map(|dimension| dimension.length);
        lengths.fold(1, usize::saturating_mul)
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
