//! What a user can say about files that do not describe themselves.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Number;

/// How files become grey images. The default suits most.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The channel to take from colour images, counted from 0, in place of their luma.
    pub channel: Option<usize>,
    /// A stored value that marks missing pixels.
    pub nodata: Option<f64>,
    /// The meaning of an array's axes.
    pub axes: Option<Axes>,
    /// The array to read from `.npz` and `.mat` files.
    pub variable: Option<String>,
    /// The layout of headerless files.
    pub raw: Option<RawLayout>,
    /// Whether to leave out unreadable files in place of stopping.
    pub skip_unreadable: bool,
}

/// One letter for each axis of an array: `y` rows, `x` columns, `c` channels, `n` images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Axes(pub(super) String);

impl FromStr for Axes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let letters = text.to_ascii_lowercase();
        let count = |letter| letters.matches(letter).count();
        if count('y') == 1
            && count('x') == 1
            && count('c') <= 1
            && 2 + count('c') + count('n') == letters.len()
        {
            return Ok(Self(letters));
        }
        Err(
            "give one letter an axis, such as nyx or yxc: y rows, x columns, c channels, n images"
                .into(),
        )
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The frames of a headerless file, written as `640x480:u16le`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RawLayout {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) number: Number,
}

impl FromStr for RawLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = || "write WIDTHxHEIGHT:TYPE, such as 640x480:u16le".to_owned();
        let (size, number) = text.split_once(':').ok_or_else(form)?;
        let (width, height) = size.split_once(['x', 'X', '×']).ok_or_else(form)?;
        let side = |side: &str| side.trim().parse().map_err(|_| form());
        let (width, height) = (side(width)?, side(height)?);
        super::check_size(width, height).map_err(|fault| fault.to_string())?;
        Ok(Self {
            width,
            height,
            number: number.parse()?,
        })
    }
}

impl fmt::Display for RawLayout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}x{}:{}", self.width, self.height, self.number)
    }
}

macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )*};
}

stored_as_text!(Axes, RawLayout);
