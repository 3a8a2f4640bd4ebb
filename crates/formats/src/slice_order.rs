//! The order of files that are the slices of a volume.

use std::path::{Path, PathBuf};

use crate::format::Format;
use crate::input::Input;
use crate::readers::dicom;

/// A run of digits, or of other characters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Word {
    Number(u128),
    Text(String),
}

/// What sorts `slice2` before `slice10`.
pub(crate) fn natural_key(path: &Path) -> Vec<Word> {
    let name = path.to_string_lossy();
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let word = |run| {
        let text = String::from_utf8_lossy(run).into_owned();
        text.parse().map_or(Word::Text(text), Word::Number)
    };
    runs.map(word).collect()
}

/// Puts named files in the order of their slices, if they are in that of the alphabet, as a shell
/// lists them. Any other order is the user's own.
pub(crate) fn sort_named_files(files: &mut [PathBuf]) {
    let letters = |path: &PathBuf| -> String {
        let name = path.to_string_lossy().to_lowercase();
        name.chars().filter(|c| c.is_alphanumeric()).collect()
    };
    if files.is_sorted_by_key(|path| path.as_os_str()) || files.iter().map(letters).is_sorted() {
        files.sort_by_cached_key(|path| (dicom_place(path), natural_key(path)));
    }
}

fn dicom_place(path: &Path) -> Option<dicom::Place> {
    let format = Format::from_content(&Input::open(path).ok()?.start)?;
    matches!(format, Format::Dicom).then(|| dicom::Place::of(path).ok()?)?
}
