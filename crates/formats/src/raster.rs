//! PNG, JPEG, BMP and PNM, through the `image` crate.

use std::io::{BufRead, Cursor, Seek};

use image::codecs::png::PngDecoder;
use image::codecs::pnm::PnmDecoder;
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::frame::Frame;
use super::{Fault, Number, ReadOptions, Sink, check_size, zeroed};
use crate::StoredImage;
use crate::stored_image::Depth;

pub(super) fn read(
    mut reader: impl BufRead + Seek,
    options: &ReadOptions,
    sink: Sink,
) -> Result<(), Fault> {
    let start = reader.fill_buf()?;
    if [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]
        .iter()
        .any(|magic| start.starts_with(*magic))
    {
        return super::tiff::read(reader, options, sink);
    }
    let format = image::guess_format(start)
        .ok()
        .filter(ImageFormat::reading_enabled);
    let format =
        format.ok_or("its content is not PNG, JPEG, TIFF, BMP or PNM, whatever its name says")?;
    let mut file = Vec::new();
    reader.read_to_end(&mut file)?;
    let mut rest = &file[..];
    loop {
        let mut cursor = Cursor::new(rest);
        sink(decode(&mut cursor, format, options)?);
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
    options: &ReadOptions,
) -> Result<StoredImage, Fault> {
    let damaged = |cause| format!("the file is truncated or damaged ({cause})");
    let file = *cursor.get_ref();
    if format == ImageFormat::Png
        && PngDecoder::new(Cursor::new(file))
            .and_then(|png| png.is_apng())
            .unwrap_or(false)
    {
        return Err(
            "animated PNG is not supported; save the frames as files, or as a TIFF stack".into(),
        );
    }
    if format == ImageFormat::Jpeg && !jpeg_is_complete(file) {
        return Err("the file is truncated: the JPEG has no end marker".into());
    }
    let decoder = ImageReader::with_format(cursor, format)
        .into_decoder()
        .map_err(damaged)?;
    let (width, height) = (
        decoder.dimensions().0 as usize,
        decoder.dimensions().1 as usize,
    );
    check_size(width, height)?;
    let channels = usize::from(decoder.color_type().channel_count());
    let number = Number::native(
        'u',
        usize::from(decoder.color_type().bytes_per_pixel()) / channels,
    )?;
    let mut bytes = zeroed(decoder.total_bytes() as usize)?;
    decoder.read_image(&mut bytes).map_err(damaged)?;

    // The decoder stretches shallow samples over the whole range of their type.
    let full = (1u32 << (8 * number.bytes)) - 1;
    let stored = match (format, file.get(24..26)) {
        (ImageFormat::Pnm, _) => PnmDecoder::new(Cursor::new(file))?
            .header()
            .maximal_sample(),
        // In a PNG's first chunk, these bytes are the bit depth and the colour type, 0 for grey.
        (ImageFormat::Png, Some(&[bits @ ..8, 0])) => (1 << bits) - 1,
        _ => full,
    };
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
    let picture = Frame::interleaved(&bytes, number, width, height, channels).to_image(options)?;
    Ok(StoredImage {
        depth: Depth::Integer {
            bits: u32::BITS - stored.leading_zeros(),
            signed: false,
        },
        ..picture
    })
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
