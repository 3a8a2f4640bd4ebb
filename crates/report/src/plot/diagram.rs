//! Drawings of stencils.

use kuva::render::render::{Primitive, Scene, TextAnchor};
use mirate_experiment::Diagram;

use super::style::{FONT, text};

const PIXEL_SIDE: f64 = 34.0;
const MARGIN: f64 = 24.0;
const TITLE_HEIGHT: f64 = 34.0;

const WHITE: &str = "#ffffff";
const BLUE: &str = "#9ecae1";
const GREY: &str = "#d9d9d9";
const ORANGE: &str = "#e69f00";

/// Numbered pixels, and a key to their colours.
struct Drawing {
    /// In the order of their numbers, from 1.
    pixels: Vec<Pixel>,
    key: Vec<KeyEntry>,
}

struct Pixel {
    row: usize,
    column: usize,
    colour: &'static str,
}

struct KeyEntry {
    colour: &'static str,
    meaning: String,
}

/// The bottom-right corner of what was drawn.
struct Corner {
    right: f64,
    bottom: f64,
}

/// The diagrams side by side.
pub(crate) fn draw(diagrams: &[Diagram]) -> Scene {
    let mut scene = Scene::new(0.0, 0.0);
    scene.font_family = Some(FONT.into());
    let mut left = MARGIN;
    for (diagram, letter) in diagrams.iter().zip(('a'..='z').cycle()) {
        let drawing = match diagram.section() {
            Some([width, height]) => Drawing::of_section(diagram, width, height),
            None => Drawing::of_stencil(diagram),
        };
        let title = if diagrams.len() > 1 {
            format!("({letter}) {}", diagram.title)
        } else {
            diagram.title.clone()
        };
        let corner = drawing.add_to(&mut scene, &title, left);
        scene.width = corner.right + MARGIN;
        scene.height = scene.height.max(corner.bottom + MARGIN);
        left = corner.right + 2.0 * MARGIN;
    }
    scene
}

impl Drawing {
    /// The stencil alone, numbered in its own order.
    fn of_stencil(diagram: &Diagram) -> Self {
        let (stencil, predicts) = diagram.stencil();
        let extent = stencil.extent();
        let size = stencil.size();
        let mut pixels = Vec::new();
        for (row, column) in stencil.lags() {
            pixels.push(Pixel {
                row: (row + extent.up as i32) as usize,
                column: (column + extent.left as i32) as usize,
                colour: BLUE,
            });
        }
        let key = if predicts {
            pixels[size - 1].colour = WHITE;
            vec![
                KeyEntry::new(BLUE, format!("the {} neighbours", size - 1)),
                KeyEntry::new(WHITE, "the pixel that they predict"),
            ]
        } else {
            vec![KeyEntry::new(
                BLUE,
                format!("{size} pixels, modelled jointly"),
            )]
        };
        Self { pixels, key }
    }

    /// A section in raster order, with the stencil placed on one of its pixels.
    fn of_section(diagram: &Diagram, width: usize, height: usize) -> Self {
        let (stencil, _) = diagram.stencil();
        let extent = stencil.extent();
        let target_row = (extent.up + height) / 2;
        let target_column = (extent.left + width - extent.right) / 2;
        let mut pixels = Vec::new();
        for (row, column) in itertools::iproduct!(0..height, 0..width) {
            let offset = (
                row as i32 - target_row as i32,
                column as i32 - target_column as i32,
            );
            let is_complete =
                row >= extent.up && column >= extent.left && column + extent.right < width;
            let colour = if offset == (0, 0) {
                ORANGE
            } else if stencil.lags().contains(&offset) {
                BLUE
            } else if is_complete {
                GREY
            } else {
                WHITE
            };
            pixels.push(Pixel {
                row,
                column,
                colour,
            });
        }
        let key = vec![
            KeyEntry::new(GREY, "pixels whose whole neighbourhood lies in the section"),
            KeyEntry::new(WHITE, "the others, a vanishing share as the section grows"),
            KeyEntry::new(ORANGE, "one pixel of the first kind"),
            KeyEntry::new(BLUE, "its neighbourhood"),
        ];
        Self { pixels, key }
    }

    /// Draws the title, the pixels below it, and the key below them.
    fn add_to(&self, scene: &mut Scene, title: &str, left: f64) -> Corner {
        scene.add(text(left, MARGIN + 12.0, title, 15, TextAnchor::Start));
        let mut right = left + 8.5 * title.chars().count() as f64;
        let mut bottom: f64 = 0.0;
        for (pixel, number) in self.pixels.iter().zip(1..) {
            let x = left + pixel.column as f64 * PIXEL_SIDE;
            let y = MARGIN + TITLE_HEIGHT + pixel.row as f64 * PIXEL_SIDE;
            scene.add(square(x, y, PIXEL_SIDE, pixel.colour));
            let label = number.to_string();
            let label_x = x + PIXEL_SIDE / 2.0;
            let label_y = y + PIXEL_SIDE / 2.0 + 4.0;
            scene.add(text(label_x, label_y, &label, 12, TextAnchor::Middle));
            right = right.max(x + PIXEL_SIDE);
            bottom = bottom.max(y + PIXEL_SIDE);
        }
        let text_left = left + 22.0;
        for KeyEntry { colour, meaning } in &self.key {
            bottom += 22.0;
            scene.add(square(left, bottom - 4.0, 14.0, colour));
            scene.add(text(
                text_left,
                bottom + 8.0,
                meaning,
                12,
                TextAnchor::Start,
            ));
            right = right.max(text_left + 7.0 * meaning.chars().count() as f64);
        }
        Corner {
            right,
            bottom: bottom + 10.0,
        }
    }
}

impl KeyEntry {
    fn new(colour: &'static str, meaning: impl Into<String>) -> Self {
        Self {
            colour,
            meaning: meaning.into(),
        }
    }
}

fn square(x: f64, y: f64, side: f64, colour: &str) -> Primitive {
    Primitive::Rect {
        x,
        y,
        width: side,
        height: side,
        fill: colour.into(),
        stroke: Some("#333333".into()),
        stroke_width: Some(1.0),
        opacity: None,
    }
}
