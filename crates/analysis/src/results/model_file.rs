//! The layout of a model file. The first channel is at the top, where a grey model has its only one.

use mirate_data::Transform;
use serde::{Deserialize, Serialize};

use super::model::{ChannelModel, Palette};
use crate::train::PixelModel;
use crate::{Model, ModelKind, Options, Warning};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelFile {
    format: u32,
    version: String,
    model: ModelKind,
    settings: Options,
    warnings: Vec<Warning>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    channel: Option<usize>,
    transform: Transform,
    palette: Palette,
    fitted_images: Vec<String>,
    predictor: PixelModel,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    later_channels: Vec<ChannelModel>,
}

impl From<ModelFile> for Model {
    fn from(file: ModelFile) -> Self {
        let mut channels = vec![ChannelModel {
            number: file.channel,
            transform: file.transform,
            palette: file.palette,
            predictor: file.predictor,
        }];
        channels.extend(file.later_channels);
        Self {
            format: file.format,
            version: file.version,
            model: file.model,
            settings: file.settings,
            warnings: file.warnings,
            fitted_images: file.fitted_images,
            channels,
        }
    }
}

impl From<Model> for ModelFile {
    fn from(mut model: Model) -> Self {
        let first = model.channels.remove(0);
        Self {
            format: model.format,
            version: model.version,
            model: model.model,
            settings: model.settings,
            warnings: model.warnings,
            channel: first.number,
            transform: first.transform,
            palette: first.palette,
            fitted_images: model.fitted_images,
            predictor: first.predictor,
            later_channels: model.channels,
        }
    }
}
