//! What the samples of a page are, once decoded.

use std::ops::RangeInclusive;

use oxiarc_tiff::{
    CompressionMethod, Directory, ExtraSamples, ImageInfo,
    PhotometricInterpretation as Photometric, PlanarConfiguration, Predictor, SampleFormat,
};

use super::file::Tiff;
use super::palette::Palette;
use crate::options::Axis;
use crate::stack::{Colour, Dimension, check_size};
use crate::{Cause, Depth, Number};

/// The number of slices in one page, an extension by SGI.
const IMAGE_DEPTH: u16 = 32_997;
const GDAL_NODATA: u16 = 42_113;

/// What the pages of a series have in common.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Format {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// Whether each channel is stored whole, before the next.
    pub is_planar: bool,
    pub number: Number,
    pub depth: Depth,
    pub colour: Colour,
    /// Whether the colours are looked up from indices.
    pub has_palette: bool,
    /// The stored samples that mark missing pixels.
    pub nodata: Option<RangeInclusive<f64>>,
}

impl Format {
    pub fn of(tiff: &mut Tiff, directory: &Directory, info: &ImageInfo) -> Result<Self, Cause> {
        if tiff.number(directory, IMAGE_DEPTH)? > 1 {
            return Err(Cause::unsupported(
                "volumetric TIFF",
                "save one page for each slice",
            ));
        }
        check_size(info.width as usize, info.height as usize)?;
        if info.predictor != Predictor::None && info.compression == CompressionMethod::None {
            let what = "a predictor without compression, which programs read in different ways,";
            return Err(Cause::unsupported(what, "save it with both or neither"));
        }
        let number = stored_number(info)?;
        let channels = usize::from(info.samples_per_pixel);
        let is_planar = info.planar == PlanarConfiguration::Planar && channels > 1;
        let stored = Self {
            width: info.width as usize,
            height: info.height as usize,
            channels,
            is_planar,
            number,
            depth: match number.depth() {
                Depth::Integer { signed, .. } => Depth::Integer {
                    bits: info.bits_per_sample[0].into(),
                    signed,
                },
                float => float,
            },
            colour: colour(info, is_planar),
            has_palette: false,
            nodata: nodata(&tiff.text(directory, GDAL_NODATA)?, number),
        };
        if Palette::of(info, &tiff.description)?.is_none() {
            return Ok(stored);
        }
        Ok(Self {
            channels: 3,
            number: Number::BYTE,
            depth: Number::BYTE.depth(),
            colour: Colour::Rgb { alpha: None },
            has_palette: true,
            ..stored
        })
    }

    pub fn dimensions(&self) -> [Dimension; 3] {
        let rows = Dimension::new(Axis::Row, self.height);
        let columns = Dimension::new(Axis::Column, self.width);
        let channels = Dimension::new(Axis::Channel, self.channels);
        match self.is_planar {
            true => [channels, rows, columns],
            false => [rows, columns, channels],
        }
    }

    /// The parts of a page that are decoded apart.
    pub fn planes(&self) -> usize {
        if self.is_planar { self.channels } else { 1 }
    }

    pub fn samples(&self) -> usize {
        self.width * self.height * self.channels
    }
}

/// The type that holds a sample once it is unpacked.
pub(super) fn stored_number(info: &ImageInfo) -> Result<Number, Cause> {
    let kind = match info.sample_format.first() {
        Some(SampleFormat::Int) => 'i',
        Some(SampleFormat::IeeeFp) => 'f',
        Some(SampleFormat::ComplexInt | SampleFormat::ComplexIeeeFp) => {
            return Number::decoded('c', 8);
        }
        _ => 'u',
    };
    Number::decoded(kind, info.sample_type()?.byte_width())
}

/// Whether the page is YCbCr that is turned into RGB.
pub(super) fn is_ycbcr(info: &ImageInfo) -> bool {
    info.photometric == Photometric::YCbCr
        && info.planar != PlanarConfiguration::Planar
        && info.bits_per_sample == [8, 8, 8]
}

fn colour(info: &ImageInfo, is_planar: bool) -> Colour {
    let channels = usize::from(info.samples_per_pixel);
    let extra = &info.extra_samples[..info.extra_samples.len().min(channels - 1)];
    let is_alpha = |kind: &ExtraSamples| matches!(kind.to_u16(), 1 | 2);
    let alpha = extra.iter().position(is_alpha);
    let alpha = alpha.map(|index| channels - extra.len() + index);
    match info.photometric {
        // Old programs wrote RGBA without saying so.
        Photometric::Rgb if channels == 4 && extra.is_empty() && !is_planar => {
            Colour::Rgb { alpha: Some(3) }
        }
        Photometric::Rgb => Colour::Rgb { alpha },
        Photometric::Separated if channels - extra.len() == 4 => Colour::Cmyk { alpha },
        _ if is_ycbcr(info) => Colour::Rgb { alpha },
        _ => Colour::Grey { alpha },
    }
}

/// The values that GDAL's tag stands for. It is text, and for floats often rounded.
fn nodata(text: &str, number: Number) -> Option<RangeInclusive<f64>> {
    let value: f64 = text.trim().parse().ok()?;
    let tolerance = match value.abs() {
        _ if !number.is_float() => 0.0,
        // The ends of a type's range, as C prints them in six digits.
        1e30.. => 1e-5,
        _ => 4.0 * f64::from(f32::EPSILON),
    };
    let value = if number.bytes == 2 {
        number.rounded(value)
    } else {
        value
    };
    let margin = tolerance * value.abs();
    value.is_finite().then_some(value - margin..=value + margin)
}
