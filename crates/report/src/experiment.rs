//! An experiment's results as a figure and a table.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use kuva::backend::svg::SvgBackend;
use kuva::{PdfBackend, RasterBackend};
use mirate_analysis::{Error, Inputs, Output};
use mirate_experiment::{Abscissa, Config, Ordinate, Results, Row};

use crate::figure::{Curve, Figure, Panel, Point};
use crate::tables::{as_text, csv};
use crate::{diagram, encoding_failed};

/// Writes `NAME.csv` if there are results, and `NAME.svg`, `.png` and `.pdf` if there is anything
/// to draw. Returns the files.
pub fn publish(
    config: &Config,
    results: Option<&Results>,
    folder: &Path,
    inputs: &Inputs,
) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::from_iter(
        results
            .map(|results| Ok::<_, Error>(("csv", results_csv(config, results)?)))
            .transpose()?,
    );
    let scene = match results {
        None => Some(diagram::draw(&config.diagrams)),
        Some(results) => (!config.panels.is_empty()).then(|| figure(config, results).draw()),
    };
    if let Some(scene) = scene {
        files.push(("svg", SvgBackend::new().render_scene(&scene).into_bytes()));
        files.push((
            "png",
            RasterBackend::new()
                .with_scale(2.0)
                .render_scene(&scene)
                .map_err(encoding_failed)?,
        ));
        files.push((
            "pdf",
            PdfBackend::new()
                .render_scene(&scene)
                .map_err(encoding_failed)?,
        ));
    }
    Output::folder(folder)?;
    let write = |(extension, content): (&str, Vec<u8>)| {
        let path = folder.join(format!("{}.{extension}", config.name));
        Output::new(&path, inputs)?.write(content).map(|()| path)
    };
    files.into_iter().map(write).collect()
}

/// The results as aligned columns.
pub fn results_text(results: &Results) -> String {
    let width = results
        .rows
        .iter()
        .map(|row| row.series.chars().count())
        .max()
        .unwrap_or(0);
    let line = |row: &Row| {
        let (
            Row {
                series,
                job,
                total: (bits, sd),
                ..
            },
            n,
        ) = (row, row.size());
        let whitening = (job.prewhiten > 0).then(|| format!("prewhiten={}", job.prewhiten));
        let settings = whitening
            .into_iter()
            .chain(
                job.settings()
                    .iter()
                    .map(|(key, value)| format!("{key}={value}")),
            )
            .join(" ");
        format!(
            "{series:width$} {:16} {n:5} {:4} {bits:7.3} {sd:6.3}  {settings}",
            job.model(),
            job.components()
        )
        .trim_end()
        .to_owned()
    };
    let heading = format!(
        "{:width$} {:16} {:>5} {:>4} {:>7} {:>6}",
        "series", "model", "n", "K", "bits", "sd"
    );
    [heading]
        .into_iter()
        .chain(results.rows.iter().map(line))
        .chain([format!("Data: {}.", results.data)])
        .join("\n")
}

/// A line for each point of each panel, then one for each result that no panel shows.
fn results_csv(config: &Config, results: &Results) -> Result<Vec<u8>, Error> {
    let heading = "panel,series,n,components,bits,sd,quantity,sweep,model,stencil,prewhiten,train,test,repeats,multiply_adds,settings";
    let record = |panel: String, ordinate, row: &Row| {
        let ((bits, sd), job) = (height(results, row, ordinate), &row.job);
        let settings = job
            .settings()
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .join(" ");
        let mut fields = vec![
            panel,
            as_text(&row.series),
            row.size().to_string(),
            job.components().to_string(),
            format!("{bits:.6}"),
            format!("{sd:.6}"),
        ];
        fields.extend([
            format!("{ordinate:?}").to_lowercase(),
            as_text(&row.sweep),
            job.model().into(),
            job.shape.to_string(),
        ]);
        fields.extend(
            [
                job.prewhiten,
                job.train,
                job.test,
                row.repeats,
                row.multiply_adds as usize,
            ]
            .map(|count| count.to_string()),
        );
        fields.into_iter().chain([settings]).collect()
    };
    let letters = config.panels.iter().enumerate().zip(('a'..='z').cycle());
    let shown = letters.flat_map(|((index, panel), letter)| {
        rows_of(results, index).map(move |row| (letter.to_string(), panel.y, row))
    });
    let hidden = results
        .rows
        .iter()
        .filter(|row| row.panels.is_empty())
        .map(|row| (String::new(), Ordinate::Total, row));
    csv(
        heading,
        shown
            .chain(hidden)
            .map(|(panel, ordinate, row)| record(panel, ordinate, row)),
    )
}

