//! Snapshots whose numbers may move a little, since processors round differently.

use std::fs;
use std::iter::zip;

/// The text to give to `insta::assert_snapshot!`: that stored in `snapshot_file` if `text` differs
/// from it only in decimal numbers and by less than `tolerance`, or else `text` itself.
///
/// So insta sees only a text that has really changed.
pub fn within_tolerance(snapshot_file: &str, text: &str, tolerance: f64) -> String {
    let file = fs::read_to_string(snapshot_file).unwrap_or_default();
    // The header lies between two lines of dashes.
    let stored = file.splitn(3, "---\n").nth(2).unwrap_or_default();
    if texts_agree(stored.trim_end(), text.trim_end(), tolerance) {
        stored.to_owned()
    } else {
        text.to_owned()
    }
}

/// Whether two texts differ only in decimal numbers, and by less than `tolerance`.
pub fn texts_agree(old: &str, new: &str, tolerance: f64) -> bool {
    let old = tokens(old);
    let new = tokens(new);
    old.len() == new.len() && zip(old, new).all(|(old, new)| tokens_agree(&old, &new, tolerance))
}

fn tokens_agree(old: &str, new: &str, tolerance: f64) -> bool {
    match (old.parse::<f64>(), new.parse::<f64>()) {
        (Ok(old_value), Ok(new_value)) => {
            decimals(old) == decimals(new) && (old_value - new_value).abs() < tolerance
        }
        _ => old == new,
    }
}

fn decimals(number: &str) -> usize {
    number.split_once('.').map_or(0, |(_, digits)| digits.len())
}

/// The numbers in a text, and the stretches between them.
fn tokens(text: &str) -> Vec<String> {
    let is_numeric = |letter: &char| letter.is_ascii_digit() || matches!(letter, '.' | '-' | '+');
    let letters: Vec<char> = text.chars().collect();
    let runs = letters.chunk_by(|a, b| is_numeric(a) == is_numeric(b));
    runs.map(String::from_iter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_small_move_of_a_decimal_is_let_through() {
        let agrees = |new| texts_agree("7 images: 3.141 (0.001)", new, 0.01);
        assert!(agrees("7 images: 3.149 (-0.002)"));
        for changed in [
            "7 images: 3.161 (0.001)",
            "7 images: 3.14 (0.001)",
            "7 images: NaN (0.001)",
            "8 images: 3.141 (0.001)",
            "7 frames: 3.141 (0.001)",
            "7 images: 3.141 (0.001)2",
        ] {
            assert!(!agrees(changed), "{changed}");
        }
    }
}
