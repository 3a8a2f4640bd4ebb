//! One plot: its axes, its legend and its labels.

use std::sync::Arc;

use kuva::prelude::{
    Layout, LegendEntry, LegendPosition, Plot, ReferenceLine, TextAnnotation, TickFormat,
};
use mirate_experiment::Level;

use super::style::{FONT, literal};
use super::{Curve, Point};
use crate::range::Range;

/// Space above and below the data, as a share of their height.
const ROOM_BELOW: f64 = 0.06;
const ROOM_ABOVE: f64 = 0.08;
const ROOM_ABOVE_FOR_ARROW: f64 = 0.24;

/// The share of a category's width over which the markers of its curves are spread.
const CATEGORY_SPREAD: f64 = 0.4;

/// Names are slanted if, each as long as the longest, they would take more characters than this.
const AXIS_CHARACTERS: usize = 60;

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub title: String,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub log_x: bool,
    /// If there are any, they name the places 1, 2, 3... on the horizontal axis.
    pub categories: Vec<String>,
    pub curves: Vec<Curve>,
    /// Labelled horizontal lines.
    pub rules: Vec<Level>,
    pub mark_maximum: bool,
}

/// The rectangle that holds a panel's data.
#[derive(Clone, Copy)]
struct Bounds {
    left: f64,
    right: f64,
    bottom: f64,
    top: f64,
}

impl Panel {
    pub(super) const WIDTH: f64 = 560.0;
    pub(super) const HEIGHT: f64 = 430.0;

    pub(super) fn draw(&self) -> (Vec<Plot>, Layout) {
        let plots = self.plots();
        let bounds = self.bounds();
        let mut layout = Layout::auto_from_plots(&plots)
            .with_title(literal(&self.title))
            .with_font_family(FONT)
            .with_title_size(15)
            .with_ticks(6);
        layout = self.add_x_axis(layout, bounds);
        layout = self.add_y_axis(layout, bounds);
        layout = self.add_legend(layout);
        layout = self.add_rules(layout, bounds);
        if self.mark_maximum {
            layout = self.add_arrow_to_maximum(layout, bounds);
        }
        (plots, layout)
    }

    fn plots(&self) -> Vec<Plot> {
        if self.categories.is_empty() {
            return self.curves.iter().flat_map(Curve::draw).collect();
        }
        let count = self.curves.len() as f64;
        let shift = |index: usize| CATEGORY_SPREAD * ((index as f64 + 0.5) / count - 0.5);
        let curves = self.curves.iter().enumerate();
        curves
            .map(|(index, curve)| curve.draw_apart(shift(index)))
            .collect()
    }

    fn add_categories(&self, layout: Layout) -> Layout {
        let names = &self.categories;
        let layout = layout
            .with_x_categories(names.iter().map(|name| literal(name)).collect())
            .with_x_axis_min(0.5)
            .with_x_axis_max(names.len() as f64 + 0.5);
        let is_too_long = |name: &String| name.chars().count() * names.len() > AXIS_CHARACTERS;
        match names.iter().any(is_too_long) {
            true => layout.with_x_tick_rotate(-35.0),
            false => layout,
        }
    }

    fn add_x_axis(&self, layout: Layout, bounds: Bounds) -> Layout {
        let layout = layout
            .with_x_label(self.x_label)
            .with_x_tick_format(TickFormat::Custom(Arc::new(tick_label)));
        if !self.categories.is_empty() {
            self.add_categories(layout)
        } else if self.log_x {
            layout
                .with_log_x()
                .with_x_axis_min(bounds.left / 1.5)
                .with_x_axis_max(bounds.right * 1.5)
        } else {
            layout
                .with_x_axis_min(bounds.left.min(0.0))
                .with_x_axis_max(bounds.right * 1.04)
        }
    }

    fn add_y_axis(&self, layout: Layout, bounds: Bounds) -> Layout {
        let height = bounds.height();
        let decimals = if height < 0.2 { 3 } else { 2 };
        let room_above = if self.mark_maximum {
            ROOM_ABOVE_FOR_ARROW
        } else {
            ROOM_ABOVE
        };
        layout
            .with_y_label(self.y_label)
            .with_y_tick_format(TickFormat::Fixed(decimals))
            .with_y_axis_min(bounds.bottom - height * self.room_below(bounds))
            .with_y_axis_max(bounds.top + height * room_above)
    }

