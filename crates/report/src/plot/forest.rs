//! A forest plot: a row for each name, and panels of whiskers beside the names.

use kuva::render::render::{Primitive, Scene, TextAnchor};
use kuva::render::render_utils::wrap_text;
use mirate_analysis::Bits;

use super::style::{FONT, text};
use super::whisker::{Axis, Whisker};

/// At 96 units an inch this is 180 mm, the width of two columns in a journal.
const WIDTH: f64 = 680.0;
const MARGIN: f64 = 14.0;
const PANEL_GAP: f64 = 30.0;
const TITLE_HEIGHT: f64 = 22.0;
const ROW_HEIGHT: f64 = 28.0;
const LINE_HEIGHT: f64 = 14.0;
const TICK_LENGTH: f64 = 4.0;

const TEXT_SIZE: u32 = 11;
const CAPTION_SIZE: u32 = 10;

/// Generous mean widths, as a share of the text's size.
const CHARACTER_WIDTH: f64 = 0.62;
const CAPITAL_WIDTH: f64 = 0.85;

/// Longer names lose their middle.
const MAX_NAME_LENGTH: usize = 30;

const BLACK: &str = "#000000";
const GREY: &str = "#777777";
const LIGHT_GREY: &str = "#e6e6e6";
const WHITE: &str = "#ffffff";

pub(super) struct Forest {
    pub names: Vec<String>,
    pub panels: Vec<ForestPanel>,
    /// Small print below the panels.
    pub caption: String,
}

pub(super) struct ForestPanel {
    pub title: String,
    pub axis: Axis,
    pub axis_label: String,
    pub has_zero_line: bool,
    pub colour: &'static str,
    /// One for each name, or `None` where a row is empty.
    pub marks: Vec<Option<Mark>>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub whisker: Whisker,
    pub is_filled: bool,
}

/// The rectangle that holds a panel's rows.
#[derive(Clone, Copy)]
struct Area {
    left: f64,
    width: f64,
    top: f64,
    bottom: f64,
}

impl Forest {
    pub fn draw(&self) -> Scene {
        let mut scene = Scene::new(WIDTH, 0.0);
        scene.font_family = Some(FONT.into());
        let names: Vec<String> = self.names.iter().map(|name| shortened(name)).collect();
        let widths = names.iter().map(|name| name_width(name));
        let names_right = MARGIN + widths.fold(0.0, f64::max);

        let left = names_right + MARGIN;
        let pitch = (WIDTH - MARGIN + PANEL_GAP - left) / self.panels.len() as f64;
        let top = MARGIN + TITLE_HEIGHT;
        let mut area = Area {
            left,
            width: pitch - PANEL_GAP,
            top,
            bottom: top + names.len() as f64 * ROW_HEIGHT,
        };
        for (row, name) in names.iter().enumerate() {
            let baseline = area.y(row) + 0.35 * f64::from(TEXT_SIZE);
            scene.add(text(
                names_right,
                baseline,
                name,
                TEXT_SIZE,
                TextAnchor::End,
            ));
        }
        for panel in &self.panels {
            panel.add_axis(&mut scene, area);
            panel.add_rows(&mut scene, area);
            area.left += pitch;
        }
        self.add_caption(&mut scene);
        scene
    }

    fn add_caption(&self, scene: &mut Scene) {
        scene.height += LINE_HEIGHT / 2.0;
        for line in wrapped(&self.caption, WIDTH, CAPTION_SIZE) {
            scene.height += LINE_HEIGHT;
            scene.add(text(
                MARGIN,
                scene.height,
                &line,
                CAPTION_SIZE,
                TextAnchor::Start,
            ));
        }
        scene.height += MARGIN;
    }
}

