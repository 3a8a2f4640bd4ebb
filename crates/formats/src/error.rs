//! Why a file or an array cannot be read.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use crate::{Axes, Interface};

/// A source that cannot be read. Its message is one line, and names the source.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message(Interface::Config))]
pub struct ReadError {
    /// The file or array.
    pub name: String,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a source.
#[derive(Debug)]
#[non_exhaustive]
pub enum Cause {
    /// The path could not be opened or listed.
    Io(io::Error),
    /// The file is cut short, or breaks the rules of its format.
    Damaged(String),
    /// The file may be valid, but there is no reader for its kind.
    Unsupported(String),
    /// The content is not images.
    NoImages(String),
    /// An image or array is past a limit.
    TooLarge(String),
    /// A decoder panicked, with this message.
    DecoderFailed(String),
    /// The shape does not tell which axes are rows and columns.
    AmbiguousAxes {
        /// The length of each axis.
        shape: Vec<usize>,
        /// The likeliest meaning.
        likely: Axes,
    },
    /// The given axes are too many or too few.
    WrongAxes {
        /// The length of each axis.
        shape: Vec<usize>,
        /// What was given.
        given: Axes,
    },
    /// The channels are not colours, and none was chosen; or the chosen one does not exist.
    NeedsChannel {
        /// The number of channels.
        count: usize,
        /// What was chosen.
        given: Option<usize>,
        /// The axes under which each channel is an image, if the format allows that.
        as_images: Option<Axes>,
    },
    /// Several arrays could be the images, or none; or the chosen one does not exist.
    NeedsVariable {
        /// The name and shape of each array.
        found: Vec<String>,
        /// What was chosen.
        given: Option<String>,
    },
    /// A headerless file was given without its size and type.
    NeedsLayout,
}

impl ReadError {
    /// The message, with any option spelt as in `interface`.
    pub fn message(&self, interface: Interface) -> String {
        // Libraries' messages and files' own names for things may hold line breaks.
        let cause = self.cause.message(interface);
        let cause = cause.replace(char::is_control, " ");
        let words: Vec<&str> = cause.split_whitespace().collect();
        format!("{}: {}", self.name, words.join(" "))
    }
}

impl Cause {
    pub(crate) fn damaged(detail: impl Display) -> Self {
        Self::Damaged(detail.to_string())
    }

    pub(crate) fn unsupported(what: impl Display, advice: &str) -> Self {
        Self::Unsupported(format!("{what} is not supported; {advice}"))
    }

    pub(crate) fn message(&self, interface: Interface) -> String {
        let with_axes = |axes: &Axes| interface.setting("axes", &axes.to_string());
        match self {
            Self::Io(error) => error.to_string(),
            Self::Damaged(detail) => format!("the file is truncated or damaged ({detail})"),
            Self::Unsupported(text) | Self::NoImages(text) | Self::TooLarge(text) => text.clone(),
            Self::DecoderFailed(detail) => {
                format!("the decoder failed on this file, which may be damaged ({detail})")
            }
            Self::AmbiguousAxes { shape, likely } => format!(
                "the axes of the shape {shape:?} are ambiguous; name them, probably with {} \
                 (y rows, x columns, c channels, n images, z slices, t frames)",
                with_axes(likely)
            ),
            Self::WrongAxes { shape, given } => format!(
                "{} does not fit the shape {shape:?}; give one letter for each axis",
                with_axes(given)
            ),
            Self::NeedsChannel {
                count,
                given: Some(channel),
                ..
            } => format!("there is no channel {channel}: the last is {}", count - 1),
            Self::NeedsChannel {
                count, as_images, ..
            } => {
                let advice = |axes| format!(", or take all as images with {}", with_axes(axes));
                format!(
                    "its {count} channels are not known to be colours; choose one from 0 to {} with {}, model them together with {}{}",
                    count - 1,
                    interface.option("channel"),
                    interface.setting("channel", "all"),
                    as_images.as_ref().map(advice).unwrap_or_default()
                )
            }
            Self::NeedsVariable { found, given } => format!(
                "{}; choose with {} among {}",
                given.as_ref().map_or(
                    "it is not clear which variable holds the images".into(),
                    |name| format!("there is no variable {name}")
                ),
                interface.option("variable"),
                abridged(found)
            ),
            Self::NeedsLayout => format!(
                "a raw file needs its size and type, such as {}",
                interface.setting("raw", "640x480:u16le")
            ),
        }
    }
}

impl From<io::Error> for Cause {
    /// Readers and decompressors report bad content through the same type as the system's failures.
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::damaged("it ends too soon"),
            ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::Other => {
                Self::damaged(error)
            }
            _ => Self::Io(error),
        }
    }
}

pub(crate) fn abridged(items: &[String]) -> String {
    const MOST_LISTED: usize = 12;
    match items.split_at_checked(MOST_LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
