//! PNG, JPEG, WebP, BMP and PBM, through the `image` crate.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::jpeg;
use crate::stack::{Cutter, Paged, Slab, Stack, zeroed};
use crate::{Cause, Depth, Number};

pub(crate) fn read(file: &[u8], cutter: &mut Cutter) -> Result<(), Cause> {
    let format = image::guess_format(file)?;
    check_whole(file, format)?;
    if format == ImageFormat::Jpeg && jpeg::is_deep(file) {
        return jpeg::read_deep(file, cutter);
    }
    let mut rest = file;
    loop {
        let mut cursor = Cursor::new(rest);
        let decoder = ImageReader::with_format(&mut cursor, format).into_decoder()?;
        cut(decoder, format, shallow_maximum(rest), cutter)?;
        // A PBM file may hold one image after another.
        rest = rest
            .get(cursor.position() as usize..)
            .unwrap_or_default()
            .trim_ascii_start();
        if format != ImageFormat::Pnm || !rest.starts_with(b"P") {
            return Ok(());
        }
    }
}

pub(crate) fn is_header(start: &[u8]) -> bool {
    use ImageFormat::{Bmp, Jpeg, Png, WebP};
    match image::guess_format(start) {
        // Two letters alone could begin any text.
        Ok(Bmp) => start.get(15..18) == Some(&[0; 3]),
        format => matches!(format, Ok(Jpeg | Png | WebP)),
    }
}

/// Refuses files of which the decoder would give a part without a word.
fn check_whole(file: &[u8], format: ImageFormat) -> Result<(), Cause> {
    let is_animated = match format {
        ImageFormat::Png => PngDecoder::new(Cursor::new(file))?.is_apng()?,
        ImageFormat::WebP if !riff_is_complete(file) => {
            return Err(Cause::damaged("it is shorter than its header says"));
        }
        ImageFormat::WebP => WebPDecoder::new(Cursor::new(file))?.has_animation(),
        ImageFormat::Jpeg if !jpeg::is_complete(file) => {
            return Err(Cause::damaged("the JPEG has no end marker"));
        }
        _ => false,
    };
    let advice = "save the frames as files, or as a TIFF stack";
    match is_animated {
        true => Err(Cause::unsupported("an animated image", advice)),
        false => Ok(()),
    }
}

fn riff_is_complete(file: &[u8]) -> bool {
    match *file {
        [_, _, _, _, a, b, c, d, ref rest @ ..] => {
            u32::from_le_bytes([a, b, c, d]) as usize <= rest.len()
        }
        _ => false,
    }
}

/// The greatest value of samples with under 8 bits, which the decoder stretches to 255.
fn shallow_maximum(file: &[u8]) -> Option<u8> {
    match (file, file.get(24..26)) {
        ([b'P', b'1' | b'4', ..], _) => Some(1),
        // In a PNG's first chunk, these bytes are the bit depth and the colour type, 0 for grey.
        ([0x89, b'P', ..], Some(&[bits @ 1..8, 0])) => Some((1 << bits) - 1),
        _ => None,
    }
}

/// Some programs declare a BMP's alpha and leave it 0. Browsers show such a file as opaque.
fn fill_unused_alpha(pixels: &mut [[u8; 4]]) {
    if pixels.iter().all(|&[.., alpha]| alpha == 0) {
        pixels.iter_mut().for_each(|[.., alpha]| *alpha = u8::MAX);
    }
}

fn cut(
    decoder: impl ImageDecoder,
    format: ImageFormat,
    maximum: Option<u8>,
    cutter: &mut Cutter,
) -> Result<(), Cause> {
    let (width, height) = decoder.dimensions();
    let channels = usize::from(decoder.color_type().channel_count());
    let pixel_bytes = usize::from(decoder.color_type().bytes_per_pixel());
    let number = Number::decoded('u', pixel_bytes / channels)?;
    let mut stack = Stack::picture(width as usize, height as usize, channels, number);
    if let Some(maximum) = maximum {
        stack.depth = Depth::up_to(maximum.into());
    }
    let length = decoder.total_bytes() as usize;
    let mut decoder = Some(decoder);
    let decode = |_| {
        let mut bytes = zeroed(length)?;
        decoder
            .take()
            .map_or(Ok(()), |decoder| decoder.read_image(&mut bytes))?;
        if let Some(maximum) = maximum {
            bytes.iter_mut().for_each(|byte| *byte /= u8::MAX / maximum);
        }
        if format == ImageFormat::Bmp && channels == 4 {
            fill_unused_alpha(bytes.as_chunks_mut().0);
        }
        Ok(Slab::from(bytes))
    };
    cutter.cut(
        &stack,
        &mut Paged::new(&stack, length / number.bytes, decode),
    )
}

impl From<ImageError> for Cause {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(error) => {
                let what = format!("this kind of image ({error})");
                Self::unsupported(what, "convert it to PNG or TIFF")
            }
            ImageError::Limits(error) => {
                Self::TooLarge(format!("the image is too large ({error})"))
            }
            error => Self::damaged(error),
        }
    }
}
