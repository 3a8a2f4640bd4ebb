//! TIFF and BigTIFF, a page at a time.

use std::io::{Read, Seek};

use tiff::decoder::{Decoder, Limits, ifd::Value};
use tiff::tags::{PhotometricInterpretation, SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::tiff_channels::{Channels, promises_more};
use super::tiff_palette::{Masked, Palette};
use crate::stack::{Colour, Cutter, Naming, Paged, Stack, check_size, zeroed};
use crate::{Axes, Cause, Depth, Number, ReadOptions};

pub(super) type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The bits of `NewSubfileType` that mark a page as a preview or a mask of another.
const AUXILIARY: u32 = 0b101;

/// The number of slices in one page, an extension by SGI.
const IMAGE_DEPTH: Tag = Tag::Unknown(32_997);

pub(crate) fn read(reader: impl Read + Seek, cutter: &mut Cutter) -> Result<(), Cause> {
    let mut cause = None;
    let outcome = read_pages(reader, cutter, &mut cause);
    outcome.map_err(|fault| match (cause, fault.downcast_ref()) {
        (Some(cause), _) => cause,
        (_, Some(TiffError::UnsupportedError(cause))) => Cause::unsupported(
            format!("this kind of TIFF ({cause})"),
            "save it as plain grey or RGB",
        ),
        (_, Some(cause)) => Cause::damaged(cause),
        (_, None) => Cause::Unsupported(fault.to_string()),
    })
}

fn read_pages(
    reader: impl Read + Seek,
    cutter: &mut Cutter,
    cause: &mut Option<Cause>,
) -> Result<(), Fault> {
    let options = cutter.options;
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 30, usize::MAX);
    let mut decoder = Decoder::new(Masked::new(reader))?.with_limits(limits);
    let description = decoder
        .get_tag(Tag::ImageDescription)
        .and_then(Value::into_string)
        .unwrap_or_default();
    let is_grey = decoder
        .find_tag_unsigned(Tag::SamplesPerPixel)?
        .unwrap_or(1u16)
        == 1;
    let channels = Channels::declared(&description).filter(|_| is_grey && options.axes.is_none());
    if let Some(Channels { count, .. }) = channels.filter(|channels| {
        options
            .channel
            .is_none_or(|chosen| chosen >= channels.count)
    }) {
        *cause = Some(Cause::NeedsChannel {
            count,
            given: options.channel,
            as_images: Some(Axes::of("nyx")),
        });
        return Err("".into());
    }
    let page_options = ReadOptions {
        channel: options.channel.filter(|_| channels.is_none()),
        ..options.clone()
    };
    let mut pages = 0;
    for directory in 0.. {
        if decoder
            .find_tag_unsigned::<u32>(Tag::NewSubfileType)?
            .unwrap_or(0)
            & AUXILIARY
            == 0
        {
            if channels.is_none_or(|channels| Some(channels.of_page(pages)) == options.channel) {
                let palette = true_colours(Palette::take(&mut decoder, directory)?, &description)?;
                let (stack, mut bytes) = read_page(&mut decoder, palette)?;
                let samples = stack.shape.iter().product();
                let mut page =
                    Paged::new(&stack, samples, |_| Ok(std::mem::take(&mut bytes).into()));
                *cause = cutter.with(&page_options).cut(&stack, &mut page).err();
                if cause.is_some() {
                    return Err("".into());
                }
            }
            pages += 1;
        }
        if !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }
    match pages {
        0 => Err("the file has only previews".into()),
        1 if promises_more(&description) => {
            Err("only the first image of this stack is indexed; save it as BigTIFF".into())
        }
        _ => Ok(()),
    }
}

/// The palette, unless it only displays the values, as in the files of microscopes.
fn true_colours(palette: Option<Palette>, description: &str) -> Result<Option<Palette>, Fault> {
    match palette {
        Some(palette) if description.starts_with("ImageJ") || description.contains("<OME") => {
            match palette.is_ramp() {
                true => Ok(None),
                false => Err(
                    "its lookup table may hold the colours, or only display the values; save it as RGB, or \
                          with the Grays table"
                        .into(),
                ),
            }
        }
        palette => Ok(palette),
    }
}

