//! CSV tables with a row for each image.

use mirate_analysis::{
    Bits, ComparedSet, Difference, Error, Estimate, ImageFigures, ImageScore, Scores, SetComparison,
};

use crate::tables::{as_text, csv};

const IMAGE_HEADING: [&str; 5] = [
    "name",
    "pixels_scored",
    "redundancy",
    "within_image_redundancy",
    "bits_per_pixel",
];

const SET_HEADING: [&str; 5] = ["set_name", "quantity", "set_value", "set_low", "set_high"];

const DIFFERENCE_HEADING: [&str; 4] = [
    "difference",
    "difference_low",
    "difference_high",
    "significant",
];

const SCORE_HEADING: [&str; 5] = [
    "name",
    "bits_per_pixel",
    "log_density",
    "redundancy",
    "was_fitted",
];

/// The figures of each image.
pub fn estimate_csv(estimate: &Estimate) -> Result<Vec<u8>, Error> {
    csv(&IMAGE_HEADING, estimate.per_image.iter().map(image_fields))
}

/// The figures of each image, followed by those of its set and the set's difference from the first.
/// The column `set` calls a set as the JSON does: A or B if there are two, and else by its name.
pub fn comparison_csv(comparison: &SetComparison) -> Result<Vec<u8>, Error> {
    let mut records = Vec::new();
    for (number, set) in comparison.sets.iter().enumerate() {
        let key = match comparison.sets.len() {
            2 => ["A", "B"][number].to_owned(),
            _ => as_text(&set.name),
        };
        let of_set = set_fields(set, comparison.quantity.name());
        let difference = number
            .checked_sub(1)
            .map(|test| &comparison.differences[test]);
        let of_difference = difference.map(difference_fields).unwrap_or_default();
        for image in &set.estimate.per_image {
            let mut record = vec![key.clone()];
            record.extend(image_fields(image));
            record.extend_from_slice(&of_set);
            record.extend_from_slice(&of_difference);
            records.push(record);
        }
    }
    let heading = [
        &["set"][..],
        &IMAGE_HEADING,
        &SET_HEADING,
        &DIFFERENCE_HEADING,
    ];
    csv(&heading.concat(), records)
}

/// The scores of each image.
pub fn scores_csv(scores: &Scores) -> Result<Vec<u8>, Error> {
    csv(&SCORE_HEADING, scores.per_image.iter().map(score_fields))
}

fn image_fields(image: &ImageFigures) -> Vec<String> {
    vec![
        as_text(&image.name),
        image.pixels_scored.to_string(),
        field(image.redundancy),
        field(image.within_image_redundancy),
        field(image.bits_per_pixel),
    ]
}

fn set_fields(set: &ComparedSet, quantity: &str) -> [String; 5] {
    let [low, high] = set.value_interval;
    [
        as_text(&set.name),
        quantity.into(),
        field(set.value),
        field(low),
        field(high),
    ]
}

fn difference_fields(test: &Difference) -> [String; 4] {
    let [low, high] = test.interval;
    let verdict = test.has_verdict.then(|| test.significant.to_string());
    [
        field(test.difference),
        field(low),
        field(high),
        verdict.unwrap_or_default(),
    ]
}

fn score_fields(image: &ImageScore) -> Vec<String> {
    vec![
        as_text(&image.name),
        field(image.bits_per_pixel),
        field(image.log_density),
        field(image.redundancy),
        image.was_fitted.to_string(),
    ]
}

/// A figure, or nothing if there is none.
fn field(bits: impl Into<Option<Bits>>) -> String {
    bits.into()
        .map_or(String::new(), |bits| format!("{bits:.6}"))
}
