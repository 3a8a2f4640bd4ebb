//! Why images cannot be used.

use std::fmt;

use mirate_core::Interrupted;
use mirate_formats::{Depth, Interface, ReadError};

use crate::ImageId;

/// A fault in the input. Each message is one line, and names the file if there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// A file or array cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A file gave other values when it was read again.
    #[error("{0}: the file changed while it was being read")]
    Changed(ImageId),
    /// An image has no pixel.
    #[error("{0}: every pixel is missing")]
    AllMissing(ImageId),
    /// One channel of an image has no pixel.
    #[error("{0}: every pixel of one of its channels is missing")]
    BlankChannel(ImageId),
    /// Two images have different numbers of channels.
    #[error("{}", self.message(Interface::Config))]
    MixedChannels(Box<[(ImageId, usize); 2]>),
    /// A plane has no counterpart in some other channel.
    #[error("{0}: not all of its channels were found, or they differ in size")]
    UnmatchedChannel(ImageId),
    /// An image has only one value.
    #[error("{image}: the image is constant: every pixel is {value}")]
    Constant {
        /// The image.
        image: ImageId,
        /// Its value.
        value: f64,
    },
    /// One of several images cannot be used, and the others could go on without it.
    #[error("{}", self.message(Interface::Config))]
    Skippable(Box<DataError>),
    /// There is nothing to read.
    #[error("no images were given")]
    NoImages,
    /// Two number types have values on different scales.
    #[error(
        "mixed bit depths would inflate the result: {} but {}; \
         put them on one scale, or estimate them apart",
        .0[0], .0[1]
    )]
    MixedDepths(Box<[DepthRange; 2]>),
    /// A stored model's transform is not defined at some values of an image.
    #[error("{0}: its values lie outside the range of the transform")]
    OutsideTransform(ImageId),
    /// A pattern cannot name groups.
    #[error("the pattern {pattern:?} cannot name groups: {cause}")]
    GroupPattern {
        /// The regular expression.
        pattern: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The pattern of groups does not match an image's name.
    #[error("{0}: the pattern of groups captures nothing in this name")]
    NoGroup(ImageId),
    /// There are more or fewer labels than images.
    #[error("there are {labels} group labels for {images} images; give one for each image")]
    GroupCount {
        /// The number of labels.
        labels: usize,
        /// The number of images.
        images: usize,
    },
    /// No Gaussian field of this side has the autocovariance.
    #[error("the autocovariance is not positive definite on {0}×{0} pixels")]
    NotPositiveDefinite(usize),
    /// The caller stopped the work.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

/// The values of all images that have one number type.
#[derive(Clone, Debug)]
pub struct DepthRange {
    /// The first of those images.
    pub example: ImageId,
    /// The type.
    pub depth: Depth,
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
}

impl DataError {
    /// The message, with any option spelt as in `interface`.
    pub fn message(&self, interface: Interface) -> String {
        match self {
            Self::Read(error) => error.message(interface),
            Self::Skippable(error) => {
                let remedy = interface.switch("skip_unreadable");
                format!("{} ({remedy} leaves it out)", error.message(interface))
            }
            Self::MixedChannels(images) => {
                let [(first, count), (other, other_count)] = &**images;
                format!(
                    "{first} and {other} have {count} and {other_count} channels; measure them apart, or list the channels, as in {}",
                    interface.setting("channel", "g,r,b")
                )
            }
            other => other.to_string(),
        }
    }
}

impl fmt::Display for DepthRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            example,
            depth,
            low,
            high,
        } = self;
        write!(out, "{example} is {depth} ({low} to {high})")
    }
}
