//! Paragraphs that say what was done in one run, for the methods of a paper.

use itertools::Itertools;
use mirate_analysis::{
    CellLayout, Estimate, Groups, ModelKind, Noise, Quantity, SetComparison, Split, TransformKind,
};

/// How some estimates were made. They share their model, transform and settings.
pub(super) fn estimation(estimates: &[&Estimate]) -> String {
    let first = estimates[0];
    let opening = format!(
        "We computed a lower bound on the multi-information rate by the incremental method of \
         Hosseini, Sinz and Bethge (2010), using mirate {} (effort {}, seed {}).",
        first.version,
        first.settings.effort.name(),
        first.settings.seed,
    );
    let sentences = [
        opening,
        values(estimates),
        planes(first),
        prediction(first),
        scoring(estimates),
        interval(estimates),
        noise(estimates),
    ];
    sentences
        .iter()
        .filter(|sentence| !sentence.is_empty())
        .join(" ")
}

/// How the sets of a comparison were tested.
pub(super) fn test(comparison: &SetComparison) -> String {
    let tests = &comparison.differences;
    let mut text = format!(
        "All sets had the same model, transform, radius and amount of training. We tested the {} of \
         each against that of {}.",
        comparison.quantity.words(),
        comparison.sets[0].name,
    );
    if comparison.quantity == Quantity::Redundancy {
        text += " The sets had equally many images, drawn at random from any larger one.";
    }
    if let Some([height, width]) = comparison.crop {
        text += &format!(" Images were cut into crops of {width}×{height} pixels for this.");
    }
    let sampling = match tests.iter().filter(|test| test.paired).count() {
        0 => "over the images of both sets (Welch)",
        paired if paired == tests.len() => "over pairs of images of the same name",
        _ => "over pairs of images, or over both sets (Welch) where only one was split into blocks",
    };
    text += &format!(
        " The interval of a difference combines the error {sampling} with the noise of fitting, pooled \
         over the sets. Each of the two has its own quantile of Student's t, as in Banerjee's test."
    );
    if tests.len() > 1 {
        text += &format!(
            " Bonferroni's correction makes the {} intervals hold together at 95%.",
            tests.len()
        );
    }
    text += " A difference is significant if its interval leaves out zero.";
    if tests.iter().any(|test| !test.has_verdict) {
        text += " No verdict was given where a set had only one independent image.";
    }
    text
}

pub(super) fn references(estimate: &Estimate) -> Vec<&'static str> {
    let method = "Hosseini, R., Sinz, F. & Bethge, M. (2010). \
        Lower bounds on the redundancy of natural images. Vision Research.";
    let kinds = estimate.models.keys();
    let of_models = kinds.filter_map(|kind| kind.facts().reference);
    [method].into_iter().chain(of_models).unique().collect()
}

/// Where the cells of the grey levels lie.
pub(super) fn cell_widths(layout: CellLayout) -> &'static str {
    match layout.smoothing {
        Some(_) => "as wide as the level is frequent",
        None => "reaching halfway to the neighbouring levels",
    }
}

fn values(estimates: &[&Estimate]) -> String {
    let data = &estimates[0].data;
    let mut text = String::new();
    if estimates
        .iter()
        .any(|estimate| estimate.data.converted_to_luma > 0)
    {
        text += "Colour images were converted to luma (0.299 R + 0.587 G + 0.114 B). ";
    }
    let transform = match data.transform {
        TransformKind::Log => "log-transformed",
        TransformKind::Rank => "replaced by the normal scores of their ranks",
        TransformKind::None => "left untransformed",
    };
    text += &format!(
        "Values were {transform}, and each grey level was taken as uniform over a cell {}.",
        cell_widths(data.cells)
    );
    if data.cells.evenly_spaced {
        text += " The levels of any image with a table of its own were first spaced evenly.";
    }
    if data.cells.standardised {
        text += " The models saw each image with mean 0 and variance 1.";
    }
    text
}

