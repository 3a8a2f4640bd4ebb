//! Fitting one model to all the images, to be stored.

use mirate_core::Progress;
use mirate_data::Dataset;
use mirate_formats::Source;

use crate::results::{ChannelModel, Palette};
use crate::train::{Ladder, Study, best_model, in_waves, load};
use crate::{Error, MODEL_FORMAT, Model, Options, Warning};

/// Fits the ladder of models to all the images, and keeps the one that validates best.
/// If the options name one model, it keeps that one.
pub fn fit(sources: &[Source], options: &Options, progress: &dyn Progress) -> Result<Model, Error> {
    let study = Study::new(vec![load(sources, options, progress)?], options, progress)?;
    let set = &study.sets[0];
    let first = set.images.first();
    let seed = options.root_seed().child("folds");
    let folds = [set.folds.merged(&first.images, study.plan.extent(), seed)];
    let ladders = in_waves(
        set.channels(),
        options.effort,
        progress,
        |channel, progress| channel.fit(&study, &folds, progress),
    )?;
    let named = ladders[0]
        .rungs
        .iter()
        .find(|rung| options.models == [rung.kind]);
    let kind = named.unwrap_or(ladders[0].rung(best_model(&ladders))).kind;
    let of_channel = |(dataset, ladder): (&Dataset, &Ladder)| ChannelModel {
        number: dataset.collection.channel,
        transform: dataset.transform.clone(),
        palette: Palette::of(dataset),
        predictor: ladder.rung(kind).models[0].clone(),
    };

    let mut warnings = Warning::of_reading(&set.images, &options.read);
    warnings.extend(study.plan.warnings.iter().cloned());
    warnings.extend(set.folds.overlapping.then_some(Warning::Overlapping));
    Ok(Model {
        format: MODEL_FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        model: kind,
        settings: Options {
            gallery: false,
            ..options.clone()
        },
        warnings,
        fitted_images: first
            .collection
            .fingerprints
            .iter()
            .copied()
            .map(Model::image_key)
            .collect(),
        channels: set
            .images
            .channels
            .iter()
            .zip(&ladders)
            .map(of_channel)
            .collect(),
    })
}
