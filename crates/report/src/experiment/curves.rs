//! The rows of a panel, sorted into curves.
//!
//! A row's *traits* are its settings as text, but for the one that runs along the horizontal axis.
//! Rows with the same traits lie on one curve, whose label is the traits that tell it from others.

use std::collections::HashSet;

use itertools::Itertools;
use mirate_experiment::{Abscissa, Bars, Panel, Row};

use super::rows::height;
use crate::plot::{Curve, Point, Style};

type Traits = Vec<String>;

/// Three estimators, each with an analytic curve and an estimated one.
const MAX_PAIRED_CURVES: usize = 6;

/// `categories` are the data sets along the horizontal axis, if that is what it shows.
pub(super) fn curves(rows: &[&Row], panel: &Panel, categories: &[String]) -> Vec<Curve> {
    let sizes_vary = !rows.iter().map(|row| row.size()).all_equal();
    let traits_of = |row: &Row| traits(row, panel.x, sizes_vary);
    let kinds = rows.iter().map(|row| traits_of(row)).unique().collect_vec();
    let labelled = distinguishing_traits(&kinds);
    // An analytic curve and the estimates of it share a colour.
    let style_by_estimator =
        rows.iter().any(|row| row.job.is_analytic()) && kinds.len() <= MAX_PAIRED_CURVES;

    let mut curves = Vec::new();
    for (index, kind) in kinds.iter().enumerate() {
        let members = rows
            .iter()
            .filter(|row| traits_of(row) == *kind)
            .collect_vec();
        let points = members.iter().map(|row| point(row, panel, categories));
        let style = if style_by_estimator {
            members[0].estimator as usize
        } else {
            index
        };
        curves.push(Curve {
            label: labelled
                .iter()
                .filter_map(|&position| kind.get(position))
                .join(", "),
            style: Style(style),
            is_reference: members[0].job.is_analytic(),
            points: points.sorted_by(|a, b| a.x.total_cmp(&b.x)).collect(),
        });
    }
    curves
}

/// Half of a panel's error bars, in standard deviations or errors.
pub(super) fn bar_length(panel: &Panel) -> f64 {
    panel.deviations.unwrap_or(3.0)
}

fn traits(row: &Row, x: Abscissa, sizes_vary: bool) -> Traits {
    let job = &row.job;
    let mut traits = vec![row.series.clone(), job.model().into()];
    if x != Abscissa::Data {
        traits.push(job.subject.data.clone());
    }
    if x != Abscissa::Downsample {
        traits.push(format!("downsample = {}", job.subject.downsample));
    }
    // Any setting may change the work of a fit.
    if x == Abscissa::Compute {
        return traits;
    }
    if x == Abscissa::N {
        traits.push(job.shape.family().into());
    } else {
        traits.push(job.shape.to_string());
    }
    if x != Abscissa::Components {
        traits.push(format!("K = {}", job.components()));
    }
    if x != Abscissa::Train {
        traits.push(format!("train = {}", job.train));
    }
    traits.push(format!("test = {}", job.test));
    traits.push(format!("prewhiten = {}", job.prewhiten));
    traits.extend(
        row.effort
            .map(|effort| format!("effort = {}", effort.name())),
    );
    for (key, value) in job.settings() {
        // An MCGSM's features follow n unless they are set.
        let follows_axis = key == "features" && x == Abscissa::N && sizes_vary;
        if !follows_axis {
            traits.push(format!("{key} = {value}"));
        }
    }
    traits
}

/// The positions of the traits that labels show: each one that tells two more curves apart, or the
/// first if there is one curve.
fn distinguishing_traits(kinds: &[Traits]) -> Vec<usize> {
    let longest = kinds.iter().map(Vec::len).max().unwrap_or(0);
    let mut positions = Vec::new();
    for position in 0..longest {
        let before = distinct_labels(kinds, &positions);
        positions.push(position);
        if distinct_labels(kinds, &positions) == before {
            positions.pop();
        }
    }
    if positions.is_empty() {
        positions.push(0);
    }
    positions
}

fn distinct_labels(kinds: &[Traits], positions: &[usize]) -> usize {
    let mut labels = HashSet::new();
    for kind in kinds {
        labels.insert(
            positions
                .iter()
                .map(|&position| kind.get(position))
                .collect_vec(),
        );
    }
    labels.len()
}

fn point(row: &Row, panel: &Panel, categories: &[String]) -> Point {
    let subject = &row.job.subject;
    let x = match panel.x {
        Abscissa::N => row.size() as f64,
        Abscissa::Components => row.job.components() as f64,
        Abscissa::Train => row.job.train as f64,
        Abscissa::Compute => row.multiply_adds,
        Abscissa::Downsample => subject.downsample as f64,
        Abscissa::Data => {
            let before = categories.iter().take_while(|name| **name != subject.data);
            (1 + before.count()) as f64
        }
    };
    let height = height(row, panel.y);
    let spread = match panel.bars {
        Some(Bars::Error) => height.error,
        _ => height.deviation,
    };
    Point {
        x,
        y: height.bits.0,
        error: spread.map_or(0.0, |spread| spread.0 * bar_length(panel)),
    }
}
