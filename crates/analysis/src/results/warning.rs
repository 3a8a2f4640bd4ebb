//! What a reader of a result should know.

use std::fmt;
use std::sync::Arc;

use mirate_data::{ConstantBorder, DataError, ImageId, Multichannel};
use mirate_formats::{Channels, Interface, PassedOver, ReadOptions};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ModelKind;

/// A note on a result. It is shown, and stored, as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Warning {
    /// An unusable image was left out, on request.
    Skipped(Arc<DataError>),
    /// Files that look like data were not read.
    PassedOver(PassedOver),
    /// This many colour images became their luma.
    ConvertedToLuma(usize),
    /// These channels have only one value, or none, and were left out.
    ConstantChannels(Vec<usize>),
    /// Channels were asked for, and the images have only one.
    OneChannel,
    /// Volumes were asked for, and none has more than one slice.
    OneSlice,
    /// The images look like slices or frames, and were not read as a volume.
    Series,
    /// The content of a film moves, so its folds are its two halves.
    SplitInTime,
    /// This value lies far outside all others and fills regions, so it was read as missing.
    FillValue(f64),
    /// No pixel has this no-data value.
    UnmatchedNodata(f64),
    /// A band of rows stood for each image, to save memory.
    Banded,
    /// There are too few independent images, so the folds are of their tiles.
    SplitIntoTiles {
        /// The number of independent images.
        scenes: usize,
    },
    /// The images overlap so much that the folds share content.
    Overlapping,
    /// This many images share content with another, and were kept in one fold with it.
    Linked(usize),
    /// The images are too small for a within-image figure.
    NoWithinImageFigure,
    /// The cap on own tables of grey levels lowered the figures.
    Capped,
    /// There are too few pixels for a model.
    ModelLeftOut {
        /// The model.
        model: ModelKind,
        /// The pixels with a complete neighbourhood.
        pixels: usize,
        /// Those that it needs.
        needed: usize,
    },
    /// Small images show the same content so often that a model could learn it by heart.
    WouldMemorise {
        /// The model that was left out.
        model: ModelKind,
        /// About how many different windows the images show.
        windows: usize,
    },
    /// Small images share content that could not be kept in one fold: about this many different windows.
    Recurring(usize),
    /// One value fills much of the images' edges, and was read as data.
    ConstantBorder(ConstantBorder),
    /// Most of the pooled figure comes from differences between images.
    MostlyBetweenImages,
    /// An experiment tested a model on other images than its `split` says, as it could memorise.
    HeldOutByImage(&'static str),
    /// A stored model was fitted to some of the images that it scored.
    NotHeldOut {
        /// How many.
        count: usize,
        /// The first of them.
        example: ImageId,
    },
    /// A stored model scored values that are far from those that it knows.
    OtherUnits,
    /// The sentence of a warning that was read back from a stored result or model.
    Stored(String),
}

impl Warning {
    /// What was done to the files on their way into memory.
    pub fn of_reading(images: &Multichannel, read: &ReadOptions) -> Vec<Self> {
        let first = images.first();
        let collection = &first.collection;
        let mut warnings = Self::of_collections(images);
        if read.has_channels() && images.channels.len() + collection.constant_channels.len() == 1 {
            warnings.push(Self::OneChannel);
        }
        if read.volume && collection.images == collection.fingerprints.len() {
            warnings.push(Self::OneSlice);
        }
        warnings.extend(first.is_banded.then_some(Self::Banded));
        warnings.extend(first.constant_border().map(Self::ConstantBorder));
        warnings
    }

    pub(crate) fn of_collections(images: &Multichannel) -> Vec<Self> {
        let first = &images.first().collection;
        let mut warnings = Vec::from_iter(first.skipped.iter().cloned().map(Self::Skipped));
        warnings.extend(first.passed_over.clone().map(Self::PassedOver));
        for &value in images
            .channels
            .iter()
            .flat_map(|dataset| &dataset.collection.fill_values)
        {
            if !warnings.contains(&Self::FillValue(value)) {
                warnings.push(Self::FillValue(value));
            }
        }
        warnings.extend(
            first
                .unmatched_nodata
                .iter()
                .copied()
                .map(Self::UnmatchedNodata),
        );
        if !first.constant_channels.is_empty() {
            warnings.push(Self::ConstantChannels(first.constant_channels.clone()));
        }
        if first.converted > 0 {
            warnings.push(Self::ConvertedToLuma(first.converted));
        }
        warnings
    }

