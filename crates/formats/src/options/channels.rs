//! Which channels of an image are read.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

const SYNTAX: &str = "channel takes r, g, b or a number from 0; a list of those; or all";

/// The channels to read in place of the luma. Several are modelled together, each given those before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub enum Channels {
    /// Every channel but opacity. Of red, green and blue, green comes first.
    All,
    /// These, counted from 0.
    Listed(Vec<usize>),
}

/// The forms in JSON and TOML.
#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "channel is a number from 0, \"r\", \"g\" or \"b\", a list of those, or \"all\""
)]
enum Written {
    Number(usize),
    Text(String),
    List(Vec<Written>),
}

impl Channels {
    /// Whether these can be more than one.
    pub fn are_several(&self) -> bool {
        !matches!(self, Self::Listed(channels) if channels.len() == 1)
    }
}

impl From<usize> for Channels {
    fn from(channel: usize) -> Self {
        Self::Listed(vec![channel])
    }
}

impl FromStr for Channels {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        if text == "all" {
            return Ok(Self::All);
        }
        let channels: Option<Vec<usize>> = text.split(',').map(number_of).collect();
        let channels = channels.ok_or(SYNTAX)?;
        match channels.iter().duplicates().next() {
            Some(channel) => Err(format!("channel {channel} is listed twice")),
            None => Ok(Self::Listed(channels)),
        }
    }
}

fn number_of(name: &str) -> Option<usize> {
    match name.trim() {
        "r" | "red" => Some(0),
        "g" | "green" => Some(1),
        "b" | "blue" => Some(2),
        number => number.parse().ok(),
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All => "all".fmt(formatter),
            Self::Listed(channels) => channels.iter().join(",").fmt(formatter),
        }
    }
}

impl Written {
    fn text(&self) -> String {
        match self {
            Self::Number(channel) => channel.to_string(),
            Self::Text(text) => text.clone(),
            Self::List(entries) => entries.iter().map(Self::text).join(","),
        }
    }
}

impl TryFrom<Written> for Channels {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.text().parse()
    }
}

impl From<Channels> for Written {
    fn from(channels: Channels) -> Self {
        match channels {
            Channels::All => Self::Text(channels.to_string()),
            Channels::Listed(list) if list.len() == 1 => Self::Number(list[0]),
            Channels::Listed(list) => Self::List(list.into_iter().map(Self::Number).collect()),
        }
    }
}
