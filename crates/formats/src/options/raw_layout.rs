//! The layout of a headerless file.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::stack::check_size;
use crate::{Interface, Number};

/// The images of a headerless file, written as `640x480:u16le`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RawLayout {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) number: Number,
}

impl FromStr for RawLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = || "write WIDTHxHEIGHT:TYPE, such as 640x480:u16le".to_owned();
        let (size, number) = text.split_once(':').ok_or_else(form)?;
        let (width, height) = size.split_once(['x', 'X', '×']).ok_or_else(form)?;
        let width = width.trim().parse().map_err(|_| form())?;
        let height = height.trim().parse().map_err(|_| form())?;
        check_size(width, height).map_err(|cause| cause.message(Interface::Config))?;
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
