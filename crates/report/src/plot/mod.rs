//! Plain descriptions of line plots and diagrams, and their drawing by kuva.

mod comparison;
mod curve;
pub(crate) mod diagram;
mod forest;
mod format;
mod panel;
mod style;
pub(crate) mod whisker;

use kuva::render::render::{Scene, TextAnchor};
use kuva::render::render_utils::wrap_text;

pub use comparison::comparison_plot;
pub(crate) use curve::{Curve, Point};
pub use format::PlotFormat;
pub(crate) use panel::Panel;
pub(crate) use style::{Style, text};

const CAPTION_LINE_HEIGHT: f64 = 16.0;
const CAPTION_CHARACTERS_PER_PANEL: usize = 88;

/// Panels in two columns.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub panels: Vec<Panel>,
    /// Paragraphs of small print below the panels.
    pub caption: Vec<String>,
}

impl Figure {
    pub fn draw(&self) -> Scene {
        let columns = self.panels.len().min(2);
        let rows = self.panels.len().div_ceil(columns);
        let (plots, layouts) = self.panels.iter().map(Panel::draw).unzip();
        let mut figure = kuva::prelude::Figure::new(rows, columns)
            .with_cell_size(Panel::WIDTH, Panel::HEIGHT)
            .with_plots(plots)
            .with_layouts(layouts);
        if self.panels.len() > 1 {
            figure = figure.with_labels_lowercase();
        }
        let mut scene = figure.render();
        let width = columns * CAPTION_CHARACTERS_PER_PANEL;
        for line in self
            .caption
            .iter()
            .flat_map(|paragraph| wrap_text(paragraph, width))
        {
            scene.height += CAPTION_LINE_HEIGHT;
            scene.add(text(
                16.0,
                scene.height - 12.0,
                &line,
                11,
                TextAnchor::Start,
            ));
        }
        scene
    }
}
