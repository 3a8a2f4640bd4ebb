//! The names of an array's axes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One letter for each axis of an array: `y` rows, `x` columns, `c` channels, and `n` images,
/// `z` slices or `t` frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Axes(pub(crate) Vec<Axis>);

/// What changes along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Axis {
    Image = b'n',
    Slice = b'z',
    Frame = b't',
    Channel = b'c',
    Row = b'y',
    Column = b'x',
}

impl Axis {
    pub fn from_letter(letter: char) -> Option<Self> {
        use Axis::*;
        let all = [Image, Slice, Frame, Channel, Row, Column];
        all.into_iter()
            .find(|axis| axis.letter() == letter.to_ascii_lowercase())
    }

    /// The axis that a dimension's name stands for in xarray, NetCDF or HDF5.
    fn from_name(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "y" | "row" | "rows" | "height" | "lat" | "latitude" | "rlat" | "northing"
            | "south_north" => Self::Row,
            "x" | "col" | "cols" | "column" | "columns" | "width" | "lon" | "longitude"
            | "rlon" | "easting" | "west_east" => Self::Column,
            "c" | "channel" | "channels" | "band" | "bands" | "rgb" | "rgba" | "color"
            | "colour" | "wavelength" => Self::Channel,
            "z" | "slice" | "depth" | "level" | "lev" => Self::Slice,
            "t" | "time" | "frame" => Self::Frame,
            _ => Self::Image,
        }
    }

    /// Whether a step along this axis leads to another image.
    pub fn is_stacked(self) -> bool {
        matches!(self, Self::Image | Self::Slice | Self::Frame)
    }

    pub fn letter(self) -> char {
        char::from(self as u8)
    }
}

impl Axes {
    /// Axes that the code spells out.
    pub(crate) fn of(letters: &str) -> Self {
        Self(letters.chars().filter_map(Axis::from_letter).collect())
    }

    /// The axes of named dimensions, if the names tell the rows and columns.
    pub(crate) fn from_names(names: &[impl AsRef<str>]) -> Option<Self> {
        let axes = names.iter().map(|name| Axis::from_name(name.as_ref()));
        Self::checked(axes.collect())
    }

    /// The axes, if they have rows and columns once, and channels at most once.
    pub(crate) fn checked(axes: Vec<Axis>) -> Option<Self> {
        let count = |wanted| axes.iter().filter(|&&axis| axis == wanted).count();
        let is_image = count(Axis::Row) == 1 && count(Axis::Column) == 1;
        (is_image && count(Axis::Channel) <= 1).then_some(Self(axes))
    }
}

impl FromStr for Axes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let axes: Option<Vec<Axis>> = text.chars().map(Axis::from_letter).collect();
        axes.and_then(Self::checked).ok_or_else(|| {
            "give one letter an axis, such as nyx or yxc: y rows, x columns, c channels, n images, z slices, t frames"
                .into()
        })
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let letters: String = self.0.iter().map(|axis| axis.letter()).collect();
        letters.fmt(formatter)
    }
}
