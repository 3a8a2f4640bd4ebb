//! DICOM images, with their stored values: no rescaling, window or inversion.

mod frames;
mod header;
mod place;

pub(crate) use place::Place;

use xxhash_rust::xxh3::xxh3_64;

use super::jpeg;
use crate::input::Input;
use crate::options::Axis;
use crate::stack::{Colour, Cutter, Dimension, Paged, Slab, Stack};
use crate::{Cause, Depth, Number};
use frames::{Compression, Frames};
use header::Header;

const SAMPLES_PER_PIXEL: u32 = 0x0028_0002;
const PHOTOMETRIC: u32 = 0x0028_0004;
const PLANAR: u32 = 0x0028_0006;
const FRAMES: u32 = 0x0028_0008;
const ROWS: u32 = 0x0028_0010;
const COLUMNS: u32 = 0x0028_0011;
const BITS_ALLOCATED: u32 = 0x0028_0100;
const BITS_STORED: u32 = 0x0028_0101;
const IS_SIGNED: u32 = 0x0028_0103;
const PADDING: u32 = 0x0028_0120;
const PADDING_LIMIT: u32 = 0x0028_0121;

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let (header, reader) = Header::read(input)?;
    let Some(pixel_data) = header.pixel_data else {
        return Err(match header.is_image() {
            true => Cause::damaged("it is an image without pixels"),
            false => Cause::NoImages("this DICOM file has no pixels".into()),
        });
    };
    let compression = Compression::of(&header)?;
    let stack = describe(&header, compression, pixel_data.is_float)?;
    if header.big_endian && pixel_data.is_words && stack.number.bytes == 1 {
        let what = "big-endian DICOM with its bytes in pairs";
        return Err(Cause::unsupported(what, "convert it, as with dcmconv +te"));
    }
    let count = frame_count(&header);
    let samples = stack.bytes().unwrap_or(0) / stack.number.bytes / count.max(1);
    let mut frames = Frames::new(reader, compression, pixel_data, &stack, count)?;
    let is_ycbcr = header.text(PHOTOMETRIC).starts_with("YBR_FULL");
    let decode = |index| {
        let mut bytes = frames.decode(index)?;
        clear_unused_bits(&mut bytes, &stack);
        if is_ycbcr {
            jpeg::to_rgb(&mut bytes);
        }
        Ok(Slab::from(bytes))
    };
    cutter.cut(&stack, &mut Paged::new(&stack, samples, decode))
}

fn frame_count(header: &Header) -> usize {
    header
        .decimals(FRAMES)
        .first()
        .map_or(1, |&count| count as usize)
        .max(1)
}

fn describe(header: &Header, compression: Compression, is_float: bool) -> Result<Stack, Cause> {
    let number = number(header, is_float)?;
    let channels = header.count(SAMPLES_PER_PIXEL).unwrap_or(1);
    let mut dimensions = vec![
        Dimension::new(Axis::Frame, frame_count(header)),
        Dimension::new(Axis::Row, header.count(ROWS).unwrap_or(0)),
        Dimension::new(Axis::Column, header.count(COLUMNS).unwrap_or(0)),
    ];
    let is_planar = compression == Compression::None && header.count(PLANAR) == Some(1);
    dimensions.insert(
        if is_planar { 1 } else { 3 },
        Dimension::new(Axis::Channel, channels),
    );
    let mut stack = Stack::stated(&dimensions, number);
    stack.series = xxh3_64(header.text(place::SERIES_UID).as_bytes());
    let is_full_ycbcr = channels == 3 && number.bytes == 1 && !is_planar;
    stack.colour = match header.text(PHOTOMETRIC).as_str() {
        "MONOCHROME1" | "MONOCHROME2" | "" => Colour::Grey { alpha: None },
        // JPEG 2000 undoes its own colour transforms.
        "RGB" | "YBR_RCT" | "YBR_ICT" => Colour::Rgb { alpha: None },
        "YBR_FULL" if is_full_ycbcr => Colour::Rgb { alpha: None },
        "YBR_FULL_422" if is_full_ycbcr && compression != Compression::None => {
            Colour::Rgb { alpha: None }
        }
        _ => {
            let what = "DICOM with a palette, or with this layout of colours,";
            return Err(Cause::unsupported(
                what,
                "convert it to RGB, as with dcm2pnm",
            ));
        }
    };
    if let Depth::Integer { bits, signed } = stack.depth {
        let stored = header
            .count(BITS_STORED)
            .map_or(bits, |stored| stored as u32);
        let bits = stored.clamp(1, bits);
        stack.depth = Depth::Integer { bits, signed };
    }
    if let Some(padding) = header.short(PADDING, number.kind) {
        let limit = header.short(PADDING_LIMIT, number.kind).unwrap_or(padding);
        stack.missing.push(padding.min(limit)..=padding.max(limit));
    }
    Ok(stack)
}

fn number(header: &Header, is_float: bool) -> Result<Number, Cause> {
    let kind = match header.count(IS_SIGNED) {
        _ if is_float => 'f',
        Some(1) => 'i',
        _ => 'u',
    };
    match header.count(BITS_ALLOCATED).unwrap_or(0) {
        0 => Err(Cause::damaged("it does not give the size of its samples")),
        bits @ (8 | 16 | 32 | 64) => Number::new(kind, bits / 8, header.big_endian),
        bits => Err(Cause::unsupported(
            format!("DICOM with {bits}-bit samples"),
            "convert it to NIfTI or TIFF",
        )),
    }
}

/// The bits above those that are stored may hold an overlay, or lack a negative value's sign.
fn clear_unused_bits(bytes: &mut [u8], stack: &Stack) {
    let Depth::Integer { bits, signed } = stack.depth else {
        return;
    };
    let unused = 8 * stack.number.bytes as u32 - bits;
    macro_rules! clear {
        ($type:ty) => {
            for sample in bytes.as_chunks_mut().0 {
                *sample = match stack.number.big_endian {
                    true => (<$type>::from_be_bytes(*sample) << unused >> unused).to_be_bytes(),
                    false => (<$type>::from_le_bytes(*sample) << unused >> unused).to_le_bytes(),
                };
            }
        };
    }
    match (stack.number.bytes, signed) {
        _ if unused == 0 => {}
        (1, true) => clear!(i8),
        (1, false) => clear!(u8),
        (2, true) => clear!(i16),
        (2, false) => clear!(u16),
        (4, true) => clear!(i32),
        (4, false) => clear!(u32),
        (_, true) => clear!(i64),
        (_, false) => clear!(u64),
    }
}
