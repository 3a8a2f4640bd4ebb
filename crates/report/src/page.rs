//! The HTML report: one file, with no script and nothing fetched.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::DynamicImage;
use mirate_analysis::{Bits, Comparison, Error, Estimate, Gallery, ImageFigures, Split};

use crate::pictures::{colour_scale, coloured, grey, png, scale_top};
use crate::{encoding_failed, methods};

/// A longer table of images shows only this many from each end.
const TABLE_ENDS: usize = 50;

const HISTOGRAM_BINS: usize = 24;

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
    images: Vec<[String; 4]>,
    pictures: Pictures,
    reading: Vec<(&'static str, String)>,
    methods: String,
    references: Vec<&'static str>,
}

struct Rung {
    name: &'static str,
    figures: String,
    /// The length of its bar, in percent.
    length: f64,
    chosen: bool,
}

/// A histogram of the figure of each image.
struct Spread {
    quantity: &'static str,
    /// The count and the height, in percent, of each bin.
    bins: Vec<(usize, usize)>,
    ticks: [String; 3],
}

/// Each picture is a data URL.
#[derive(Default)]
struct Pictures {
    /// A caption, a picture and its map.
    examples: Vec<(String, String, String)>,
    scale: String,
    samples: Vec<String>,
}

/// The report of an estimate. It has pictures if the estimate has a gallery.
pub fn estimate_page(estimate: &Estimate) -> Result<String, Error> {
    let detail = format!(
        "Knowing the pixels around it saves at least that much of what one pixel would otherwise cost. Linear prediction \
         finds {:.3} bits of it, and {:.3} bits are of higher order. The true figure can be higher, but not lower.",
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
    let detail = format!(
        "Compared: {}. Both sets had the same model, transform, radius and amount of training. The difference is one of \
         lower bounds, with {} interval.",
        comparison.basis(),
        if comparison.paired {
            "a paired t"
        } else {
            "Welch's t"
        }
    );
    let sets = vec![
        Set::new("Set A", both[0], &both)?,
        Set::new("Set B", both[1], &both)?,
    ];
    Page {
        title: "Redundancy of two sets of images",
        answer: comparison.sentence(),
        detail,
        sets,
    }
    .render()
    .map_err(encoding_failed)
}

impl<'a> Set<'a> {
    /// `all` are the estimates on the page, which share their axes.
    fn new(heading: &'a str, estimate: &'a Estimate, all: &[&Estimate]) -> Result<Self, Error> {
        let longest = all
            .iter()
            .flat_map(|estimate| estimate.models.values())
            .map(|model| model.redundancy.0)
            .fold(1e-9, f64::max);
        let rung =
            |(kind, model): (&mirate_analysis::ModelKind, &mirate_analysis::ModelFigures)| Rung {
                name: kind.name(),
                figures: format!(
                    "{:.3} ({:.3} to {:.3})",
                    model.redundancy, model.interval[0], model.interval[1]
                ),
                length: (100.0 * model.redundancy.0 / longest).max(0.0).round(),
                chosen: *kind == estimate.model,
            };
        let mut ranked: Vec<&ImageFigures> = estimate
            .per_image
            .iter()
            .filter(|image| image.redundancy.is_some())
            .collect();
        ranked.sort_by(|a, b| figure(b).total_cmp(&figure(a)));
        let row = |image: &&ImageFigures| {
            [
                image.name.clone(),
                shown(image.within_image_redundancy),
                shown(image.redundancy),
                shown(image.bits_per_pixel),
            ]
        };
        let mut images: Vec<[String; 4]> = ranked.iter().map(row).collect();
        if images.len() > 2 * TABLE_ENDS {
            let gap = [
                format!("… {} more; --csv lists all", images.len() - 2 * TABLE_ENDS),
                String::new(),
                String::new(),
                String::new(),
            ];
            images.splice(TABLE_ENDS..images.len() - TABLE_ENDS, [gap]);
        }
        Ok(Self {
            heading,
            estimate,
            ladder: estimate.models.iter().map(rung).collect(),
            spread: Spread::new(estimate, all),
            images,
            pictures: estimate
                .gallery
                .as_ref()
                .map(|gallery| Pictures::new(gallery, estimate))
                .transpose()?
                .unwrap_or_default(),
            reading: reading(estimate),
            methods: methods::paragraph(estimate),
            references: methods::references(estimate),
        })
    }
}

impl Spread {
    fn new(estimate: &Estimate, all: &[&Estimate]) -> Self {
        let figures = |estimate: &Estimate| {
            estimate
                .per_image
                .iter()
                .filter(|image| image.redundancy.is_some())
                .map(figure)
                .collect::<Vec<_>>()
        };
        let (low, high) = all
            .iter()
            .flat_map(|estimate| figures(estimate))
            .fold((f64::MAX, f64::MIN), |(low, high), x| {
                (low.min(x), high.max(x))
            });
        let (low, high) = (
            (10.0 * low).floor() / 10.0,
            (10.0 * high).floor() / 10.0 + 0.1,
        );
        let mut counts = [0; HISTOGRAM_BINS];
        for figure in figures(estimate) {
            counts[(((figure - low) / (high - low) * HISTOGRAM_BINS as f64) as usize)
                .min(HISTOGRAM_BINS - 1)] += 1;
        }
        let tallest = counts.into_iter().fold(1, usize::max);
        Self {
            quantity: if estimate.within_image_redundancy.is_some() {
                "within-image redundancy"
            } else {
                "redundancy"
            },
            bins: counts
                .into_iter()
                .map(|count| (count, (100 * count).div_ceil(tallest)))
                .collect(),
            ticks: [low, low.midpoint(high), high].map(|tick| format!("{tick:.2}")),
        }
    }
}

impl Pictures {
    fn new(gallery: &Gallery, estimate: &Estimate) -> Result<Self, Error> {
        let top = scale_top(
            &gallery
                .examples
                .iter()
                .map(|example| &example.surprise)
                .collect::<Vec<_>>(),
        );
        let roles = if gallery.examples.len() == 1 {
            &["The image"][..]
        } else {
            &["Most predictable", "Least predictable"]
        };
        let mut examples = Vec::new();
        for (example, role) in gallery.examples.iter().zip(roles) {
            let image = &estimate.per_image[example.image];
            let caption = format!(
                "{role}: {}, redundant by {:.3} bits per pixel",
                image.name,
                figure(image)
            );
            examples.push((
                caption,
                data_url(grey(&example.grey).into())?,
                data_url(coloured(&example.surprise, top).into())?,
            ));
        }
        let samples = gallery
            .samples
            .iter()
            .map(|sample| data_url(grey(sample).into()))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            examples,
            scale: data_url(colour_scale(top)?.into())?,
            samples,
        })
    }
}

