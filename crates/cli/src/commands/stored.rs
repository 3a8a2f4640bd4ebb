//! `fit`, `score` and `sample`, which write or read a model file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};
use mirate_analysis::{
    Inputs, MapSink, Model, Options, Output, Raster, ReadOptions, Source, split_page,
};
use mirate_report::{map_png, npy, sample_png};

use super::{say, show};
use crate::arguments::Images;
use crate::bar::Bar;

/// Leaves room for a prefix and a suffix within the 255 bytes that file systems allow a name.
const MAX_STEM_BYTES: usize = 200;

pub fn fit(images: &Images, out: &Path, options: &Options) -> Result<()> {
    let sources = images.sources(&options.read)?;
    let output = Output::new(out, &Inputs::new(&sources, &[]))?;
    let model = mirate_analysis::fit(&sources, options, &Bar::new())?;
    output.write(model.to_json())?;
    say(format!(
        "Stored the {} model in {}.",
        model.model,
        out.display()
    ))?;
    model
        .warnings
        .iter()
        .try_for_each(|warning| say(format!("Note: {warning}")))
}

pub fn score(
    path: &Path,
    images: &Images,
    read: &ReadOptions,
    maps: Option<&Path>,
    json: bool,
) -> Result<()> {
    let (model, mut sources) = (Model::load(path)?, images.sources(read)?);
    let Some(folder) = maps else {
        let scores = model.score(&sources, read, None, &Bar::new())?;
        return show(&scores, || &scores, json);
    };
    Output::folder(folder)?;
    // The maps of an earlier run may lie among the images.
    let is_map = |file: &Path| {
        file.starts_with(folder)
            && file
                .with_extension("")
                .extension()
                .is_some_and(|kind| kind == "surprise")
    };
    sources.retain(|source| !matches!(source, Source::File(file) if is_map(file)));
    let inputs = Inputs::new(&sources, &[path]);
    let stems: HashSet<String> = sources
        .iter()
        .map(|source| stem(&source.name()).to_lowercase())
        .collect();
    let write = |index: usize, name: &str, map: Raster| {
        let (file, page) = split_page(name);
        let stem = page.map_or(stem(file), |page| format!("{}.{page}", stem(file)));
        let prefix = if stems.len() < sources.len()
            || stems.contains(&stem.to_lowercase()) == page.is_some()
        {
            format!("{index}-")
        } else {
            String::new()
        };
        let output = |extension| {
            Output::new(
                &folder.join(format!("{prefix}{stem}.surprise.{extension}")),
                &inputs,
            )
        };
        let (picture, values) = rayon::join(
            || output("png")?.write(map_png(&map)?),
            || output("npy")?.write(npy(&map)?),
        );
        picture.and(values)
    };
    let scores = model.score(&sources, read, Some(&write as MapSink), &Bar::new())?;
    show(&scores, || &scores, json)
}

pub fn sample(path: &Path, (width, height): (usize, usize), seed: u64, out: &Path) -> Result<()> {
    let encode = match out
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("png") => sample_png,
        Some("npy") => npy,
        _ => bail!("{}: a sample is written as .png or .npy", out.display()),
    };
    let (model, output) = (
        Model::load(path)?,
        Output::new(out, &Inputs::new(&[], &[path]))?,
    );
    Ok(output.write(encode(&model.sample(width, height, seed, &Bar::new())?)?)?)
}

fn stem(name: &str) -> String {
    let stem = Path::new(name)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].to_owned()
}
