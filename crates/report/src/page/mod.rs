//! The HTML report: one file, with no script and nothing fetched.

mod gallery;
mod ladder;
mod methods;
mod reading;
mod spread;

use askama::Template;
use mirate_analysis::{Bits, Comparison, Error, Estimate};

use crate::encoding_failed;
use gallery::Pictures;
use ladder::{Rung, ladder};
use reading::Fact;
use spread::Spread;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    answer: String,
    detail: String,
    sets: Vec<Set<'a>>,
}

struct Set<'a> {
    heading: &'a str,
    estimate: &'a Estimate,
    ladder: Vec<Rung>,
    spread: Spread,
    pictures: Pictures,
    reading: Vec<Fact>,
    methods: String,
    references: Vec<&'static str>,
}

/// The report of an estimate. It has pictures if the estimate has a gallery.
pub fn estimate_page(estimate: &Estimate) -> Result<String, Error> {
    let detail = format!(
        "Knowing the pixels around it saves at least that much of what one pixel would otherwise \
         cost. Linear prediction finds {:.3} bits of it, and {:.3} bits are of higher order. \
         The true figure can be higher, but not lower.",
        estimate.second_order, estimate.higher_order
    );
    let page = Page {
        title: "Redundancy of images",
        answer: estimate.sentence(),
        detail,
        sets: vec![Set::new("", estimate, &[estimate])?],
    };
    page.render().map_err(encoding_failed)
}

/// The report of a comparison.
pub fn comparison_page(comparison: &Comparison) -> Result<String, Error> {
    let both = [&comparison.a, &comparison.b];
    let test = if comparison.paired {
        "a paired t"
    } else {
        "Welch's t"
    };
    let detail = format!(
        "Compared: {}. Both sets had the same model, transform, radius and amount of training. \
         The difference is one of lower bounds, with {test} interval.",
        comparison.basis(),
    );
    let page = Page {
        title: "Redundancy of two sets of images",
        answer: comparison.sentence(),
        detail,
        sets: vec![
            Set::new("Set A", &comparison.a, &both)?,
            Set::new("Set B", &comparison.b, &both)?,
        ],
    };
    page.render().map_err(encoding_failed)
}

impl<'a> Set<'a> {
    /// `all` are the estimates on the page, which share their axes.
    fn new(heading: &'a str, estimate: &'a Estimate, all: &[&Estimate]) -> Result<Self, Error> {
        Ok(Self {
            heading,
            estimate,
            ladder: ladder(estimate, all),
            spread: Spread::new(estimate, all),
            pictures: Pictures::new(estimate)?,
            reading: reading::facts(estimate),
            methods: methods::paragraph(estimate),
            references: methods::references(estimate),
        })
    }
}

fn shown(bits: Option<Bits>) -> String {
    bits.map_or("–".into(), |bits| format!("{bits:.3}"))
}
