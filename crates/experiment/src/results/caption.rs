//! What a figure or a table must say about itself to stand alone.

use itertools::Itertools;
use mirate_data::TransformKind;

use super::Findings;
use crate::Config;
use crate::config::{Holdout, MarginalKind};

pub(super) fn sentences(config: &Config, findings: &Findings) -> Vec<String> {
    let mut sentences = vec![format!("Data: {}.", data(config, findings)), method(config)];
    if let Some(shrinking) = config.shrinking {
        sentences.push(format!(
            "Quick run (--quick): one repeat, at most {} patches, and 1/{} of each minibatch fit.",
            shrinking.patches, shrinking.parts
        ));
    }
    if config
        .series
        .iter()
        .any(|series| !series.job.method.is_bound())
    {
        sentences.push("The nearest-neighbour figure is an estimate, not a bound.".into());
    }
    for name in config.data.names() {
        if let Some(noise) = config.data.noise_of(name) {
            sentences.push(format!("{}: {noise}.", format!("Noise {name}").trim_end()));
        }
    }
    let mut outcomes = findings.outcomes.values().flatten();
    if outcomes.any(|outcome| outcome.has_own_pixels) {
        let note = "The images are too small for all stencils to score the same pixels.";
        sentences.push(note.into());
    }
    sentences
}

fn data(config: &Config, findings: &Findings) -> String {
    let describe = |name: &str| Some(images(config, name, *findings.images.get(name)?));
    let names = config.data.names().into_iter();
    let images = names.filter_map(describe).join(", ");
    let Some(field) = config.data.field() else {
        return images;
    };
    let side = field.side.0;
    let fields = format!("{} Gaussian fields of {side}×{side} pixels", field.count.0);
    match field.correlation {
        Some([vertical, horizontal]) => {
            format!("{fields} with correlations {vertical} and {horizontal}")
        }
        None => format!("{fields} with the autocovariance of {images}"),
    }
}

fn images(config: &Config, name: &str, count: usize) -> String {
    let noun = if count == 1 { "image" } else { "images" };
    if !name.is_empty() {
        return format!("{name} ({count} {noun})");
    }
    let paths = config.data.paths_of(name);
    match paths.iter().map(|path| path.file_name()).exactly_one() {
        _ if paths.is_empty() => format!("the {count} built-in photographs, not the paper's data"),
        Ok(Some(name)) => format!("{} ({count} {noun})", name.display()),
        _ => format!("{count} {noun}"),
    }
}

fn method(config: &Config) -> String {
    let transform = match config.data.transform {
        _ if !config.data.has_images() => "none",
        TransformKind::None => "none",
        TransformKind::Log => "log",
        TransformKind::Rank => "rank",
    };
    let split = match config.split {
        Holdout::Images => "by image",
        Holdout::Patches => "by patch",
    };
    let marginal = match config.marginal {
        MarginalKind::Exact => "exact",
        MarginalKind::Jackknife => "jackknife",
    };
    format!("Transform: {transform}. Split: {split}. Marginal: {marginal}.")
}
