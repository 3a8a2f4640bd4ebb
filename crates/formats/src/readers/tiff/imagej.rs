//! ImageJ's hyperstacks, which lines such as `channels=2` describe.

use super::page::Page;
use super::relabel_plain_stack;
use super::series::Series;
use crate::Cause;
use crate::options::Axis;
use crate::stack::Dimension;

pub(super) fn describes(description: &str) -> bool {
    description.starts_with("ImageJ=") || description.starts_with("SCIFIO=")
}

pub(super) fn series<'a>(
    description: &str,
    pages: &'a [Page],
    wants_channel: bool,
) -> Result<Vec<Series<'a>>, Cause> {
    let count = |key| entry(description, key)?.parse::<usize>().ok();
    let dimension = |axis, key| Dimension::new(axis, count(key).unwrap_or(1));
    let mut dimensions = vec![
        dimension(Axis::Frame, "frames"),
        dimension(Axis::Slice, "slices"),
        dimension(Axis::Channel, "channels"),
    ];
    // Some writers count the colours of a page as channels.
    if pages[0].format.channels == dimensions[2].length
        && Dimension::product(&dimensions[..2]) == pages.len()
    {
        dimensions.pop();
    }
    let is_composite = matches!(entry(description, "mode"), Some("composite" | "color"));
    if !is_composite && !wants_channel {
        relabel_plain_stack(&mut dimensions);
    }
    if Dimension::product(&dimensions) == 1 {
        dimensions = vec![dimension(Axis::Image, "images")];
    }
    let promised = Dimension::product(&dimensions);
    let has_channels = dimensions
        .iter()
        .any(|d| d.axis == Axis::Channel && d.length > 1);
    match pages {
        _ if promised == pages.len() => Ok(vec![Series::new(dimensions, pages.iter().enumerate())]),
        // Past 4 GB, ImageJ writes only the first directory.
        [first] if first.is_plain => Ok(vec![Series::unindexed(dimensions, first)]),
        _ if has_channels && pages.len() > 1 => Err(Cause::Damaged(format!(
            "it has {} pages, where its ImageJ description has {promised}",
            pages.len()
        ))),
        _ => Ok(Series::plain(pages)),
    }
}

fn entry<'a>(description: &'a str, key: &str) -> Option<&'a str> {
    let value = |line: &'a str| line.strip_prefix(key)?.strip_prefix('=');
    description.lines().find_map(value).map(str::trim)
}
