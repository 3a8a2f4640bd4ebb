//! What a user can say about files that do not describe themselves.

mod axes;
mod channels;
mod nodata;
mod raw_layout;

use serde::{Deserialize, Serialize};

pub use axes::Axes;
pub(crate) use axes::Axis;
pub use channels::Channels;
pub use nodata::Nodata;
pub use raw_layout::RawLayout;

/// How files become grey images. The default suits most.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The channels to take, in place of the luma of colour images.
    pub channel: Option<Channels>,
    /// Whether each stack, series or folder of slices is one volume or film.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub volume: bool,
    /// The stored values that mark missing pixels.
    pub nodata: Nodata,
    /// The meaning of an array's axes.
    pub axes: Option<Axes>,
    /// The array to read from files that hold several.
    pub variable: Option<String>,
    /// The layout of headerless files.
    pub raw: Option<RawLayout>,
    /// Whether to leave out unreadable files in place of stopping.
    pub skip_unreadable: bool,
}

impl ReadOptions {
    /// Whether an image can have more than one channel.
    pub fn has_channels(&self) -> bool {
        self.channel.as_ref().is_some_and(Channels::are_several)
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
