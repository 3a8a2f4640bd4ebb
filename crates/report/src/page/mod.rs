//! The HTML report: one file, with no script and nothing fetched.

mod chart;
mod figures;
mod gallery;
mod methods;
mod reading;
mod spread;

use askama::Template;
use mirate_analysis::{Error, Estimate, SetComparison};

use crate::encoding_failed;
use chart::Chart;
use figures::{Budget, Figure, figures};
use gallery::Pictures;
use reading::Fact;
use spread::Spread;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: String,
    answer: String,
    detail: String,
    test: Option<Test>,
    sets: Vec<Set<'a>>,
    /// Paragraphs.
    methods: Vec<String>,
    references: Vec<&'static str>,
}

/// The charts of a comparison.
struct Test {
    quantity: &'static str,
    values: Chart,
    differences: Chart,
}

struct Set<'a> {
    /// Only the sets of a comparison have one.
    name: Option<&'a str>,
    estimate: &'a Estimate,
    figures: Vec<Figure>,
    budget: Option<Budget>,
    models: Chart,
    margins: Option<Chart>,
    spread: Spread,
    pictures: Pictures,
    reading: Vec<Fact>,
}

/// The report of an estimate. It has pictures if the estimate has a gallery.
pub fn estimate_page(estimate: &Estimate) -> Result<String, Error> {
    let page = Page {
        title: "Redundancy of images".into(),
        answer: estimate.sentence(),
        detail: meaning(estimate),
        test: None,
        sets: vec![Set::new(None, estimate, &[estimate])?],
        methods: vec![methods::estimation(&[estimate])],
        references: methods::references(estimate),
    };
    page.render().map_err(encoding_failed)
}

/// The report of a comparison.
pub fn comparison_page(comparison: &SetComparison) -> Result<String, Error> {
    let all: Vec<&Estimate> = comparison.sets.iter().map(|set| &set.estimate).collect();
    let mut sets = Vec::new();
    for set in &comparison.sets {
        sets.push(Set::new(Some(&set.name), &set.estimate, &all)?);
    }
    let page = Page {
        title: format!("Redundancy of {} sets of images", sets.len()),
        answer: comparison.sentence(),
        detail: format!(
            "Compared: {}. These are figures of a model, which can also differ because it suits one \
             set better.",
            comparison.basis(),
        ),
        test: Some(Test {
            quantity: comparison.quantity.words(),
            values: Chart::of_sets(comparison),
            differences: Chart::of_differences(comparison),
        }),
        sets,
        methods: vec![methods::estimation(&all), methods::test(comparison)],
        references: methods::references(all[0]),
    };
    page.render().map_err(encoding_failed)
}

impl<'a> Set<'a> {
    /// `all` are the estimates on the page, which share their axes.
    fn new(
        name: Option<&'a str>,
        estimate: &'a Estimate,
        all: &[&Estimate],
    ) -> Result<Self, Error> {
        Ok(Self {
            name,
            estimate,
            figures: figures(estimate),
            budget: Budget::new(estimate),
            models: Chart::of_models(estimate, all),
            margins: Chart::of_margins(estimate),
            spread: Spread::new(estimate, all),
            pictures: Pictures::new(estimate)?,
            reading: reading::facts(estimate),
        })
    }
}

/// What the headline of an estimate says, and what it does not.
fn meaning(estimate: &Estimate) -> String {
    if estimate.redundancy.0 == 0.0 {
        return "The earlier pixels, those above a pixel and to its left, did not help to predict it. \
                That is what independent noise gives, but there may be structure that these models \
                cannot see, or too little data to learn it from."
            .into();
    }
    let others = if estimate.data.scenes == Some(1) {
        "other parts of the same image"
    } else {
        "other images from the same source"
    };
    format!(
        "Knowing the earlier pixels, those above a pixel and to its left, saves that much of what it \
         would cost alone. This is a lower bound: a better model can find more. The interval says how \
         far the bound itself could move, up or down, with {others}."
    )
}
