//! The figures of single images, as a histogram and as a table.

use mirate_analysis::{Bits, Estimate, ImageFigures};

use crate::range::Range;

/// A longer table of images shows only this many from each end.
const TABLE_ENDS: usize = 50;

const BINS: usize = 24;

pub(super) struct Spread {
    pub quantity: &'static str,
    pub bins: Vec<Bin>,
    pub ticks: [String; 3],
    /// The name, the two redundancies and the code length of each image, from the most predictable.
    pub table: Vec<[String; 4]>,
}

pub(super) struct Bin {
    pub count: usize,
    /// In percent of the tallest.
    pub height: usize,
}

impl Spread {
    /// The spread of `estimate`, on an axis that fits `all` the estimates of the page.
    pub fn new(estimate: &Estimate, all: &[&Estimate]) -> Self {
        let images = all.iter().flat_map(|estimate| scored_images(estimate));
        let range = Range::of(images.map(redundancy));
        let axis = Range {
            low: floor_to_tenth(range.low),
            high: floor_to_tenth(range.high) + 0.1,
        };
        let ticks = [axis.low, axis.low.midpoint(axis.high), axis.high];
        let quantity = match estimate.within_image_redundancy {
            Some(_) => "within-image redundancy",
            None => "redundancy",
        };
        Self {
            quantity,
            bins: histogram(estimate, axis),
            ticks: ticks.map(|tick| format!("{tick:.2}")),
            table: table(estimate),
        }
    }
}

fn redundancy(image: &ImageFigures) -> f64 {
    image.own_redundancy().unwrap_or_default().0
}

fn histogram(estimate: &Estimate, axis: Range) -> Vec<Bin> {
    let mut counts = [0; BINS];
    for image in scored_images(estimate) {
        let share = (redundancy(image) - axis.low) / axis.length();
        let bin = (share * BINS as f64) as usize;
        counts[bin.min(BINS - 1)] += 1;
    }
    let tallest = counts.into_iter().fold(1, usize::max);
    let bins = counts.map(|count| Bin {
        count,
        height: (100 * count).div_ceil(tallest),
    });
    bins.into()
}

fn table(estimate: &Estimate) -> Vec<[String; 4]> {
    let row = |number: usize| table_row(&estimate.per_image[number]);
    let mut rows: Vec<[String; 4]> = estimate.ranking().into_iter().map(row).collect();
    if rows.len() > 2 * TABLE_ENDS {
        let middle = TABLE_ENDS..rows.len() - TABLE_ENDS;
        let mut gap: [String; 4] = Default::default();
        gap[0] = format!("… {} more; the CSV lists all", middle.len());
        rows.splice(middle, [gap]);
    }
    rows
}

fn table_row(image: &ImageFigures) -> [String; 4] {
    [
        image.name.clone(),
        shown(image.within_image_redundancy),
        shown(image.redundancy),
        shown(image.bits_per_pixel),
    ]
}

fn shown(bits: Option<Bits>) -> String {
    bits.map_or("–".into(), |bits| format!("{bits:.3}"))
}

fn scored_images(estimate: &Estimate) -> impl Iterator<Item = &ImageFigures> {
    let images = estimate.per_image.iter();
    images.filter(|image| image.redundancy.is_some())
}

fn floor_to_tenth(value: f64) -> f64 {
    (10.0 * value).floor() / 10.0
}