    fn add_legend(&self, layout: Layout) -> Layout {
        let entries: Vec<LegendEntry> = self.labelled_curves().map(Curve::legend_entry).collect();
        let lengths = entries.iter().map(|entry| entry.label.chars().count());
        let Some(longest) = lengths.max() else {
            return layout;
        };
        layout
            .with_legend_entries(entries)
            .with_legend_position(LegendPosition::InsideBottomRight)
            .with_legend_width(44.0 + 6.7 * longest as f64)
    }

    fn add_rules(&self, mut layout: Layout, bounds: Bounds) -> Layout {
        // Curves rise, so there is most room for a label on the left.
        let label_x = self.x_at(if self.log_x { 0.13 } else { 0.16 }, bounds);
        for rule in &self.rules {
            let line = ReferenceLine::horizontal(rule.bits).with_color("#555555");
            let label_y = rule.bits - 0.012 * bounds.height();
            let label =
                TextAnnotation::new(literal(&rule.label), label_x, label_y).with_font_size(11);
            layout = layout.with_reference_line(line).with_annotation(label);
        }
        layout
    }

    fn add_arrow_to_maximum(&self, layout: Layout, bounds: Bounds) -> Layout {
        let Some(maximum) = self.points().max_by(|a, b| a.y.total_cmp(&b.y)) else {
            return layout;
        };
        let label_x = if self.log_x || !self.categories.is_empty() {
            maximum.x
        } else {
            maximum.x.clamp(0.08 * bounds.right, 0.96 * bounds.right)
        };
        let label_y = bounds.top + 0.15 * bounds.height();
        let label = TextAnnotation::new(format!("{:.3}", maximum.y), label_x, label_y)
            .with_arrow(maximum.x, maximum.y)
            .with_color("#000000");
        layout.with_annotation(label)
    }

    /// The space to leave below the data, as a share of their height, so that the legend in the
    /// bottom-right corner covers none of them.
    fn room_below(&self, bounds: Bounds) -> f64 {
        let entries = self.labelled_curves().count();
        if entries == 0 {
            return ROOM_BELOW;
        }
        let legend_left = self.x_at(0.35, bounds);
        let lowest_above_legend = self
            .curves
            .iter()
            .filter_map(|curve| curve.lowest_beyond(legend_left))
            .chain(self.rules.iter().map(|rule| rule.bits))
            .fold(f64::MAX, f64::min);
        let already_free = (lowest_above_legend - bounds.bottom) / bounds.height();
        let legend_pixels = entries as f64 * 19.0 + 36.0;
        let axis_pixels = Self::HEIGHT - 110.0;
        let legend_share = (legend_pixels / axis_pixels).min(0.8);
        // Solves room + already_free = legend_share × (room + 1 + room above).
        let data_and_above = 1.0 + ROOM_ABOVE_FOR_ARROW;
        let room = (data_and_above * legend_share - already_free) / (1.0 - legend_share);
        room.max(ROOM_BELOW)
    }

    /// The x that lies a share of the way along the axis.
    fn x_at(&self, share: f64, bounds: Bounds) -> f64 {
        if self.log_x {
            bounds.left * (bounds.right / bounds.left).powf(share)
        } else if !self.categories.is_empty() {
            0.5 + share * self.categories.len() as f64
        } else {
            share * bounds.right
        }
    }

    fn bounds(&self) -> Bounds {
        let bar_ends = self
            .points()
            .flat_map(|point| [point.y - point.error, point.y + point.error]);
        let y = Range::of(bar_ends.chain(self.rules.iter().map(|rule| rule.bits)));
        let x = Range::of(self.points().map(|point| point.x));
        Bounds {
            left: x.low,
            right: x.high,
            bottom: y.low,
            top: y.high,
        }
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.curves.iter().flat_map(|curve| &curve.points)
    }

    fn labelled_curves(&self) -> impl Iterator<Item = &Curve> {
        self.curves.iter().filter(|curve| !curve.label.is_empty())
    }
}

impl Bounds {
    /// Never zero, so that a flat curve has an axis too.
    fn height(self) -> f64 {
        (self.top - self.bottom).max(0.01)
    }
}

/// A number without trailing zeros, and with an exponent if it would be long.
fn tick_label(value: f64) -> String {
    // Adding zero turns −0 into 0.
    let rounded = (value * 1e6).round() / 1e6 + 0.0;
    if rounded.abs() >= 1e5 {
        format!("{rounded:e}")
    } else {
        rounded.to_string()
    }
}
