//! What the `image` crate lacks of JPEG: deep samples, raw components, and a check of the end.

use oxiarc_jpeg::{DecodeOptions, Decoder, JpegError};

use crate::stack::{Cutter, Paged, Slab, Stack};
use crate::{Cause, Depth, Number};

/// Whether the samples have more than 8 bits.
pub(super) fn is_deep(file: &[u8]) -> bool {
    Decoder::new(file)
        .read_info()
        .is_ok_and(|info| info.precision > 8)
}

pub(super) fn read_deep(file: &[u8], cutter: &mut Cutter) -> Result<(), Cause> {
    let mut decoder = Decoder::new(file);
    let info = decoder.read_info()?;
    let channels = info.output_components();
    if channels == 4 {
        return Err(Cause::unsupported(
            "CMYK JPEG of over 8 bits",
            "convert it to TIFF",
        ));
    }
    let number = Number::decoded('u', 2)?;
    let stack = Stack {
        depth: Depth::up_to((1 << info.precision) - 1),
        ..Stack::picture(info.width.into(), info.height.into(), channels, number)
    };
    let decode = |_| {
        Ok(Slab::from(
            bytemuck::cast_slice(&decoder.decode_u16()?).to_vec(),
        ))
    };
    let samples = stack.shape.iter().product();
    cutter.cut(&stack, &mut Paged::new(&stack, samples, decode))
}

/// The interleaved components of a stream whose container says what they mean, if it has
/// `samples` of them.
pub(super) fn components(stream: &[u8], samples: usize) -> Result<Option<Vec<u16>>, Cause> {
    let mut decoder = Decoder::with_options(stream, DecodeOptions::raw());
    let info = decoder.read_info()?;
    let pixels = usize::from(info.width) * usize::from(info.height);
    if pixels * usize::from(info.num_components) != samples {
        return Ok(None);
    }
    Ok(Some(match info.precision {
        ..=8 => decoder.decode()?.into_iter().map(u16::from).collect(),
        _ => decoder.decode_u16()?,
    }))
}

/// Turns YCbCr pixels into RGB, in the 16-bit fixed point of libjpeg.
pub(crate) fn to_rgb(pixels: &mut [u8]) {
    for pixel in pixels.as_chunks_mut::<3>().0 {
        let luma = i32::from(pixel[0]);
        let blue = i32::from(pixel[1]) - 128;
        let red = i32::from(pixel[2]) - 128;
        let differences = [91_881 * red, -22_554 * blue - 46_802 * red, 116_130 * blue];
        *pixel = differences.map(|scaled| (luma + ((scaled + 32_768) >> 16)).clamp(0, 255) as u8);
    }
}

/// Whether an end marker follows the first scan.
pub(super) fn is_complete(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = file.get(2..).unwrap_or_default();
    // Segments are skipped whole, since a thumbnail inside one has an end marker of its own.
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = match marker {
            0xff => 1,
            _ => 2 + usize::from(u16::from_be_bytes([high, low])),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

impl From<JpegError> for Cause {
    fn from(error: JpegError) -> Self {
        match error {
            JpegError::Unsupported(_) => {
                Self::unsupported(format!("this kind of JPEG ({error})"), "convert it to TIFF")
            }
            JpegError::LimitExceeded(_) => {
                Self::TooLarge(format!("the JPEG is too large ({error})"))
            }
            error => Self::damaged(error),
        }
    }
}
