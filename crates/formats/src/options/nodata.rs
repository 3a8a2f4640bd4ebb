//! Which stored values mark missing pixels.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Which stored values mark missing pixels. NaN, infinities, masks and full transparency always do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<Written>", into = "Option<Written>")]
pub enum Nodata {
    /// Those that a file declares, and fill values that are detected.
    #[default]
    Auto,
    /// No value, not even one that a file declares.
    None,
    /// These, and those that a file declares.
    Values(Vec<f64>),
}

/// The forms in JSON and TOML. `Auto` is null, or left out.
#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "nodata is a number, a list of numbers, or \"none\""
)]
enum Written {
    One(f64),
    Several(Vec<f64>),
    Text(String),
}

impl Nodata {
    /// The values that the user gave.
    pub fn values(&self) -> &[f64] {
        match self {
            Self::Values(values) => values,
            Self::Auto | Self::None => &[],
        }
    }

    /// This choice, or `other` if none was made.
    pub fn or(&self, other: &Self) -> Self {
        match self {
            Self::Auto => other.clone(),
            _ => self.clone(),
        }
    }
}

impl FromIterator<f64> for Nodata {
    /// NaN and infinities are dropped: they are missing anyway, and JSON cannot hold them.
    fn from_iter<I: IntoIterator<Item = f64>>(given: I) -> Self {
        let mut values = Vec::new();
        for value in given {
            if value.is_finite() && !values.contains(&value) {
                values.push(value);
            }
        }
        match values.is_empty() {
            true => Self::Auto,
            false => Self::Values(values),
        }
    }
}

impl FromStr for Nodata {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "none" => Ok(Self::None),
            list => {
                let values = list.split(',').map(|value| value.trim().parse::<f64>());
                let nodata: Result<Self, _> = values.collect();
                nodata.map_err(|_| "nodata takes numbers, such as 0,-9999, or none alone".into())
            }
        }
    }
}

impl fmt::Display for Nodata {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => "auto".fmt(formatter),
            Self::None => "none".fmt(formatter),
            Self::Values(values) => {
                let values: Vec<String> = values.iter().map(f64::to_string).collect();
                values.join(",").fmt(formatter)
            }
        }
    }
}

impl TryFrom<Option<Written>> for Nodata {
    type Error = String;

    fn try_from(written: Option<Written>) -> Result<Self, String> {
        match written {
            None => Ok(Self::Auto),
            Some(Written::One(value)) => Ok(Self::from_iter([value])),
            Some(Written::Several(values)) => Ok(Self::from_iter(values)),
            Some(Written::Text(text)) => text.parse(),
        }
    }
}

impl From<Nodata> for Option<Written> {
    fn from(nodata: Nodata) -> Self {
        match nodata {
            Nodata::Auto => None,
            Nodata::None => Some(Written::Text(nodata.to_string())),
            Nodata::Values(values) if values.len() == 1 => Some(Written::One(values[0])),
            Nodata::Values(values) => Some(Written::Several(values)),
        }
    }
}
