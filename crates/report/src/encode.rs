//! Maps and samples as PNG and NumPy files.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, Luma, Rgb, RgbImage, imageops};
use mirate_analysis::{Error, Raster};
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use crate::encoding_failed;
use crate::pictures::{colour_scale, coloured, paint, scale_top};
use crate::range::Range;

/// A map at full size, above its colour scale. Missing pixels are grey.
pub fn map_png(map: &Raster) -> Result<Vec<u8>, Error> {
    let top = scale_top([map]);
    let picture = coloured(map, top);
    let scale = colour_scale(top)?;
    let width = picture.width().max(scale.width());
    let height = picture.height() + scale.height();
    let mut canvas = RgbImage::from_pixel(width, height, Rgb([255; 3]));
    imageops::replace(&mut canvas, &picture, 0, 0);
    imageops::replace(&mut canvas, &scale, 0, picture.height().into());
    png(canvas)
}

/// A sample with its values as they are, if they fit 8 or 16 bits, or else stretched over 16.
pub fn sample_png(sample: &Raster<f64>) -> Result<Vec<u8>, Error> {
    let range = Range::of(sample.values.iter().copied());
    let is_unsigned = range.low >= 0.0 && sample.values.iter().all(|value| value.fract() == 0.0);
    if is_unsigned && range.high <= 255.0 {
        png(paint(sample, |value| Luma([value as u8])))
    } else if is_unsigned && range.high <= 65_535.0 {
        png(paint(sample, |value| Luma([value as u16])))
    } else {
        let gain = 65_535.0 / range.length();
        let stretch = |value: f64| ((value - range.low) * gain).round() as u16;
        png(paint(sample, |value| Luma([stretch(value)])))
    }
}

/// The values as a two-dimensional NumPy array.
pub fn npy<T: AutoSerialize + Copy>(raster: &Raster<T>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut writer = WriteOptions::<T>::new()
        .default_dtype()
        .shape(&[raster.height() as u64, raster.width as u64])
        .writer(&mut bytes)
        .begin_nd()
        .map_err(encoding_failed)?;
    let values = raster.values.iter().copied();
    writer.extend(values).map_err(encoding_failed)?;
    writer.finish().map_err(encoding_failed)?;
    Ok(bytes)
}

pub(crate) fn png(picture: impl Into<DynamicImage>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    picture
        .into()
        .write_with_encoder(encoder)
        .map_err(encoding_failed)?;
    Ok(bytes)
}
