//! PNG, JPEG, BMP and PNM, through the `image` crate.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::codecs::pnm::PnmDecoder;
use image::{ImageDecoder, ImageFormat, ImageReader};

use crate::stack::{Cutter, Paged, Stack, zeroed};
use crate::{Cause, Depth, Number};

pub(crate) fn read(file: &[u8], cutter: &mut Cutter) -> Result<(), Cause> {
    let format = image::guess_format(file)
        .ok()
        .filter(ImageFormat::reading_enabled);
    let text = "its content is not PNG, JPEG, TIFF, BMP or PNM, whatever its name says";
    let format = format.ok_or(Cause::NoImages(text.into()))?;
    let mut rest = file;
    loop {
        let mut cursor = Cursor::new(rest);
        decode(&mut cursor, format, cutter)?;
        // A PNM file may hold one image after another.
        rest = rest
            .get(cursor.position() as usize..)
            .unwrap_or_default()
            .trim_ascii_start();
        if format != ImageFormat::Pnm || !rest.starts_with(b"P") {
            return Ok(());
        }
    }
}

fn decode(
    cursor: &mut Cursor<&[u8]>,
    format: ImageFormat,
    cutter: &mut Cutter,
) -> Result<(), Cause> {
    let file = *cursor.get_ref();
    if format == ImageFormat::Png
        && PngDecoder::new(Cursor::new(file))
            .and_then(|png| png.is_apng())
            .unwrap_or(false)
    {
        return Err(Cause::unsupported(
            "animated PNG",
            "save the frames as files, or as a TIFF stack",
        ));
    }
    if format == ImageFormat::Jpeg && !jpeg_is_complete(file) {
        return Err(Cause::damaged("the JPEG has no end marker"));
    }
    let decoder = ImageReader::with_format(cursor, format)
        .into_decoder()
        .map_err(Cause::damaged)?;
    let (width, height) = decoder.dimensions();
    let channels = usize::from(decoder.color_type().channel_count());
    let number = Number::decoded(
        'u',
        usize::from(decoder.color_type().bytes_per_pixel()) / channels,
    )?;

    // The decoder stretches shallow samples over the whole range of their type.
    let full = (1u32 << (8 * number.bytes)) - 1;
    let stored = match (format, file.get(24..26)) {
        (ImageFormat::Pnm, _) => PnmDecoder::new(Cursor::new(file))
            .map_err(Cause::damaged)?
            .header()
            .maximal_sample(),
        // In a PNG's first chunk, these bytes are the bit depth and the colour type, 0 for grey.
        (ImageFormat::Png, Some(&[bits @ ..8, 0])) => (1 << bits) - 1,
        _ => full,
    };
    let stack = Stack {
        depth: Depth::Integer {
            bits: u32::BITS - stored.leading_zeros(),
            signed: false,
        },
        ..Stack::picture(width as usize, height as usize, channels, number)
    };
    let length = decoder.total_bytes() as usize;
    let mut decoder = Some(decoder);
    let decode = |_| {
        let mut bytes = zeroed(length)?;
        if let Some(decoder) = decoder.take() {
            decoder.read_image(&mut bytes).map_err(Cause::damaged)?;
        }
        let shrunk = |value: u32| (value * stored + full / 2) / full;
        if stored != full && number.bytes == 1 {
            bytes
                .iter_mut()
                .for_each(|byte| *byte = shrunk((*byte).into()) as u8);
        } else if stored != full {
            for pair in bytes.as_chunks_mut().0 {
                *pair = (shrunk(u16::from_ne_bytes(*pair).into()) as u16).to_ne_bytes();
            }
        }
        Ok(bytes.into())
    };
    cutter.cut(
        &stack,
        &mut Paged::new(&stack, length / number.bytes, decode),
    )
}

/// Whether an end marker follows the first scan. The decoder fills in a missing end without a word.
fn jpeg_is_complete(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = file.get(2..).unwrap_or_default();
    // Segments are skipped whole, since a thumbnail inside one has an end marker of its own.
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff {
            1
        } else {
            2 + usize::from(u16::from_be_bytes([high, low]))
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}
