//! Why an analysis gave no result.

use std::path::PathBuf;

use mirate_core::{Interrupted, Stencil};
use mirate_data::{DataError, ImageId};
use mirate_formats::{Interface, ReadError};

use crate::{NoiseFault, Quantity};

/// A failure, with a message of one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The images cannot be read or used.
    #[error(transparent)]
    Data(DataError),
    /// The radius is 0, or too large.
    #[error("the radius must be from 1 to {}", Stencil::MAX_RADIUS)]
    Radius,
    /// Too few pixels have a complete neighbourhood, even for the Gaussian.
    #[error(
        "{image}: too little data: {pixels} pixels in all have a complete neighbourhood of \
         radius {radius}, and at least {needed} are needed"
    )]
    TooFewPixels {
        /// The first image of the set.
        image: ImageId,
        /// The radius.
        radius: usize,
        /// The pixels that the set has.
        pixels: usize,
        /// Those that it needs.
        needed: usize,
    },
    /// Most pixels are in images so small that copies cannot be told from chance.
    #[error(
        "{image}: the images are too small to tell copies from chance; each needs {needed} pixels"
    )]
    TinyImages {
        /// The first of them.
        image: ImageId,
        /// The pixels that an image needs.
        needed: usize,
    },
    /// The set that starts with this image cannot be split into folds.
    #[error(
        "{0}: too little data: the usable pixels lie in too few rows or images to be split for \
         fitting and testing; a single image needs at least 24 rows"
    )]
    TooFewRows(ImageId),
    /// The scored pixels of the set that starts with this image all lie in one group.
    #[error("{0}: too few of the scored pixels have a complete neighbourhood to give an interval")]
    NoInterval(ImageId),
    /// An image has no partner in a paired comparison.
    #[error("{0}: the other set has no image of that name to pair it with")]
    NoPartner(ImageId),
    /// Two images of one set have one name in a paired comparison.
    #[error("{0} and {1} have the same name, so they cannot be paired")]
    SameName(ImageId, ImageId),
    /// A paired comparison has fewer than two pairs.
    #[error("too few pairs of images were scored in both sets")]
    TooFewPairs,
    /// A comparison has fewer than two sets, or more than this many.
    #[error("a comparison needs from 2 to {0} sets")]
    SetCount(usize),
    /// The set that starts with this image has no such figure.
    #[error("{0}: these images have no {words}, as they are {reason}; compare another quantity", words = .1.words(), reason = if *.1 == Quantity::CodeLength { "continuous" } else { "too small" })]
    NoSuchQuantity(ImageId, Quantity),
    /// An image, or the set that starts with it, cannot have the noise that was asked for.
    #[error("{0}: {1}")]
    Noise(ImageId, NoiseFault),
    /// There are several noises, but not one for each set.
    #[error("there are {noises} noises for {sets} sets; give one for all, or one for each set")]
    NoiseCount {
        /// The number of noises.
        noises: usize,
        /// The number of sets.
        sets: usize,
    },
    /// The information was to be compared without a noise.
    #[error("the information about the scene depends on the noise; give that too")]
    NoNoise,
    /// There are more or fewer lists of group labels than sets.
    #[error("there are {lists} lists of group labels for {sets} sets; give one for each set")]
    LabelLists {
        /// The number of lists.
        lists: usize,
        /// The number of sets.
        sets: usize,
    },
    /// There are more or fewer maps of code lengths than images.
    #[error("there are {maps} maps of code lengths for {images} images; give one for each image")]
    MapCount {
        /// The number of maps.
        maps: usize,
        /// The number of images.
        images: usize,
    },
    /// A map of code lengths differs in size from its image.
    #[error("{image}: its code lengths must have {height} rows of {width}")]
    MapSize {
        /// The image.
        image: ImageId,
        /// Its rows.
        height: usize,
        /// Its columns.
        width: usize,
    },
    /// A pixel that is scored has a code length that is negative or not finite.
    #[error(
        "{image}: the code length at row {row}, column {column} is {bits}; it must be finite and \
         not negative, unless a larger radius leaves that pixel out"
    )]
    BadCodeLength {
        /// The image.
        image: ImageId,
        /// The pixel's row.
        row: usize,
        /// Its column.
        column: usize,
        /// Its code length.
        bits: f32,
    },
    /// Code lengths were given for continuous values.
    #[error("{0}: its values are continuous, so they have no code length; round them first")]
    NoCode(ImageId),
    /// A sample is empty, or past a limit.
    #[error(
        "each side of a sample must be from 1 to {side} pixels, with at most {values} values in all"
    )]
    SampleSize {
        /// The limit on a side.
        side: usize,
        /// The limit on the values of all planes.
        values: usize,
    },
    /// Images have other channels than a stored model, or than another set of a comparison.
    #[error("{model} channels were expected, and these images have {images} that are not constant")]
    ChannelCount {
        /// The channels of the model, or of the first set.
        model: usize,
        /// Those of the images.
        images: usize,
    },
    /// A stored model gives some pixel no probability.
    #[error(
        "the model gives these images no finite score; are they in the units that it was fitted in?"
    )]
    Unscorable,
    /// A model file cannot be used.
    #[error("{}{fault}", path.as_ref().map_or(String::new(), |path| format!("{}: ", path.display())))]
    ModelFile {
        /// The file, unless only its content was given.
        path: Option<PathBuf>,
        /// What is wrong.
        fault: ModelFault,
    },
    /// A path is not fit to be an output.
    #[error("{}: {fault}", path.display())]
    Output {
        /// The path.
        path: PathBuf,
        /// What is wrong.
        fault: OutputFault,
    },
    /// A library could not encode a picture, a page or a table.
    #[error("could not encode an output: {0}")]
    Encoding(String),
    /// A file cannot be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The observer stopped the work.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

/// What is wrong with a model file.
#[derive(Debug, thiserror::Error)]
pub enum ModelFault {
    /// It is not what mirate wrote.
    #[error("not a mirate model, or a damaged one ({0})")]
    Damaged(String),
    /// A later version of mirate wrote it, in this format.
    #[error("the model has format {0}, which is newer than this mirate's {max}; upgrade mirate", max = crate::MODEL_FORMAT)]
    Newer(u32),
}

/// What is wrong with the path of an output.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum OutputFault {
    /// It is a folder or a device.
    #[error("an output must be a plain file")]
    NotAFile,
    /// Writing it would destroy an input.
    #[error("this is one of the inputs; choose another name for the output")]
    IsInput,
    /// Its folder is missing.
    #[error("its folder does not exist")]
    NoFolder,
    /// Another output of the same job would replace it.
    #[error("each output needs a file of its own")]
    UsedTwice,
    /// Its extension names no format that a plot can have.
    #[error("a plot is written as .svg, .png or .pdf")]
    NotAPlot,
}

impl Error {
    /// The message, with any option spelt as in `interface`.
    pub fn message(&self, interface: Interface) -> String {
        match self {
            Self::Data(error) => error.message(interface),
            other => other.to_string(),
        }
    }
}

impl From<DataError> for Error {
    fn from(error: DataError) -> Self {
        match error {
            DataError::Interrupted(interrupted) => Self::Interrupted(interrupted),
            error => Self::Data(error),
        }
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::Data(error.into())
    }
}
