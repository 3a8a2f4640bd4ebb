//! Fitting one model to all the images, to be stored.

use mirate_core::Progress;
use mirate_formats::Source;

use crate::results::Palette;
use crate::train::{Ladder, Study, best_model, load};
use crate::{Error, MODEL_FORMAT, Model, Options, Warning};

/// Fits the ladder of models to all the images, and keeps the one that validates best.
/// If the options name one model, it keeps that one.
pub fn fit(sources: &[Source], options: &Options, progress: &dyn Progress) -> Result<Model, Error> {
    let study = Study::new(vec![load(sources, options, progress)?], options, progress)?;
    let set = &study.sets[0];
    let dataset = &set.dataset;
    let fold = set.folds.merged(
        &dataset.images,
        study.plan.extent(),
        options.root_seed().child("folds"),
    );
    let ladders = [Ladder::fit(&study, set, &[fold], progress)?];
    let named = ladders[0]
        .rungs
        .iter()
        .find(|rung| options.models == [rung.kind]);
    let rung = named.unwrap_or(ladders[0].rung(best_model(&ladders)));

    let mut warnings = Warning::of_reading(dataset);
    warnings.extend(study.plan.warnings.iter().cloned());
    warnings.extend(set.folds.overlapping.then_some(Warning::Overlapping));
    Ok(Model {
        format: MODEL_FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        model: rung.kind,
        settings: Options {
            gallery: false,
            ..options.clone()
        },
        warnings,
        transform: dataset.transform.clone(),
        palette: Palette::of(dataset),
        fitted_images: dataset
            .collection
            .fingerprints
            .iter()
            .copied()
            .map(Model::image_key)
            .collect(),
        predictor: rung.models[0].clone(),
    })
}
