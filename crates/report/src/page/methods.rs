//! A methods paragraph that says what was done in one run, for a paper.

use mirate_analysis::{Estimate, ModelKind, Split, TransformKind};

pub(super) fn paragraph(estimate: &Estimate) -> String {
    let data = &estimate.data;
    let values = match data.transform {
        TransformKind::Log => "log-transformed",
        TransformKind::Rank => "replaced by the normal scores of their ranks",
        TransformKind::None => "left untransformed",
    };
    let colour = if data.converted_to_luma > 0 {
        "Colour images were converted to luma (0.299 R + 0.587 G + 0.114 B). "
    } else {
        ""
    };
    let units = if data.split == Split::Images {
        "image"
    } else {
        "image block"
    };
    format!(
        "We computed a lower bound on the multi-information rate by the incremental method of \
         Hosseini, Sinz and Bethge (2010), using mirate {version} (effort {effort}, seed {seed}). \
         {colour}Values were {values}, and taken as uniform within each grey level. {prediction} \
         The data were split by {units} into two folds, and each fold was scored by a model \
         fitted to the other. The bound is the mean, over {pixels} held-out pixels, of the log \
         ratio of the predicted density to the density of a single pixel. The 95% interval is \
         Student's t over {groups} {units}s, with copies counted as one.",
        version = estimate.version,
        effort = estimate.settings.effort.name(),
        seed = estimate.settings.seed,
        prediction = prediction(estimate),
        pixels = estimate.pixels_scored,
        groups = data.groups,
    )
}

pub(super) fn references(estimate: &Estimate) -> Vec<&'static str> {
    let method = "Hosseini, R., Sinz, F. & Bethge, M. (2010). \
        Lower bounds on the redundancy of natural images. Vision Research.";
    let of_models = estimate
        .models
        .keys()
        .filter_map(|kind| kind.facts().reference);
    [method].into_iter().chain(of_models).collect()
}

fn prediction(estimate: &Estimate) -> String {
    if estimate.model == ModelKind::Marginal {
        return "No model predicted a pixel better than the histogram did, so the bound is zero."
            .into();
    }
    format!(
        "Each pixel was predicted from {} causal neighbours by {}, \
         which scored best on validation data.",
        estimate.models[&estimate.model].neighbours,
        estimate.model.facts().description
    )
}
