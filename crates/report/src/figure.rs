//! A plain description of line plots, and its drawing by kuva.

use std::sync::Arc;

use kuva::prelude::{
    Layout, LegendEntry, LegendPosition, LegendShape, LinePlot, LineStyle, MarkerShape, Plot,
    ReferenceLine, ScatterPlot, TextAnnotation, TickFormat,
};
use kuva::render::render::{Primitive, Scene, TextAnchor};

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
pub(crate) const COLOURS: [&str; 7] = [
    "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];

/// Markers tell curves apart in grey print too.
const MARKERS: [MarkerShape; 5] = [
    MarkerShape::Circle,
    MarkerShape::Square,
    MarkerShape::Triangle,
    MarkerShape::Diamond,
    MarkerShape::TriangleDown,
];

const PANEL_SIZE: (f64, f64) = (560.0, 430.0);
pub(crate) const FONT: &str = "DejaVu Sans, Verdana, sans-serif";

#[derive(Clone, Debug, Default)]
pub(crate) struct Figure {
    pub panels: Vec<Panel>,
    /// Lines of small print below the panels.
    pub caption: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub log_x: bool,
    pub curves: Vec<Curve>,
    /// Labelled horizontal lines.
    pub levels: Vec<(String, f64)>,
    pub mark_maximum: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Curve {
    pub label: String,
    /// Picks the colour and the marker.
    pub style: usize,
    /// A reference is a dashed line without markers.
    pub reference: bool,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// Half of the error bar.
    pub error: f64,
}

impl Figure {
    pub fn draw(&self) -> Scene {
        let columns = self.panels.len().min(2);
        let (plots, layouts) = self.panels.iter().map(Panel::draw).unzip();
        let mut figure = kuva::prelude::Figure::new(self.panels.len().div_ceil(columns), columns)
            .with_cell_size(PANEL_SIZE.0, PANEL_SIZE.1)
            .with_plots(plots)
            .with_layouts(layouts);
        if self.panels.len() > 1 {
            figure = figure.with_labels_lowercase();
        }
        let mut scene = figure.render();
        for line in &self.caption {
            scene.height += 16.0;
            scene.add(text(16.0, scene.height - 12.0, line, 11, TextAnchor::Start));
        }
        scene
    }
}

impl Panel {
    fn draw(&self) -> (Vec<Plot>, Layout) {
        let plots: Vec<Plot> = self.curves.iter().flat_map(Curve::draw).collect();
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let heights = points()
            .flat_map(|point| [point.y - point.error, point.y + point.error])
            .chain(self.levels.iter().map(|level| level.1));
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), y| {
            (low.min(y), high.max(y))
        });
        let span = (high - low).max(0.01);
        let entries: Vec<LegendEntry> = self
            .curves
            .iter()
            .filter(|curve| !curve.label.is_empty())
            .map(Curve::legend)
            .collect();
        let (left, right) = points().fold((f64::MAX, f64::MIN), |(left, right), point| {
            (left.min(point.x), right.max(point.x))
        });

        let mut layout = Layout::auto_from_plots(&plots)
            .with_title(literal(&self.title))
            .with_x_label(&self.x_label)
            .with_y_label(&self.y_label)
            .with_font_family(FONT)
            .with_title_size(15)
            .with_ticks(6)
            .with_y_tick_format(TickFormat::Fixed(if span < 0.2 { 3 } else { 2 }))
            .with_x_tick_format(TickFormat::Custom(Arc::new(shortest)))
            .with_y_axis_min(
                low - span * self.room_for_legend(entries.len(), (low, span), (left, right)),
            )
            .with_y_axis_max(high + span * if self.mark_maximum { 0.24 } else { 0.08 });
        layout = match self.log_x {
            true => layout
                .with_log_x()
                .with_x_axis_min(left / 1.5)
                .with_x_axis_max(right * 1.5),
            false => layout
                .with_x_axis_min(left.min(0.0))
                .with_x_axis_max(right * 1.04),
        };
        if let Some(longest) = entries
            .iter()
            .map(|entry| entry.label.chars().count())
            .max()
        {
            layout = layout
                .with_legend_entries(entries)
                .with_legend_position(LegendPosition::InsideBottomRight)
                .with_legend_width(44.0 + 6.7 * longest as f64);
        }
        for (label, height) in &self.levels {
            // Curves rise, so there is most room for the label on the left.
            let x = if self.log_x {
                left * (right / left).powf(0.13)
            } else {
                0.16 * right
            };
            layout = layout
                .with_reference_line(ReferenceLine::horizontal(*height).with_color("#555555"));
            layout = layout.with_annotation(
                TextAnnotation::new(literal(label), x, height - 0.012 * span).with_font_size(11),
            );
        }
        if let Some(top) = points()
            .max_by(|a, b| a.y.total_cmp(&b.y))
            .filter(|_| self.mark_maximum)
        {
            let x = if self.log_x {
                top.x
            } else {
                top.x.clamp(0.08 * right, 0.96 * right)
            };
            let label = TextAnnotation::new(format!("{:.3}", top.y), x, high + 0.15 * span);
            layout = layout.with_annotation(label.with_arrow(top.x, top.y).with_color("#000000"));
        }
        (plots, layout)
    }

    /// The space to leave below the data, in spans of it, so that the legend in the bottom-right
    /// corner covers none of it.
    fn room_for_legend(
        &self,
        entries: usize,
        (low, span): (f64, f64),
        (left, right): (f64, f64),
    ) -> f64 {
        let middle = if self.log_x {
            left * (right / left).powf(0.35)
        } else {
            0.35 * right
        };
        let beside = |curve: &Curve| {
            let first = curve.points.iter().position(|point| point.x >= middle)?;
            curve.points[first.saturating_sub(1)..]
                .iter()
                .map(|point| point.y - point.error)
                .reduce(f64::min)
        };
        let lowest = self
            .curves
            .iter()
            .filter_map(beside)
            .chain(self.levels.iter().map(|level| level.1))
            .fold(f64::MAX, f64::min);
        let share = ((entries as f64 * 19.0 + 36.0) / (PANEL_SIZE.1 - 110.0)).min(0.8);
        if entries == 0 {
            0.06
        } else {
            ((1.24 * share - (lowest - low) / span) / (1.0 - share)).max(0.06)
        }
    }
}

