//! NIfTI-1, NIfTI-2 and Analyze volumes, as one file or as a `.hdr` and an `.img`.

use std::path::{Path, PathBuf};

use crate::input::{Fields, Input};
use crate::options::Axis;
use crate::stack::{Colour, Cutter, Dimension, Stack};
use crate::{Cause, Number, format};

/// The axes that the format fixes, the fastest first. Any further ones are images.
const AXES: [Axis; 5] = [
    Axis::Column,
    Axis::Row,
    Axis::Slice,
    Axis::Frame,
    Axis::Channel,
];

/// Where the fields of a header lie.
struct Version {
    header_bytes: usize,
    magic: usize,
    datatype: usize,
    /// The rank, then the length of each axis.
    dim: usize,
    integer_bytes: usize,
    /// `vox_offset`, which `scl_slope` and `scl_inter` follow.
    data_offset: usize,
    data_offset_kind: char,
    float_bytes: usize,
}

const VERSIONS: [Version; 2] = [
    Version {
        header_bytes: 348,
        magic: 344,
        datatype: 70,
        dim: 40,
        integer_bytes: 2,
        data_offset: 108,
        data_offset_kind: 'f',
        float_bytes: 4,
    },
    Version {
        header_bytes: 540,
        magic: 4,
        datatype: 12,
        dim: 16,
        integer_bytes: 8,
        data_offset: 168,
        data_offset_kind: 'i',
        float_bytes: 8,
    },
];

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let (version, fields) =
        recognise(&input.start).ok_or_else(|| Cause::damaged("it has no NIfTI header"))?;
    let stack = describe(version, fields)?;
    let offset = fields.get(
        version.data_offset,
        version.data_offset_kind,
        version.float_bytes,
    )?;
    if fields.bytes[version.magic..].starts_with(b"n+") {
        // Four bytes after the header say whether it has extensions.
        let offset = (offset as u64).max(version.header_bytes as u64 + 4);
        return input.cut(offset, &stack, cutter);
    }
    let samples = partner(input.path, "hdr", "img");
    let samples = samples.ok_or_else(|| Cause::damaged("its .img file is missing"))?;
    Input::open(&samples)?.cut(offset as u64, &stack, cutter)
}

pub(crate) fn is_header(start: &[u8]) -> bool {
    recognise(start).is_some()
}

/// The header that belongs to an `.img` file, if it has one.
pub(crate) fn header_of(path: &Path) -> Option<PathBuf> {
    let is_valid =
        |header: &PathBuf| Input::open(header).is_ok_and(|input| is_header(&input.start));
    partner(path, "img", "hdr").filter(is_valid)
}

/// The other file of a pair, if `path` has the extension `own`.
fn partner(path: &Path, own: &str, other: &str) -> Option<PathBuf> {
    let stem = match format::extension(path).strip_prefix(own)? {
        "" => path.to_owned(),
        ".gz" => path.with_extension(""),
        _ => return None,
    };
    let extensions = [
        other.to_owned(),
        other.to_uppercase(),
        format!("{other}.gz"),
    ];
    let paths = extensions.map(|extension| stem.with_extension(extension));
    paths.into_iter().find(|path| path.is_file())
}

/// A header begins with its own size, which also shows the byte order.
fn recognise(bytes: &[u8]) -> Option<(&'static Version, Fields<'_>)> {
    for version in VERSIONS
        .iter()
        .filter(|version| bytes.len() >= version.header_bytes)
    {
        for big_endian in [false, true] {
            let fields = Fields { bytes, big_endian };
            let has_size = fields
                .count(0, 4)
                .is_ok_and(|size| size == version.header_bytes);
            if has_size && matches!(fields.count(version.dim, version.integer_bytes), Ok(1..=7)) {
                return Some((version, fields));
            }
        }
    }
    None
}

fn describe(version: &Version, fields: Fields) -> Result<Stack, Cause> {
    let dim = |index| {
        fields.count(
            version.dim + index * version.integer_bytes,
            version.integer_bytes,
        )
    };
    let mut dimensions = Vec::new();
    for index in (0..dim(0)?).rev() {
        let axis = AXES.get(index).copied().unwrap_or(Axis::Image);
        dimensions.push(Dimension::new(axis, dim(index + 1)?));
    }
    let (kind, bytes, channels) = datatype(fields.count(version.datatype, 2)?)?;
    dimensions.push(Dimension::new(Axis::Channel, channels));
    let mut stack = Stack::stated(&dimensions, Number::new(kind, bytes, fields.big_endian)?);
    if channels > 1 {
        let alpha = (channels == 4).then_some(3);
        stack.colour = Colour::Rgb { alpha };
        return Ok(stack);
    }
    let size = version.float_bytes;
    let slope = fields.get(version.data_offset + size, 'f', size)?;
    let intercept = fields.get(version.data_offset + 2 * size, 'f', size)?;
    stack.scaled(slope, intercept)
}

/// The kind and size of a sample, and the samples of a voxel.
fn datatype(code: usize) -> Result<(char, usize, usize), Cause> {
    Ok(match code {
        2 => ('u', 1, 1),
        4 => ('i', 2, 1),
        8 => ('i', 4, 1),
        16 => ('f', 4, 1),
        32 | 1792 | 2048 => ('c', 8, 1),
        64 => ('f', 8, 1),
        128 => ('u', 1, 3),
        256 => ('i', 1, 1),
        512 => ('u', 2, 1),
        768 => ('u', 4, 1),
        1024 => ('i', 8, 1),
        1280 => ('u', 8, 1),
        2304 => ('u', 1, 4),
        _ => {
            let what = format!("the NIfTI data type {code}");
            return Err(Cause::unsupported(
                what,
                "save it as integers or floats of up to 64 bits",
            ));
        }
    })
}