fn figure(config: &Config, results: &Results) -> Figure {
    let panel = |(index, spec): (usize, &mirate_experiment::Panel)| Panel {
        title: spec.title.clone(),
        x_label: match spec.x {
            Abscissa::N => "patch size n (pixels)",
            Abscissa::Components => "components",
            Abscissa::Train => "training patches",
            Abscissa::Compute => "work of the fit (multiply-adds)",
        }
        .into(),
        y_label: match spec.y {
            Ordinate::Total => "redundancy (bits per pixel)",
            Ordinate::Residual => "residual redundancy (bits per pixel)",
            Ordinate::Margin => "margin (bits per pixel)",
        }
        .into(),
        log_x: spec.log_x,
        curves: curves(results, &rows_of(results, index).collect_vec(), spec),
        levels: spec
            .levels
            .iter()
            .map(|level| (level.label.clone(), level.bits))
            .collect(),
        mark_maximum: spec.mark_maximum,
    };
    let mut caption = vec![format!("Data: {}.", results.data)];
    let deviations = config
        .panels
        .iter()
        .map(|panel| panel.deviations.unwrap_or(3.0))
        .dedup()
        .collect_vec();
    if deviations.iter().any(|&count| count > 0.0) {
        let spread = match results.rows.iter().map(|row| row.repeats).max() {
            Some(repeats @ 2..) => format!("standard deviations over {repeats} repeats"),
            _ => "standard errors of the test score".into(),
        };
        caption.push(format!(
            "Error bars: ±{} {spread}.",
            deviations.iter().join(" and ±")
        ));
    }
    Figure {
        panels: config.panels.iter().enumerate().map(panel).collect(),
        caption,
    }
}

/// One curve for each combination of the settings that do not run along the horizontal axis,
/// labelled by those that tell the curves apart.
fn curves(results: &Results, rows: &[&Row], spec: &mirate_experiment::Panel) -> Vec<Curve> {
    let traits = |row: &Row| {
        let mut traits = vec![row.series.clone(), row.job.model().into()];
        if spec.x != Abscissa::Compute {
            traits.push(if spec.x == Abscissa::N {
                row.job.shape.family().into()
            } else {
                row.job.shape.to_string()
            });
            traits.extend(
                (spec.x != Abscissa::Components).then(|| format!("K = {}", row.job.components())),
            );
            traits
                .extend((spec.x != Abscissa::Train).then(|| format!("train = {}", row.job.train)));
            traits.extend([
                format!("test = {}", row.job.test),
                format!("prewhiten = {}", row.job.prewhiten),
            ]);
            // An MCGSM's features follow n unless they are set.
            let settings = row.job.settings().into_iter().filter(|(key, _)| {
                *key != "features"
                    || spec.x != Abscissa::N
                    || rows.iter().map(|row| row.size()).all_equal()
            });
            traits.extend(settings.map(|(key, value)| format!("{key} = {value}")));
        }
        traits
    };
    let kinds = rows.iter().map(|row| traits(row)).unique().collect_vec();
    // Each trait is named only if the ones before it leave two curves alike.
    let mut named: Vec<usize> = Vec::new();
    let distinct = |named: &[usize]| {
        kinds
            .iter()
            .map(|kind| named.iter().map(|&index| kind.get(index)).collect_vec())
            .unique()
            .count()
    };
    for index in 0..kinds.iter().map(Vec::len).max().unwrap_or(0) {
        if distinct(&[&named[..], &[index]].concat()) > distinct(&named) {
            named.push(index);
        }
    }
    let is_reference = |row: &Row| row.job.model() == "analytic";
    let curve = |(index, kind): (usize, &Vec<String>)| {
        let members = rows.iter().filter(|row| traits(row) == *kind).collect_vec();
        let points = members
            .iter()
            .map(|row| point(results, row, spec))
            .sorted_by(|a, b| a.x.total_cmp(&b.x))
            .collect();
        // An analytic curve and the estimates of it share a colour.
        let style = if rows.iter().any(|row| is_reference(row)) && kinds.len() <= 6 {
            members[0].estimator as usize
        } else {
            index
        };
        let label = named.iter().filter_map(|&index| kind.get(index)).join(", ");
        Curve {
            label: if named.is_empty() {
                kind[0].clone()
            } else {
                label
            },
            style,
            reference: is_reference(members[0]),
            points,
        }
    };
    kinds.iter().enumerate().map(curve).collect()
}

fn point(results: &Results, row: &Row, spec: &mirate_experiment::Panel) -> Point {
    let x = match spec.x {
        Abscissa::N => row.size() as f64,
        Abscissa::Components => row.job.components() as f64,
        Abscissa::Train => row.job.train as f64,
        Abscissa::Compute => row.multiply_adds,
    };
    let (y, deviation) = height(results, row, spec.y);
    Point {
        x,
        y,
        error: deviation * spec.deviations.unwrap_or(3.0),
    }
}

/// A row's value on a vertical axis, and its standard deviation.
fn height(results: &Results, row: &Row, ordinate: Ordinate) -> (f64, f64) {
    let (bits, deviation) = if ordinate == Ordinate::Residual {
        row.residual
    } else {
        row.total
    };
    let baselines = results
        .rows
        .iter()
        .filter(|row| ordinate == Ordinate::Margin && row.job.model() == "conditional-gsm");
    (
        bits.0
            - baselines
                .map(|row| row.total.0.0)
                .reduce(f64::max)
                .unwrap_or(0.0),
        deviation.0,
    )
}

fn rows_of(results: &Results, panel: usize) -> impl Iterator<Item = &Row> {
    results
        .rows
        .iter()
        .filter(move |row| row.panels.contains(&panel))
}
