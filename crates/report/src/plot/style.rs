//! The colours, markers and text of all drawings.

use kuva::prelude::MarkerShape;
use kuva::render::render::{Primitive, TextAnchor};

pub(crate) const FONT: &str = "DejaVu Sans, Verdana, sans-serif";

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const COLOURS: [&str; 7] = [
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

/// The colour and marker of a curve, by number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style(pub usize);

impl Style {
    pub fn colour(self) -> &'static str {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub fn marker(self) -> MarkerShape {
        MARKERS[self.0 % MARKERS.len()]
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
pub(crate) fn literal(text: &str) -> String {
    text.replace(char::is_control, " ").replace('$', "\\$")
}