impl ForestPanel {
    /// Adds the title and the axis, and makes the scene high enough for them.
    fn add_axis(&self, scene: &mut Scene, area: Area) {
        let title_y = area.top - TITLE_HEIGHT / 2.0;
        scene.add(text(
            area.left,
            title_y,
            &self.title,
            TEXT_SIZE + 1,
            TextAnchor::Start,
        ));
        scene.add(horizontal(area.left, area.x(1.0), area.bottom, BLACK, 1.0));
        let mut y = area.bottom + TICK_LENGTH + LINE_HEIGHT;
        for tick in self.axis.ticks() {
            let x = area.x(tick.share);
            scene.add(vertical(
                x,
                area.bottom,
                area.bottom + TICK_LENGTH,
                BLACK,
                1.0,
            ));
            scene.add(text(x, y, &tick.label, TEXT_SIZE, TextAnchor::Middle));
        }
        y += TICK_LENGTH;
        for line in wrapped(&self.axis_label, area.width + PANEL_GAP, TEXT_SIZE) {
            y += LINE_HEIGHT;
            scene.add(text(area.x(0.5), y, &line, TEXT_SIZE, TextAnchor::Middle));
        }
        scene.height = scene.height.max(y);
    }

    fn add_rows(&self, scene: &mut Scene, area: Area) {
        let x_of = |bits| area.x(self.axis.share(bits));
        for row in 0..self.marks.len() {
            scene.add(horizontal(
                area.left,
                area.x(1.0),
                area.y(row),
                LIGHT_GREY,
                0.6,
            ));
        }
        if self.has_zero_line {
            scene.add(vertical(x_of(Bits(0.0)), area.top, area.bottom, GREY, 0.8));
        }
        for (row, mark) in self.marks.iter().enumerate() {
            let Some(mark) = mark else { continue };
            let y = area.y(row);
            let [left, right] = mark.whisker.interval.map(x_of);
            scene.add(horizontal(left, right, y, self.colour, 1.4));
            for x in [left, right] {
                scene.add(vertical(x, y - 5.0, y + 5.0, self.colour, 1.2));
            }
            let x = x_of(mark.whisker.value);
            scene.add(dot(x, y, 3.8, self.colour));
            if !mark.is_filled {
                scene.add(dot(x, y, 2.5, WHITE));
            }
        }
    }
}

impl Area {
    fn x(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    fn y(self, row: usize) -> f64 {
        self.top + (row as f64 + 0.5) * ROW_HEIGHT
    }
}

pub(super) fn shortened(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= MAX_NAME_LENGTH {
        return name.into();
    }
    let kept = (MAX_NAME_LENGTH - 1) / 2;
    let start = String::from_iter(&characters[..kept]);
    let end = String::from_iter(&characters[characters.len() - kept..]);
    format!("{start}…{end}")
}

fn wrapped(content: &str, width: f64, size: u32) -> Vec<String> {
    let characters = width / (CHARACTER_WIDTH * f64::from(size));
    wrap_text(content, characters as usize)
}

fn name_width(name: &str) -> f64 {
    let width = |character: char| {
        if character.is_ascii() && !character.is_uppercase() {
            CHARACTER_WIDTH
        } else {
            CAPITAL_WIDTH
        }
    };
    name.chars().map(width).sum::<f64>() * f64::from(TEXT_SIZE)
}

fn horizontal(left: f64, right: f64, y: f64, colour: &str, thickness: f64) -> Primitive {
    line([left, y], [right, y], colour, thickness)
}

fn vertical(x: f64, top: f64, bottom: f64, colour: &str, thickness: f64) -> Primitive {
    line([x, top], [x, bottom], colour, thickness)
}

fn line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str, thickness: f64) -> Primitive {
    Primitive::Line {
        x1,
        y1,
        x2,
        y2,
        stroke: colour.into(),
        stroke_width: thickness,
        stroke_dasharray: None,
    }
}

fn dot(x: f64, y: f64, radius: f64, colour: &str) -> Primitive {
    Primitive::Circle {
        cx: x,
        cy: y,
        r: radius,
        fill: colour.into(),
        fill_opacity: None,
        stroke: None,
        stroke_width: None,
    }
}
