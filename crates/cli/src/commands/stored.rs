//! `fit`, `score` and `sample`, which write or read a model file.

use anyhow::{Result, bail};
use mirate_analysis::{Inputs, Model, Options, Output, ReadOptions, ScoreOptions};
use mirate_report::{FilePaths, Files, npy, sample_png};

use super::maps::MapFolder;
use super::{print_line, print_result};
use crate::arguments::{FitArguments, SampleArguments, ScoreArguments, Size};
use crate::bar::Bar;

pub fn fit(arguments: FitArguments) -> Result<()> {
    let options = Options::from(arguments.settings);
    let sources = arguments.images.sources(&options.read)?;
    let output = Output::new(&arguments.out, &Inputs::new(&sources, &[]))?;

    let model = mirate_analysis::fit(&sources, &options, &Bar::new())?;
    output.write(model.to_json())?;
    let path = arguments.out.display();
    print_line(format!("Stored the {} model in {path}.", model.model))?;
    for warning in &model.warnings {
        print_line(format!("Note: {warning}"))?;
    }
    Ok(())
}

pub fn score(arguments: ScoreArguments) -> Result<()> {
    let model = Model::load(&arguments.model)?;
    let read = model.read_options(&ReadOptions::from(arguments.reading));
    let mut sources = arguments.images.sources(&read)?;
    let options = ScoreOptions {
        read,
        groups: arguments.grouping.into(),
        adapt: !arguments.no_adapt,
    };
    let paths = FilePaths {
        csv: arguments.csv,
        ..FilePaths::default()
    };
    let files = Files::new(&paths, &sources, &[&arguments.model])?;
    let scores = match &arguments.maps {
        None => model.score(&sources, &options, None, &Bar::new())?,
        Some(folder) => {
            // The maps of an earlier run may lie among the images.
            sources.retain(|source| !MapFolder::holds(folder, source));
            let maps = MapFolder::new(folder, &sources, &arguments.model)?;
            let write = |index, name: &_, map| maps.write(index, name, &map);
            model.score(&sources, &options, Some(&write), &Bar::new())?
        }
    };
    let printed = print_result(&scores, arguments.json);
    files.write_scores(&scores)?;
    printed
}

pub fn sample(arguments: SampleArguments) -> Result<()> {
    let out = &arguments.out;
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    let encode = match extension.to_str() {
        Some("png") => sample_png,
        Some("npy") => npy,
        _ => bail!("{}: a sample is written as .png or .npy", out.display()),
    };
    let model = Model::load(&arguments.model)?;
    let output = Output::new(out, &Inputs::new(&[], &[&arguments.model]))?;

    let Size { width, height } = arguments.size;
    let sample = match arguments.slices {
        None => model.sample(width, height, arguments.seed, &Bar::new())?,
        Some(slices) => model.sample_stack(width, height, slices, arguments.seed, &Bar::new())?,
    };
    Ok(output.write(encode(&sample)?)?)
}
