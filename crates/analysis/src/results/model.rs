//! A fitted model with its preprocessing, and the file that stores it.

use std::path::Path;

use mirate_core::{Cells, MISSING};
use mirate_data::{Dataset, Transform};
use serde::{Deserialize, Serialize};

use super::model_file::ModelFile;
use crate::train::PixelModel;
use crate::{Error, MODEL_FORMAT, ModelFault, ModelKind, Options, Warning};

/// A model that can score other images and draw new ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "ModelFile", into = "ModelFile")]
pub struct Model {
    pub(crate) format: u32,
    pub(crate) version: String,
    /// The kind of model.
    pub model: ModelKind,
    /// The options that it was fitted with.
    pub settings: Options,
    /// What a user of the model should know about its fit.
    pub warnings: Vec<Warning>,

    /// The hashes of the images that it was fitted to, in hexadecimal: JSON numbers are too short.
    pub(crate) fitted_images: Vec<String>,
    /// In the order in which they are modelled. There is at least one.
    pub(crate) channels: Vec<ChannelModel>,
}

/// The model of one channel, or of grey images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChannelModel {
    /// Its number in the files, if any channel was asked for.
    #[serde(rename = "channel")]
    pub number: Option<usize>,
    pub transform: Transform,
    pub palette: Palette,
    pub predictor: PixelModel,
}

/// The grey levels that samples are drawn in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Palette {
    pub values: Vec<f64>,
    pub edges: Vec<f64>,
}

/// What every format of a model file starts with.
#[derive(Deserialize)]
struct Header {
    format: u32,
}

impl Model {
    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read(path).map_err(|cause| Error::Io {
            path: path.into(),
            cause,
        })?;
        Self::parse(&text).map_err(|fault| Error::ModelFile {
            path: Some(path.into()),
            fault,
        })
    }

    /// Reads the content of a model file.
    pub fn from_json(text: &[u8]) -> Result<Self, Error> {
        Self::parse(text).map_err(|fault| Error::ModelFile { path: None, fault })
    }

    /// The content of a model file. It reloads exactly.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a model has only strings as keys")
    }

    /// How a model file names an image that it was fitted to.
    pub(crate) fn image_key(fingerprint: u64) -> String {
        format!("{fingerprint:016x}")
    }

    fn parse(text: &[u8]) -> Result<Self, ModelFault> {
        let damaged = |cause: serde_json::Error| ModelFault::Damaged(cause.to_string());
        let Header { format } = serde_json::from_slice(text).map_err(damaged)?;
        if format > MODEL_FORMAT {
            return Err(ModelFault::Newer(format));
        }
        let model: Self = serde_json::from_slice(text).map_err(damaged)?;
        if !model.is_valid() {
            return Err(ModelFault::Damaged(
                "its parameters do not fit together".into(),
            ));
        }
        Ok(model)
    }

    /// The same model, without any learning while it scores.
    pub(crate) fn frozen(&self) -> Self {
        let mut frozen = self.clone();
        for channel in &mut frozen.channels {
            channel.predictor = channel.predictor.frozen();
        }
        frozen
    }

    fn is_valid(&self) -> bool {
        let slices = self.channels[0].predictor.slices_read();
        let reads_only_what_exists = |(place, channel): (usize, &ChannelModel)| {
            let planes = channel.predictor.stencil.planes();
            planes.iter().all(|plane| {
                usize::from(plane.channels) <= place && usize::from(plane.slices) <= slices
            })
        };
        self.channels.iter().all(ChannelModel::is_valid)
            && self.channels.iter().enumerate().all(reads_only_what_exists)
    }
}

impl ChannelModel {
    fn is_valid(&self) -> bool {
        let Palette { values, edges } = &self.palette;
        (2..=usize::from(MISSING)).contains(&values.len())
            && edges.len() == values.len() + 1
            && self.transform.scale > 0.0
            && self.transform.layout.is_valid()
            && self.transform.cells(edges).is_some()
            && self.predictor.is_valid()
    }
}

impl Palette {
    pub fn cells(&self, transform: &Transform) -> Cells {
        transform
            .cells(&self.edges)
            .expect("the transform was made for this palette")
    }

    /// The shared table, or the richest own one if most images have their own.
    pub fn of(dataset: &Dataset) -> Self {
        let with_own = dataset.images.iter().filter(|image| image.has_own_table);
        let most_have_own = 2 * with_own.clone().count() > dataset.images.len();
        let table = match with_own.max_by_key(|image| image.table.values.len()) {
            Some(richest) if most_have_own => &richest.table,
            _ => &dataset.collection.shared,
        };
        let layout = dataset.transform.layout;
        Self {
            values: table.values.clone(),
            edges: layout.edges(table).into_owned(),
        }
    }
}
