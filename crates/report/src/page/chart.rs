//! Charts of whiskers, in HTML so that they fit a page of any width.

use askama::Template;
use mirate_analysis::{Bits, Estimate, ModelFigures, SetComparison};

use crate::plot::whisker::{Axis, Whisker};

#[derive(Template)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    rows: Vec<Row>,
    axis: Axis,
    has_zero_line: bool,
}

struct Row {
    name: String,
    whisker: Whisker,
    is_highlighted: bool,
}

impl Chart {
    /// Each model's bound, on an axis that fits `all` the estimates of the page.
    pub fn of_models(estimate: &Estimate, all: &[&Estimate]) -> Self {
        let whisker = |model: &ModelFigures| Whisker {
            value: model.redundancy,
            interval: model.interval,
        };
        let mut rows = Vec::new();
        for (&kind, model) in &estimate.models {
            rows.push(Row {
                name: kind.name().into(),
                whisker: whisker(model),
                is_highlighted: kind == estimate.model,
            });
        }
        let models = all.iter().flat_map(|estimate| estimate.models.values());
        Self {
            rows,
            axis: Axis::with_zero(models.map(whisker)),
            has_zero_line: true,
        }
    }

    /// What each model saves against the one before it, unless there is only one.
    pub fn of_margins(estimate: &Estimate) -> Option<Self> {
        let mut rows = Vec::new();
        for (kind, model) in &estimate.models {
            if let Some(previous) = model.margin_over
                && let Some((value, interval)) = model.margin.zip(model.margin_interval)
            {
                rows.push(Row {
                    name: format!("{kind} − {previous}"),
                    whisker: Whisker { value, interval },
                    is_highlighted: false,
                });
            }
        }
        (!rows.is_empty()).then(|| Self::around_zero(rows))
    }

    /// Each set's value of the compared quantity.
    pub fn of_sets(comparison: &SetComparison) -> Self {
        let rows = comparison.sets.iter().map(|set| Row {
            name: set.name.clone(),
            whisker: set.into(),
            is_highlighted: false,
        });
        Self {
            rows: rows.collect(),
            axis: Axis::around(comparison.sets.iter().map(Whisker::from)),
            has_zero_line: false,
        }
    }

    /// The first set less each other one.
    pub fn of_differences(comparison: &SetComparison) -> Self {
        let rows = comparison.differences.iter().map(|test| Row {
            name: format!("{} − {}", test.a, test.b),
            whisker: test.into(),
            is_highlighted: test.significant,
        });
        Self::around_zero(rows.collect())
    }

    fn around_zero(rows: Vec<Row>) -> Self {
        Self {
            axis: Axis::with_zero(rows.iter().map(|row| row.whisker)),
            rows,
            has_zero_line: true,
        }
    }

    /// The CSS that puts an element at a figure.
    fn at(&self, bits: &Bits) -> String {
        format!("left: {:.1}%", 100.0 * self.axis.share(*bits))
    }

    /// The CSS that stretches an element over a row's interval.
    fn across(&self, row: &Row) -> String {
        let [low, high] = row.whisker.interval;
        let right = 100.0 * (1.0 - self.axis.share(high));
        format!("{}; right: {right:.1}%", self.at(&low))
    }
}

impl Row {
    fn figures(&self) -> String {
        let [low, high] = self.whisker.interval;
        format!("{:.3} ({low:.3} to {high:.3})", self.whisker.value).replace('-', "−")
    }
}
