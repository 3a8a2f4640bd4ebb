//! A fitted model with its preprocessing, and the file that stores it.

use std::path::Path;

use mirate_core::Progress;
use mirate_data::{Collection, Transform};
use mirate_formats::Source;
use serde::{Deserialize, Serialize};

use crate::train::fitter::PixelModel;
use crate::train::study::{Study, choose, load, reading_warnings};
use crate::{Error, FORMAT, ModelKind, Options};

/// A model that can score other images and draw new ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    format: u32,
    version: String,
    /// The kind of model.
    pub model: ModelKind,
    /// The options that it was fitted with.
    pub settings: Options,
    /// What a user of the model should know about its fit.
    pub warnings: Vec<String>,
    pub(crate) transform: Transform,
    pub(crate) palette: Palette,
    /// The hashes of the images that it was fitted to, in hexadecimal: JSON numbers are too short.
    pub(crate) fitted_images: Vec<String>,
    pub(crate) predictor: PixelModel,
}

/// The grey levels that samples are drawn in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Palette {
    pub values: Vec<f64>,
    pub edges: Vec<f64>,
}

/// Fits the ladder of models to all the images, and keeps the one that validates best.
/// If the options name one model, it keeps that one.
pub fn fit(sources: &[Source], options: &Options, progress: &dyn Progress) -> Result<Model, Error> {
    let collections = [load(sources, options, progress)?];
    let study = Study::new(&collections, options, progress)?;
    let set = &study.sets[0];
    let fold = set.folds.merged(
        &set.images,
        study.plan.reach(),
        options.root_seed().child("folds"),
    );
    let mut ladders = [study.fit(set, &[fold], progress)?];
    let named = ladders[0]
        .iter()
        .position(|rung| options.models == [rung.kind]);
    let best = named.unwrap_or(choose(&ladders).1);
    let mut rung = ladders[0].swap_remove(best);
    let mut warnings = [
        reading_warnings(set.collection),
        study.plan.warnings.clone(),
    ]
    .concat();
    if set.folds.overlapping {
        warnings.push(
            "The images overlap too much for validation, so only models too small to memorise were fitted."
                .into(),
        );
    }
    Ok(Model {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        model: rung.kind,
        settings: Options {
            gallery: false,
            ..options.clone()
        },
        warnings,
        transform: set.transform.clone(),
        palette: Palette::of(set.collection),
        fitted_images: set
            .collection
            .fingerprints
            .iter()
            .map(|hash| format!("{hash:016x}"))
            .collect(),
        predictor: rung.predictors.remove(0),
    })
}

impl Model {
    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read(path).map_err(|cause| Error::Io {
            path: path.into(),
            cause,
        })?;
        Self::from_json(&text)
            .map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))
    }

    /// Reads the content of a model file.
    pub fn from_json(text: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::Invalid(format!("not a mirate model, or a damaged one ({cause})"))
        };
        let Header { format } = serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
        if format > FORMAT {
            return Err(Error::Invalid(format!(
                "the model has format {format}, which is newer than this mirate's {FORMAT}; upgrade mirate"
            )));
        }
        let model: Self = serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
        let Palette { values, edges } = &model.palette;
        let has_levels = (2..usize::from(u16::MAX) + 1).contains(&values.len())
            && edges.len() == values.len() + 1;
        match has_levels
            && model.transform.scale > 0.0
            && model.transform.cells(edges).is_some()
            && model.predictor.is_valid()
        {
            true => Ok(model),
            false => Err(damaged(&"its parameters do not fit together")),
        }
    }

    /// The content of a model file. It reloads exactly.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a model has only strings as keys")
    }
}

impl Palette {
    /// The shared table, or the richest own one if most images have their own.
    pub fn of(collection: &Collection) -> Self {
        let own = collection
            .entries
            .iter()
            .filter(|entry| entry.has_own_table)
            .map(|entry| &entry.table);
        let richest = own
            .clone()
            .max_by_key(|table| table.values.len())
            .filter(|_| 2 * own.count() > collection.entries.len());
        let table = richest.unwrap_or(&collection.shared);
        Self {
            values: table.values.clone(),
            edges: table.edges.clone(),
        }
    }
}
