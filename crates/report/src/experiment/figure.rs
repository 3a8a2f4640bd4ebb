//! The figure that a config asks for.

use itertools::Itertools;
use mirate_experiment::{Abscissa, Bars, Config, Ordinate, Panel as PanelConfig, Results, Row};

use super::curves::{bar_length, curves};
use super::rows::rows_of_panel;
use crate::plot::{Figure, Panel};

pub(super) fn figure(config: &Config, results: &Results) -> Figure {
    let mut panels = Vec::new();
    for (index, asked) in config.panels.iter().enumerate() {
        panels.push(panel(config, asked, &rows_of_panel(results, index)));
    }
    let mut caption = results.caption.clone();
    caption.extend(error_bar_caption(config, results));
    Figure { panels, caption }
}

fn panel(config: &Config, asked: &PanelConfig, rows: &[&Row]) -> Panel {
    let is_shown = |name: &&str| rows.iter().any(|row| row.job.subject.data == *name);
    let names = config.data_names().into_iter().filter(is_shown);
    let categories = match asked.x {
        Abscissa::Data => names.map(String::from).collect(),
        _ => Vec::new(),
    };
    Panel {
        title: asked.title.clone(),
        x_label: match asked.x {
            Abscissa::N => "patch size n (pixels)",
            Abscissa::Components => "components",
            Abscissa::Train => "training patches",
            Abscissa::Compute => "work of the fit (multiply-adds)",
            Abscissa::Data => "data set",
            Abscissa::Downsample => "downsampling factor",
        },
        y_label: match asked.y {
            Ordinate::Total => "redundancy (bits per pixel)",
            Ordinate::Residual => "residual redundancy (bits per pixel)",
            Ordinate::Margin => "margin (bits per pixel)",
            Ordinate::Information => "information, at most (bits per pixel)",
        },
        log_x: asked.log_x,
        curves: curves(rows, asked, &categories),
        categories,
        rules: asked.levels.clone(),
        mark_maximum: asked.mark_maximum,
    }
}

/// What the error bars show: once if all panels agree, and otherwise panel by panel.
fn error_bar_caption(config: &Config, results: &Results) -> Option<String> {
    let repeats = results.rows.iter().map(|row| row.repeats).max()?;
    let of_panels = config.panels.iter().map(|panel| bars(panel, repeats));
    let text = match of_panels.clone().all_equal_value() {
        Ok(of_all) => of_all?,
        Err(_) => of_panels
            .zip(('a'..='z').cycle())
            .filter_map(|(bars, letter)| Some(format!("({letter}) {}", bars?)))
            .join("; "),
    };
    Some(format!("Error bars: {text}."))
}

fn bars(panel: &PanelConfig, repeats: usize) -> Option<String> {
    let length = bar_length(panel);
    let noun = match panel.bars? {
        _ if length == 0.0 => return None,
        Bars::Deviation if repeats == 1 => return None,
        Bars::Deviation => format!("sd over {repeats} repeats"),
        Bars::Error => "se over images".into(),
    };
    let paired = match panel.y {
        Ordinate::Margin => "paired ",
        _ => "",
    };
    Some(format!("±{length} {paired}{noun}"))
}