impl Curve {
    fn draw(&self) -> Vec<Plot> {
        let (colour, points) = (COLOURS[self.style % COLOURS.len()], || {
            self.points.iter().map(|point| (point.x, point.y))
        });
        let style = if self.reference {
            LineStyle::Dashed
        } else {
            LineStyle::Solid
        };
        let line = LinePlot::new()
            .with_data(points())
            .with_color(colour)
            .with_stroke_width(1.5)
            .with_line_style(style);
        let mut markers = ScatterPlot::new()
            .with_data(points())
            .with_color(colour)
            .with_size(3.2)
            .with_marker(MARKERS[self.style % MARKERS.len()]);
        if self.points.iter().any(|point| point.error > 0.0) {
            markers = markers.with_y_err(self.points.iter().map(|point| point.error));
        }
        [Plot::Line(line)]
            .into_iter()
            .chain((!self.reference).then_some(Plot::Scatter(markers)))
            .collect()
    }

    fn legend(&self) -> LegendEntry {
        LegendEntry {
            label: literal(&self.label),
            color: COLOURS[self.style % COLOURS.len()].into(),
            shape: if self.reference {
                LegendShape::Line
            } else {
                LegendShape::Marker(MARKERS[self.style % MARKERS.len()])
            },
            dasharray: self.reference.then(|| "5 3".into()),
        }
    }
}

pub(crate) fn text(x: f64, y: f64, content: &str, size: u32, anchor: TextAnchor) -> Primitive {
    Primitive::Text {
        x,
        y,
        content: literal(content),
        size,
        anchor,
        rotate: None,
        bold: false,
        color: None,
    }
}

/// Text that kuva will not read as mathematics.
fn literal(text: &str) -> String {
    text.replace(char::is_control, " ").replace('$', "\\$")
}

/// A tick label without trailing zeros, and with an exponent if it would be long.
fn shortest(value: f64) -> String {
    let rounded = (value * 1e6).round() / 1e6 + 0.0;
    if rounded.abs() >= 1e5 {
        format!("{rounded:e}")
    } else {
        rounded.to_string()
    }
}
