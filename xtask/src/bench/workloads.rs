//! Whole jobs on inputs that nothing was tuned for, each beside its floor: the time to decode the
//! files, plus that of the job's matrix products at faer's rate.

use anyhow::Result;
use mirate_analysis::steps::Recipe;
use mirate_analysis::{
    Effort, Estimate, ModelKind, Options, ReadOptions, ScoreOptions, Silent, Source, compare,
    discover, estimate, fit, inspect,
};
use mirate_models::PatchUse;
use rayon::prelude::*;

use super::inputs::{INPUTS, RAW};
use super::kernels::multiply_add_rate;
use super::{heading, timed};

pub fn run(scale: usize) -> Result<()> {
    let rate = multiply_add_rate();
    let read = ReadOptions {
        raw: RAW.parse().ok(),
        ..ReadOptions::default()
    };
    let options = Options {
        effort: Effort::Quick,
        read,
        ..Options::default()
    };
    heading(&[
        &format!("input × {scale}"),
        "job, at quick effort",
        "seconds",
        "floor",
        "ratio",
    ]);
    for (position, (name, write)) in INPUTS.into_iter().enumerate() {
        let folder = tempfile::tempdir()?;
        write(folder.path(), scale)?;
        let sources = discover(&[folder.path()], &options.read)?;
        let decoding = decoding_seconds(&sources, &options.read)?;
        let report = |job: &str, seconds: f64, floor: f64| {
            println!(
                "| {name} | {job} | {seconds:.2} | {floor:.2} | {:.1} |",
                seconds / floor
            )
        };
        let (inspected, seconds) = timed(|| inspect(&sources, &options.read));
        inspected?;
        report("inspect", seconds, decoding);

        let (result, seconds) = timed(|| estimate(&sources, &options, &Silent));
        let arithmetic = multiply_adds(&result?) / rate;
        report("estimate", seconds, decoding + arithmetic);
        if position + 1 == INPUTS.len() {
            other_jobs(
                scale,
                &sources,
                &options,
                [decoding, arithmetic, rate],
                report,
            )?;
        }
    }
    Ok(())
}

fn other_jobs(
    scale: usize,
    sources: &[Source],
    options: &Options,
    [decoding, arithmetic, rate]: [f64; 3],
    report: impl Fn(&str, f64, f64),
) -> Result<()> {
    for kind in [
        ModelKind::Gaussian,
        ModelKind::Gsm,
        ModelKind::ConditionalGsm,
        ModelKind::Mcgsm,
    ] {
        let (result, seconds) = timed(|| {
            estimate(
                sources,
                &Options {
                    models: vec![kind],
                    ..options.clone()
                },
                &Silent,
            )
        });
        report(
            &format!("estimate, {kind}"),
            seconds,
            decoding + multiply_adds(&result?) / rate,
        );
    }
    let (a, b) = sources.split_at(sources.len() / 2);
    let (result, seconds) = timed(|| compare(a, b, false, options, &Silent));
    report("compare the halves", seconds, decoding + 2.0 * arithmetic);
    let pixels =
        result.map(|comparison| comparison.a.data.pixels + comparison.b.data.pixels)? as f64;

    let (model, seconds) = timed(|| {
        fit(
            sources,
            &Options {
                models: vec![ModelKind::Network],
                ..options.clone()
            },
            &Silent,
        )
    });
    let (model, (recipe, size)) = (
        model?,
        recipe_of(
            ModelKind::Network,
            Effort::Quick.radius(ModelKind::Network),
            pixels,
        ),
    );
    report(
        "fit, network",
        seconds,
        decoding + training_patches(&recipe, size) * recipe.multiply_adds(size) / rate,
    );
    let (scores, seconds) = timed(|| {
        model.score(
            sources,
            &ScoreOptions {
                read: options.read.clone(),
                ..Default::default()
            },
            None,
            &Silent,
        )
    });
    report(
        "score every pixel",
        seconds,
        decoding + scores?.pixels_scored as f64 * recipe.multiply_adds(size) / rate,
    );
    let side = (scale << 20).isqrt();
    let (sample, seconds) = timed(|| model.sample(side, side, 0, &Silent));
    report(
        &format!("sample {side}×{side}"),
        seconds,
        sample?.values.len() as f64 * recipe.multiply_adds(size) / 3.0 / rate,
    );
    Ok(())
}

/// The lesser of two tries, after one that fills the caches.
fn decoding_seconds(sources: &[Source], read: &ReadOptions) -> Result<f64> {
    let decode = || {
        sources.par_iter().try_for_each(|source| {
            source.read(read, &mut |picture| drop(std::hint::black_box(picture)))
        })
    };
    decode()?;
    Ok(timed(decode).1.min(timed(decode).1))
}

/// The matrix products of a quick estimate: two fits of each model, and its scoring.
fn multiply_adds(estimate: &Estimate) -> f64 {
    let of_model = |&kind: &ModelKind| {
        let (recipe, size) = recipe_of(
            kind,
            Effort::Quick.radius(kind).min(estimate.data.radius),
            estimate.data.pixels as f64 / 2.0,
        );
        // Adapting is a training step; the other models only predict.
        let scoring = if kind == ModelKind::Network { 1.0 } else { 0.5 };
        (2.0 * training_patches(&recipe, size).min(30.0 * estimate.data.pixels as f64)
            + scoring * estimate.pixels_scored as f64)
            * recipe.multiply_adds(size)
    };
    estimate.models.keys().map(of_model).sum()
}

fn recipe_of(kind: ModelKind, radius: usize, available: f64) -> (Recipe, usize) {
    let stencil = kind.stencil(radius);
    (
        Effort::Quick.recipe(kind, &stencil, available as usize),
        stencil.size(),
    )
}

fn training_patches(recipe: &Recipe, size: usize) -> f64 {
    match recipe.cost(size).patches {
        PatchUse::Held { passes } => {
            (passes * Effort::Quick.held_patches(1 << 40).count(size)) as f64
        }
        PatchUse::Fresh(patches) => patches as f64,
    }
}
