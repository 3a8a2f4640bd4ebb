//! OME-TIFF, whose XML says which page of which file holds each plane of each series.
//!
//! A file gives only its own planes, so that the files of a set together give each plane once.

use std::path::Path;

use roxmltree::{Document, Node};

use super::file::Tiff;
use super::page::Page;
use super::relabel_plain_stack;
use super::series::Series;
use crate::Cause;
use crate::input::Input;
use crate::options::Axis;
use crate::stack::Dimension;

/// More planes than this in one series mean a damaged file.
const MAX_PLANES: usize = 1 << 26;

/// The file that is being read.
struct Member<'a, 'b> {
    pages: &'a [Page],
    name: Option<&'b str>,
    uuid: Option<&'b str>,
}

pub(super) fn describes(description: &str) -> bool {
    description.trim_start().starts_with('<') && description.contains("openmicroscopy.org")
}

pub(super) fn series<'a>(
    description: &str,
    path: &Path,
    pages: &'a [Page],
    wants_channel: bool,
) -> Result<Vec<Series<'a>>, Cause> {
    let own = parse(description)?;
    let member = Member {
        pages,
        name: path.file_name().and_then(|name| name.to_str()),
        uuid: own.root_element().attribute("UUID"),
    };
    let pointer = children(own.root_element(), "BinaryOnly").next();
    let companion = pointer
        .map(|pointer| companion(pointer, path))
        .transpose()?;
    let companion = companion.as_deref().map(parse).transpose()?;
    let images = children(companion.as_ref().unwrap_or(&own).root_element(), "Image");
    let mut series = Vec::new();
    for pixels in images.flat_map(|image| children(image, "Pixels")) {
        series.extend(member.series(pixels, wants_channel)?);
    }
    match series.is_empty() {
        true => Err(Cause::damaged("its OME description gives it no planes")),
        false => Ok(series),
    }
}

impl<'a> Member<'a, '_> {
    /// This file's part of a series, if it has one.
    fn series(&self, pixels: Node, wants_channel: bool) -> Result<Option<Series<'a>>, Cause> {
        let mut dimensions = dimensions(pixels)?;
        let total = Dimension::product(&dimensions);
        let mut planes = Vec::new();
        for data in children(pixels, "TiffData").filter(|&data| self.holds(data)) {
            let first_plane = first_plane(data, &dimensions);
            let first_page = number(data, "IFD");
            let count = number(data, "PlaneCount").or(number(data, "NumPlanes"));
            let count = count.unwrap_or(if first_page.is_some() { 1 } else { total });
            let pages = first_page.unwrap_or(0)..;
            for (plane, index) in (first_plane..total).zip(pages).take(count) {
                planes.extend(self.page(index).map(|page| (plane, page)));
            }
        }
        if children(pixels, "TiffData").next().is_none() {
            planes.extend(self.pages.iter().enumerate().take(total));
        }
        let has_names = children(pixels, "Channel").any(|channel| channel.has_attribute("Name"));
        if !has_names && !wants_channel && planes.len() == total {
            relabel_plain_stack(&mut dimensions);
        }
        Ok((!planes.is_empty()).then(|| Series::new(dimensions, planes)))
    }

    /// Files get renamed, so their UUID is trusted over their name.
    fn holds(&self, data: Node) -> bool {
        match (children(data, "UUID").next(), self.uuid) {
            (None, _) => true,
            (Some(file), Some(uuid)) if file.text().is_some() => {
                file.text().map(str::trim) == Some(uuid)
            }
            (Some(file), _) => file.attribute("FileName") == self.name,
        }
    }

    fn page(&self, index: usize) -> Option<&'a Page> {
        let position = self.pages.binary_search_by_key(&index, |page| page.index);
        position.ok().map(|position| &self.pages[position])
    }
}

/// The axes that lead from plane to plane, the slowest first.
fn dimensions(pixels: Node) -> Result<Vec<Dimension>, Cause> {
    let order = pixels.attribute("DimensionOrder").unwrap_or("XYCZT");
    // The size of the channels counts each colour of a plane.
    let channel = children(pixels, "Channel").next();
    let colours = channel.and_then(|channel| number(channel, "SamplesPerPixel"));
    let mut dimensions = Vec::new();
    for letter in order.chars().rev().filter(|letter| "CZT".contains(*letter)) {
        let size = number(pixels, &format!("Size{letter}")).unwrap_or(1);
        let length = match letter {
            'C' => size.div_ceil(colours.unwrap_or(1).max(1)),
            _ => size,
        };
        dimensions.extend(Axis::from_letter(letter).map(|axis| Dimension::new(axis, length)));
    }
    match Dimension::product(&dimensions) {
        1..=MAX_PLANES => Ok(dimensions),
        _ => Err(Cause::damaged("its OME description has impossible sizes")),
    }
}

fn first_plane(data: Node, dimensions: &[Dimension]) -> usize {
    let mut plane: usize = 0;
    for dimension in dimensions {
        let letter = dimension.axis.letter().to_ascii_uppercase();
        let first = number(data, &format!("First{letter}")).unwrap_or(0);
        plane = plane.saturating_mul(dimension.length).saturating_add(first);
    }
    plane
}

/// The XML of a set that keeps it in one file of the same folder.
fn companion(pointer: Node, path: &Path) -> Result<String, Cause> {
    let name = Path::new(pointer.attribute("MetadataFile").unwrap_or_default()).file_name();
    let path = path.with_file_name(name.unwrap_or_default());
    let missing = |_| Cause::damaged("the file that holds its OME description is not beside it");
    let input = Input::open(&path).map_err(missing)?;
    match input.start.first() {
        Some(b'I' | b'M') => Ok(Tiff::open(&input)?.description),
        _ => Ok(String::from_utf8_lossy(&input.content()?).into_owned()),
    }
}

fn parse(xml: &str) -> Result<Document<'_>, Cause> {
    // The parser's message may quote the description, which can name people.
    Document::parse(xml.trim()).map_err(|_| Cause::damaged("its OME description is not valid XML"))
}

fn children<'a, 'b>(node: Node<'a, 'b>, name: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children()
        .filter(move |child| child.tag_name().name() == name)
}

fn number(node: Node, attribute: &str) -> Option<usize> {
    node.attribute(attribute)?.trim().parse().ok()
}