fn reading(estimate: &Estimate) -> Vec<(&'static str, String)> {
    let data = &estimate.data;
    let merged = if data.merged_levels {
        ", each of several stored values"
    } else {
        ""
    };
    let mut facts = vec![
        (
            "Images",
            format!("{}, with {} pixels", estimate.images, data.pixels),
        ),
        (
            "Grey levels",
            format!(
                "{} shared{merged}; {} images with a table of their own",
                data.shared_levels, data.own_tables
            ),
        ),
        ("Transform", format!("{:?}", data.transform).to_lowercase()),
        (
            "Folds",
            format!(
                "two, of {} {}",
                data.groups,
                if data.split == Split::Images {
                    "independent images"
                } else {
                    "blocks"
                }
            ),
        ),
        (
            "Scored",
            format!(
                "{} pixels with a complete neighbourhood of radius {}",
                estimate.pixels_scored, data.radius
            ),
        ),
    ];
    facts.extend(
        estimate
            .settings
            .read
            .channel
            .map(|channel| ("Channel", channel.to_string())),
    );
    facts.extend(
        estimate
            .settings
            .read
            .nodata
            .map(|value| ("Missing value", value.to_string())),
    );
    facts
}

/// The figure that images are ranked by.
fn figure(image: &ImageFigures) -> f64 {
    image.ranking().unwrap_or_default().0
}

fn shown(bits: Option<Bits>) -> String {
    bits.map_or("–".into(), |bits| format!("{bits:.3}"))
}

fn data_url(picture: DynamicImage) -> Result<String, Error> {
    Ok(format!(
        "data:image/png;base64,{}",
        BASE64_STANDARD.encode(png(picture)?)
    ))
}
