//! Drawings of stencils.

use kuva::render::render::{Primitive, Scene, TextAnchor};
use mirate_experiment::Diagram;

use crate::figure::{FONT, text};

const CELL: f64 = 34.0;
const MARGIN: f64 = 24.0;
const TITLE: f64 = 34.0;

const TARGET: &str = "#ffffff";
const PATCH: &str = "#9ecae1";
const COMPLETE: &str = "#d9d9d9";
const CHOSEN: &str = "#e69f00";

/// A pixel to draw: its row and column, its colour and its label.
type Cell = (usize, usize, &'static str, String);

/// The diagrams side by side.
pub(crate) fn draw(diagrams: &[Diagram]) -> Scene {
    let (mut scene, mut left, mut bottom) = (Scene::new(0.0, 0.0), MARGIN, 0f64);
    scene.font_family = Some(FONT.into());
    for (diagram, letter) in diagrams.iter().zip(('a'..='z').cycle()) {
        let (cells, key) = diagram.section().map_or_else(
            || stencil_cells(diagram),
            |size| section_cells(diagram, size),
        );
        let title = if diagrams.len() > 1 {
            format!("({letter}) {}", diagram.title)
        } else {
            diagram.title.clone()
        };
        scene.add(text(left, MARGIN + 12.0, &title, 15, TextAnchor::Start));
        let (mut right, mut y) = (left + 8.5 * title.chars().count() as f64, 0f64);
        for (row, column, colour, label) in cells {
            let (x, top) = (
                left + column as f64 * CELL,
                MARGIN + TITLE + row as f64 * CELL,
            );
            scene.add(square(x, top, CELL, colour));
            scene.add(text(
                x + CELL / 2.0,
                top + CELL / 2.0 + 4.0,
                &label,
                12,
                TextAnchor::Middle,
            ));
            (right, y) = (right.max(x + CELL), y.max(top + CELL));
        }
        for (colour, meaning) in key {
            y += 22.0;
            scene.add(square(left, y - 4.0, 14.0, colour));
            scene.add(text(left + 22.0, y + 8.0, &meaning, 12, TextAnchor::Start));
            right = right.max(left + 22.0 + 7.0 * meaning.chars().count() as f64);
        }
        (left, bottom) = (right + 2.0 * MARGIN, bottom.max(y + 10.0));
    }
    (scene.width, scene.height) = (left - MARGIN, bottom + MARGIN);
    scene
}

/// The stencil alone, numbered in its own order.
fn stencil_cells(diagram: &Diagram) -> (Vec<Cell>, Vec<(&'static str, String)>) {
    let (stencil, predicts) = diagram.stencil();
    let (extent, size) = (stencil.extent(), stencil.size());
    let cell = |(&(row, column), number): (&(i32, i32), usize)| {
        let colour = if predicts && number == size {
            TARGET
        } else {
            PATCH
        };
        (
            (row + extent.up as i32) as usize,
            (column + extent.left as i32) as usize,
            colour,
            number.to_string(),
        )
    };
    let key = match predicts {
        true => vec![
            (PATCH, format!("the {} neighbours", size - 1)),
            (TARGET, "the pixel that they predict".into()),
        ],
        false => vec![(PATCH, format!("{size} pixels, modelled jointly"))],
    };
    (stencil.offsets().iter().zip(1..).map(cell).collect(), key)
}

/// A section in raster order, with the stencil placed on one of its pixels.
fn section_cells(
    diagram: &Diagram,
    [width, height]: [usize; 2],
) -> (Vec<Cell>, Vec<(&'static str, String)>) {
    let stencil = diagram.stencil().0;
    let extent = stencil.extent();
    let chosen = (
        (extent.up + height) / 2,
        (extent.left + width - extent.right) / 2,
    );
    let cell = |index: usize| {
        let (row, column) = (index / width, index % width);
        let offset = (
            row as i32 - chosen.0 as i32,
            column as i32 - chosen.1 as i32,
        );
        let colour = match () {
            () if offset == (0, 0) => CHOSEN,
            () if stencil.neighbours().contains(&offset) => PATCH,
            () if row >= extent.up && column >= extent.left && column + extent.right < width => {
                COMPLETE
            }
            () => TARGET,
        };
        (row, column, colour, (index + 1).to_string())
    };
    let key = [
        (
            COMPLETE,
            "pixels whose whole neighbourhood lies in the section",
        ),
        (TARGET, "the others, a vanishing share as the section grows"),
        (CHOSEN, "one pixel of the first kind"),
        (PATCH, "its neighbourhood"),
    ];
    (
        (0..width * height).map(cell).collect(),
        key.map(|(colour, meaning)| (colour, meaning.to_owned()))
            .to_vec(),
    )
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
