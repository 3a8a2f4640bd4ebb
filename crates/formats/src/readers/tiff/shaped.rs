//! The arrays that tifffile writes, with a description such as `{"shape": [5, 2, 40, 56]}`.

use serde::Deserialize;

use super::page::Page;
use super::series::Series;
use crate::Axes;
use crate::options::Axis;
use crate::stack::Dimension;

/// The description on the first page of an array.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Shape {
    shape: Vec<usize>,
    #[serde(default)]
    axes: String,
    /// Whether only the first page has a directory.
    #[serde(default)]
    truncated: bool,
}

/// The arrays of a file. Pages without a description that fits them are plain stacks.
pub(super) fn series(pages: &[Page]) -> Vec<Series<'_>> {
    let runs = pages.chunk_by(|_, next| next.shape.is_none());
    runs.flat_map(|run| shaped(run).map_or_else(|| Series::plain(run), |series| vec![series]))
        .collect()
}

fn shaped(pages: &[Page]) -> Option<Series<'_>> {
    let first = &pages[0];
    let shape = first.shape.as_ref()?;
    let mut dimensions = shape.dimensions();
    let is_page = |rank: &usize| Dimension::product(&dimensions[*rank..]) == first.format.samples();
    let outer = (0..dimensions.len()).find(is_page)?;
    let count = Dimension::product(&dimensions[..outer]);
    let axes = dimensions.iter().map(|dimension| dimension.axis);
    let is_fully_named = first.format.channels == 1 && Axes::checked(axes.collect()).is_some();
    if !is_fully_named {
        dimensions.truncate(outer);
        let sides = dimensions
            .iter_mut()
            .filter(|d| matches!(d.axis, Axis::Row | Axis::Column));
        sides.for_each(|dimension| dimension.axis = Axis::Image);
    }
    match pages {
        _ if pages.len() == count => Some(Series::new(dimensions, pages.iter().enumerate())),
        [_] if shape.truncated => Some(Series::unindexed(dimensions, first)),
        _ => None,
    }
}

impl Shape {
    pub fn parse(description: &str) -> Option<Self> {
        serde_json::from_str(description).ok()
    }

    fn dimensions(&self) -> Vec<Dimension> {
        let mut letters = self.axes.chars();
        let dimension = |&length: &usize| {
            let axis = match letters.next() {
                // Samples of a pixel, and wavelengths.
                Some('S' | 'E') => Some(Axis::Channel),
                letter => letter.and_then(Axis::from_letter),
            };
            Dimension::new(axis.unwrap_or(Axis::Image), length)
        };
        self.shape.iter().map(dimension).collect()
    }
}