fn planes(estimate: &Estimate) -> String {
    let order = estimate
        .channels
        .iter()
        .map(|figures| figures.channel)
        .join(", ");
    let channels = format!(
        "Channels were modelled in the order {order}, each given those before it, and the figures of a pixel are sums over its channels."
    );
    let slices = "The slices of each volume were modelled in order, each given those before it.";
    let sentences = [
        (!order.is_empty()).then_some(&*channels),
        estimate.data.slices.map(|_| slices),
    ];
    sentences.into_iter().flatten().join(" ")
}

fn prediction(estimate: &Estimate) -> String {
    if estimate.model == ModelKind::Marginal {
        return "No model predicted a pixel better than the histogram did, so the bound is zero."
            .into();
    }
    format!(
        "Each pixel was predicted from {} causal neighbours by {}. It was chosen on validation data, \
         unless held-out pixels clearly overruled that choice.",
        estimate.models[&estimate.model].neighbours,
        estimate.model.facts().description
    )
}

fn scoring(estimates: &[&Estimate]) -> String {
    format!(
        "The data were split into two folds of {}, and each fold was scored by a model fitted to the \
         other. The bound is the mean, over {} held-out pixels{}, of the log ratio of the predicted \
         density to the density of a single pixel.",
        units(estimates),
        span(estimates.iter().map(|estimate| estimate.pixels_scored)),
        if estimates.len() > 1 { " a set" } else { "" },
    )
}

fn interval(estimates: &[&Estimate]) -> String {
    let named_groups = match &estimates[0].settings.groups {
        Groups::Found => String::new(),
        Groups::Labels(_) => ", as were images with the same group label".into(),
        Groups::Pattern(pattern) => {
            format!(", as were images whose paths give the same capture of “{pattern}”")
        }
    };
    format!(
        "Images found to share content (copies, overlapping crops, frames of a video) were counted \
         as one{named_groups}. The 95% interval is Student's t with a cluster-robust (CR2) error over \
         {} such independent {}. It includes the noise of fitting, estimated from the disagreement \
         of the two folds' models on validation pixels.",
        span(estimates.iter().map(|estimate| estimate.data.groups as u64)),
        units(estimates),
    ) + tiles_caution(estimates)
}

fn noise(estimates: &[&Estimate]) -> String {
    let laws = estimates
        .iter()
        .filter_map(|estimate| estimate.noise_in_words())
        .dedup()
        .join("; ");
    if laws.is_empty() {
        return laws;
    }
    let origin = match estimates[0].settings.noise.contains(&Noise::Repeats) {
        true => " It was measured on repeated exposures, by the photon transfer method.",
        false => "",
    };
    format!(
        "The noise was taken as independent from sample to sample, given the scene (in stored units: {laws}).{origin} \
         Its entropy, with rounding and clipping, was taken from the entropy rate to bound the information \
         about the scene from above, and from the entropy of a pixel to bound the redundancy from above."
    )
}

fn tiles_caution(estimates: &[&Estimate]) -> &'static str {
    let has_tiles_of_several = |estimate: &&Estimate| {
        estimate.data.split == Split::Blocks && estimate.data.scenes > Some(1)
    };
    if estimates.iter().any(has_tiles_of_several) {
        " Where the interval over whole images was wider than that over blocks, it was taken."
    } else {
        ""
    }
}

fn units(estimates: &[&Estimate]) -> &'static str {
    let splits = estimates.iter().map(|estimate| estimate.data.split);
    match splits.dedup().exactly_one() {
        Ok(Split::Images) => "images",
        Ok(Split::Blocks) => "blocks of images",
        Err(_) => "images or blocks of them",
    }
}

/// The one count that all have, or else the least and the greatest.
fn span(counts: impl Iterator<Item = u64>) -> String {
    let (least, greatest) = counts.minmax().into_option().unwrap_or_default();
    if least == greatest {
        least.to_string()
    } else {
        format!("{least} to {greatest}")
    }
}
