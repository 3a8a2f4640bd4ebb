//! The plot of a comparison: each set's value, and its difference from the first.

use mirate_analysis::{ComparedSet, Difference, Error, SetComparison};

use super::forest::{Forest, ForestPanel, Mark, shortened};
use super::style::Style;
use super::whisker::{Axis, Whisker};
use crate::PlotFormat;

/// This gives 384 dots an inch at the plot's own width.
const PNG_SCALE: f32 = 4.0;

/// The content of the plot's file.
pub fn comparison_plot(comparison: &SetComparison, format: PlotFormat) -> Result<Vec<u8>, Error> {
    let forest = Forest {
        names: comparison.sets.iter().map(|set| set.name.clone()).collect(),
        panels: vec![values(comparison), differences(comparison)],
        caption: caption(comparison),
    };
    format.encode(&forest.draw(), PNG_SCALE)
}

fn values(comparison: &SetComparison) -> ForestPanel {
    let whiskers = comparison.sets.iter().map(Whisker::from);
    let mark = |whisker| Mark {
        whisker,
        is_filled: true,
    };
    ForestPanel {
        title: "(a) Each set".into(),
        axis: Axis::around(whiskers.clone()),
        axis_label: format!("{} (bits per pixel)", comparison.quantity.words()),
        has_zero_line: false,
        colour: Style(1).colour(),
        marks: whiskers.map(mark).map(Some).collect(),
    }
}

fn differences(comparison: &SetComparison) -> ForestPanel {
    let tests = comparison.differences.iter();
    let mark = |test: &Difference| Mark {
        whisker: test.into(),
        is_filled: test.significant,
    };
    let mut marks = vec![None];
    marks.extend(tests.clone().map(mark).map(Some));
    ForestPanel {
        title: "(b) The first less each other".into(),
        axis: Axis::with_zero(tests.map(Whisker::from)),
        axis_label: format!(
            "{} − set (bits per pixel)",
            shortened(&comparison.sets[0].name)
        ),
        has_zero_line: true,
        colour: Style(0).colour(),
        marks,
    }
}

fn caption(comparison: &SetComparison) -> String {
    let verdicts = if comparison.differences.iter().any(|test| test.has_verdict) {
        "In (b), filled dots are significant."
    } else {
        "One image says nothing of its source, so there is no verdict."
    };
    let effort = comparison.sets[0].estimate.settings.effort.name();
    format!(
        "Whiskers are 95% intervals. {verdicts} Compared: {}; effort {effort}.",
        comparison.basis()
    )
}

impl From<&ComparedSet> for Whisker {
    fn from(set: &ComparedSet) -> Self {
        Self {
            value: set.value,
            interval: set.value_interval,
        }
    }
}

impl From<&Difference> for Whisker {
    fn from(test: &Difference) -> Self {
        Self {
            value: test.difference,
            interval: test.interval,
        }
    }
}
