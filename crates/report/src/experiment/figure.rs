//! The figure that a config asks for.

use itertools::Itertools;
use mirate_experiment::{Abscissa, Config, Ordinate, Panel as PanelConfig, Results};

use super::curves::{bar_length, curves};
use super::rows::rows_of_panel;
use crate::plot::{Figure, Panel};

pub(super) fn figure(config: &Config, results: &Results) -> Figure {
    let panels = config.panels.iter().enumerate();
    let panels = panels.map(|(index, config)| panel(index, config, results));
    let mut caption = vec![format!("Data: {}.", results.data)];
    caption.extend(error_bar_caption(config, results));
    Figure {
        panels: panels.collect(),
        caption,
    }
}

fn panel(index: usize, config: &PanelConfig, results: &Results) -> Panel {
    Panel {
        title: config.title.clone(),
        x_label: match config.x {
            Abscissa::N => "patch size n (pixels)",
            Abscissa::Components => "components",
            Abscissa::Train => "training patches",
            Abscissa::Compute => "work of the fit (multiply-adds)",
        },
        y_label: match config.y {
            Ordinate::Total => "redundancy (bits per pixel)",
            Ordinate::Residual => "residual redundancy (bits per pixel)",
            Ordinate::Margin => "margin (bits per pixel)",
        },
        log_x: config.log_x,
        curves: curves(&rows_of_panel(results, index), config, results),
        rules: config.levels.clone(),
        mark_maximum: config.mark_maximum,
    }
}

/// What the error bars show, if there are any.
fn error_bar_caption(config: &Config, results: &Results) -> Option<String> {
    let lengths = config.panels.iter().map(bar_length).dedup().collect_vec();
    if !lengths.iter().any(|&length| length > 0.0) {
        return None;
    }
    let unit = match results.rows.iter().map(|row| row.repeats).max() {
        Some(repeats @ 2..) => format!("standard deviations over {repeats} repeats"),
        _ => "standard errors of the test score".into(),
    };
    let lengths = lengths.iter().join(" and ±");
    Some(format!("Error bars: ±{lengths} {unit}."))
}