fn read_page(
    decoder: &mut Decoder<impl Read + Seek>,
    palette: Option<Palette>,
) -> Result<(Stack, Vec<u8>), Fault> {
    let (width, height) = decoder
        .dimensions()
        .map(|(width, height)| (width as usize, height as usize))?;
    check_size(width, height).map_err(|_| "the image is too large")?;
    if decoder.find_tag_unsigned::<u32>(IMAGE_DEPTH)? > Some(1) {
        return Err("volumetric TIFF is not supported; save one page for each slice".into());
    }
    let (bits, channels, alpha) = samples(decoder)?;
    let layout = decoder.image_buffer_layout()?;
    let kind = match layout.sample_format {
        SampleFormat::IEEEFP => 'f',
        SampleFormat::Int => 'i',
        _ => 'u',
    };
    let number = Number::native(kind, usize::from(bits).div_ceil(8))?;
    // The decoder inverts such pages. That can be undone exactly for unsigned integers only.
    let photometric = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?;
    let inverted = photometric == Some(PhotometricInterpretation::WhiteIsZero.to_u16());
    if inverted && kind != 'u' {
        return Err(
            "signed and float TIFFs in which zero is white are not supported; save it with zero as black"
                .into(),
        );
    }
    let mut bytes: Vec<u8> = zeroed(layout.complete_len).map_err(|_| "the image is too large")?;
    decoder.read_image_bytes(&mut bytes)?;
    if inverted {
        bytes.iter_mut().for_each(|byte| *byte = !*byte);
    }
    if bits < 8 {
        bytes = unpack(&bytes, width, bits.into());
    }
    if bytes.len() / number.bytes / channels < width * height {
        return Err("the TIFF's samples do not fill its size".into());
    }
    if let Some(palette) = palette {
        if (kind, number.bytes, channels) != ('u', 1, 1) {
            return Err("palettes of over 256 colours are not supported; save it as RGB".into());
        }
        return Ok((
            Stack::picture(width, height, 3, number),
            palette.colours(&bytes)?,
        ));
    }
    let mut stack = Stack::picture(width, height, channels, number);
    let alpha = alpha.then_some(channels - 1);
    stack.colour = match channels - usize::from(alpha.is_some()) {
        3 => Colour::Rgb { alpha },
        _ => Colour::Grey { alpha },
    };
    if layout.planes > 1 {
        stack.shape = vec![channels, height, width];
        stack.naming = Naming::Fixed(Axes::of("cyx"));
    }
    let tagged = decoder
        .get_tag_ascii_string(Tag::GdalNodata)
        .ok()
        .and_then(|text| text.trim().parse().ok());
    stack.missing.extend(
        tagged
            .map(|value| number.rounded(value))
            .map(|value| value..=value),
    );
    if bits < 8 {
        stack.depth = Depth::Integer {
            bits: bits.into(),
            signed: false,
        };
    }
    Ok((stack, bytes))
}

/// The bits of a sample, the samples of a pixel, and whether the last is opacity.
fn samples(decoder: &mut Decoder<impl Read + Seek>) -> Result<(u8, usize, bool), Fault> {
    let extra = decoder
        .find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?
        .unwrap_or_default();
    match decoder.colortype()? {
        ColorType::Gray(bits @ (1 | 2 | 4 | 8 | 16 | 32 | 64)) => Ok((bits, 1, false)),
        ColorType::RGB(bits @ (8 | 16 | 32 | 64)) => Ok((bits, 3, false)),
        ColorType::RGBA(bits @ (8 | 16 | 32 | 64)) => Ok((bits, 4, true)),
        ColorType::Multiband {
            bit_depth: bits @ (8 | 16 | 32 | 64),
            num_samples,
        } => Ok((
            bits,
            usize::from(num_samples),
            matches!(extra.last(), Some(1 | 2)),
        )),
        colour => Err(format!(
            "TIFF colour type {colour:?} is not supported; save it as plain grey or RGB"
        )
        .into()),
    }
}

/// One byte a sample, from rows that start on a byte and hold the first sample in the high bits.
fn unpack(bytes: &[u8], width: usize, bits: usize) -> Vec<u8> {
    let sample = move |row: &[u8], bit: usize| (row[bit / 8] << (bit % 8)) >> (8 - bits);
    let rows = bytes.chunks_exact((width * bits).div_ceil(8));
    rows.flat_map(|row| (0..width).map(move |column| sample(row, column * bits)))
        .collect()
}
