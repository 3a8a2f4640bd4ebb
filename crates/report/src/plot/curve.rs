//! One line of a plot, with its markers and error bars.

use kuva::prelude::{LegendEntry, LegendShape, LinePlot, LineStyle, Plot, ScatterPlot};

use super::style::{Style, literal};

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub label: String,
    pub style: Style,
    /// A reference is a dashed line without markers.
    pub is_reference: bool,
    /// From left to right.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// Half of the error bar.
    pub error: f64,
}

impl Curve {
    pub(super) fn draw(&self) -> Vec<Plot> {
        if self.is_reference {
            vec![self.line(LineStyle::Dashed)]
        } else {
            vec![self.line(LineStyle::Solid), self.markers()]
        }
    }

    /// The markers alone, moved to the right by `shift`. Nothing lies between categories.
    pub(super) fn draw_apart(&self, shift: f64) -> Plot {
        let mut shifted = self.clone();
        for point in &mut shifted.points {
            point.x += shift;
        }
        shifted.markers()
    }

    pub(super) fn legend_entry(&self) -> LegendEntry {
        let shape = if self.is_reference {
            LegendShape::Line
        } else {
            LegendShape::Marker(self.style.marker())
        };
        LegendEntry {
            label: literal(&self.label),
            color: self.style.colour().into(),
            shape,
            dasharray: self.is_reference.then(|| "5 3".into()),
        }
    }

    /// The lowest end of an error bar to the right of `x`, or at the point from which the line
    /// crosses `x`.
    pub(super) fn lowest_beyond(&self, x: f64) -> Option<f64> {
        let first_beyond = self.points.iter().position(|point| point.x >= x)?;
        let points = &self.points[first_beyond.saturating_sub(1)..];
        points
            .iter()
            .map(|point| point.y - point.error)
            .reduce(f64::min)
    }

    fn line(&self, style: LineStyle) -> Plot {
        let line = LinePlot::new()
            .with_data(self.positions())
            .with_color(self.style.colour())
            .with_stroke_width(1.5)
            .with_line_style(style);
        Plot::Line(line)
    }

    fn markers(&self) -> Plot {
        let mut markers = ScatterPlot::new()
            .with_data(self.positions())
            .with_color(self.style.colour())
            .with_size(3.2)
            .with_marker(self.style.marker());
        if self.points.iter().any(|point| point.error > 0.0) {
            markers = markers.with_y_err(self.points.iter().map(|point| point.error));
        }
        Plot::Scatter(markers)
    }

    fn positions(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().map(|point| (point.x, point.y))
    }
}