    /// The sentence, with any option spelt as in `interface`.
    pub fn message(&self, interface: Interface) -> String {
        match self {
            Self::Skipped(error) => format!("Skipped {}", error.message(interface)),
            Self::PassedOver(files) => format!("{files}."),
            Self::ConvertedToLuma(count) => format!(
                "{count} of the images were converted from colour to luma \
                 (0.299 R + 0.587 G + 0.114 B). {} models the colours together.",
interface.setting("channel", "all")),
            Self::ConstantChannels(channels) => format!(
                "These channels have only one value or none, so they were left out: {}.",
                Channels::Listed(channels.clone())
            ),
            Self::OneChannel => format!(
                "The images have one channel. If the first axis of an array holds channels, say so with {}.",
                interface.setting("axes", "cyx")
            ),
            Self::OneSlice => "Each image stands alone, so there are no volumes. The slices of a volume \
                are a stack, or files of one size in one folder.".into(),
            Self::Series => format!(
                "The images look like slices or frames. {} predicts each from those before it, and \
                 so counts the redundancy between them too.",
                interface.switch("volume")
            ),
            Self::SplitInTime => "The content moves from slice to slice, so the folds are the earlier and the later half.".into(),
            Self::FillValue(value) => format!(
                "The value {} lies far outside all others and fills regions, so it was read as \
                 missing. {} keeps it as data.",
                number(*value),
                interface.setting("nodata", "none")
            ),
            Self::UnmatchedNodata(value) => format!(
                "No pixel has the value {} that {} names.",
                number(*value),
                interface.option("nodata")
            ),
            Self::Banded => {
                "The collection is large, so a random band of rows stood for each image.".into()
            }
            Self::SplitIntoTiles { scenes: 1 } => {
                "There is only one independent image, so it was cut into \
                blocks. The interval describes this image alone, and not its source."
                    .into()
            }
            Self::SplitIntoTiles { scenes } => format!(
                "There are too few independent images to split by image, so they were cut into \
                 blocks. The interval is wide, as it rests on {scenes} images."
            ),
            Self::Overlapping => {
                "The images are copies or overlapping crops of too few pictures to keep \
                the folds apart. Only models too small to memorise were used, and an interval \
                may be too narrow."
                    .into()
            }
            Self::Linked(count) => format!(
                "{count} of the images repeat, overlap or closely resemble another. What they \
                 share was kept in one fold, and counts once in the interval."
            ),
            Self::NoWithinImageFigure => "There is no within-image figure: each image has too few \
                pixels for its number of grey levels."
                .into(),
            Self::Capped => "The images have different tables of grey levels, so the figures are \
                limited to what a lossless code saves."
                .into(),
            Self::ModelLeftOut {
                model,
                pixels,
                needed,
            } => format!(
                "The {model} model was left out: it needs {needed} pixels, and there are {pixels}."
            ),
            Self::WouldMemorise { model, windows } => format!(
                "The {model} model was left out: it could learn the {windows} or so different \
                 patches of these images by heart."
            ),
            Self::Recurring(windows) => format!(
                "These small images overlap or repeat, and show about {windows} different patches. \
                 The folds could not be kept apart, so each figure gives back what its model could \
                 learn by heart, and the interval may be too narrow."
            ),
            Self::ConstantBorder(ConstantBorder { value, share }) => format!(
                "The value {} fills the edges of the images, {:.0}% of all pixels, and counts \
                 as redundancy. If it is not data, name it with {}.",
                number(*value),
                100.0 * share,
                interface.option("nodata")
            ),
            Self::MostlyBetweenImages => {
                "Most of the redundancy comes from differences between the \
                images, such as exposure. The within-image figure leaves those out."
                    .into()
            }
            Self::HeldOutByImage(model) => format!(
                "The {model} model could learn these images by heart, so it was tested on other \
                 images than it was fitted to."
            ),
            Self::NotHeldOut { count, example } => format!(
                "The model was fitted to {count} of these images, such as {example}, so their \
                 scores are not held out."
            ),
            Self::OtherUnits => "These values are far from those that the model was fitted to. \
                Are they in other units?"
                .into(),
            Self::Stored(sentence) => sentence.clone(),
        }
    }

    /// Fixes the sentences of some warnings in the spelling of `interface`.
    pub fn spell(warnings: &mut [Self], interface: Interface) {
        for warning in warnings {
            *warning = Self::Stored(warning.message(interface));
        }
    }
}

/// A stored value as a user would type it.
fn number(value: f64) -> String {
    let single = value as f32;
    match (f64::from(single) == value, value.abs() < 1e9) {
        (true, true) => single.to_string(),
        (true, false) => format!("{single:e}"),
        (false, true) => value.to_string(),
        (false, false) => format!("{value:e}"),
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.message(Interface::Command).fmt(out)
    }
}

/// Warnings are equal if they say the same, so that a stored result equals its original.
impl PartialEq for Warning {
    fn eq(&self, other: &Self) -> bool {
        self.message(Interface::Command) == other.message(Interface::Command)
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Warning {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Stored)
    }
}
