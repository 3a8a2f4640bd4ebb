//! Maps and samples as PNG and NumPy files.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageBuffer, Luma, Pixel, Primitive, Rgb, RgbImage, imageops};
use mirate_analysis::{Error, Raster};
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use crate::encoding_failed;
use crate::pictures::{Grey, channel_of, colour_scale, coloured, combined, paint, scale_top};
use crate::range::Range;

/// An 8-bit picture whose brightest value is below this looks black.
const LEAST_VISIBLE_WHITE: f64 = 64.0;

/// As a share of white.
const LEAST_MEDIAN_SHADE: f64 = 0.4;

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

/// A sample to look at. It keeps values that fill enough of 8 bits, and stretches others over 16.
/// Three channels are colours, any other number lie side by side, and slices one below the other.
pub fn sample_png(sample: &Raster<f64>) -> Result<Vec<u8>, Error> {
    let channels = (0..sample.channels).map(|channel| channel_of(sample, channel));
    let range = Range::of(sample.values.iter().copied());
    let is_unsigned = range.low >= 0.0 && sample.values.iter().all(|value| value.fract() == 0.0);
    if is_unsigned && (LEAST_VISIBLE_WHITE..=255.0).contains(&range.high) {
        return channels_png(
            channels
                .map(|channel| paint(&channel, |value| Luma([value as u8])))
                .collect(),
        );
    }
    channels_png(channels.map(|channel| brightened(&channel)).collect())
}

fn brightened(channel: &Raster<f64>) -> Grey<u16> {
    let range = Range::of(channel.values.iter().copied());
    let share = |value: f64| (value - range.low) / range.length();
    let gamma = brightening_gamma(channel.values.iter().copied().map(share));
    let shade = |value| (65_535.0 * share(value).powf(gamma)).round() as u16;
    paint(channel, |value| Luma([shade(value)]))
}

fn channels_png<T: Primitive>(channels: Vec<Grey<T>>) -> Result<Vec<u8>, Error>
where
    Rgb<T>: Pixel<Subpixel = T>,
    DynamicImage: From<Grey<T>> + From<ImageBuffer<Rgb<T>, Vec<T>>>,
{
    if channels.len() == 3 {
        return png(combined(&channels));
    }
    let (width, height) = channels[0].dimensions();
    let pixel = |x: u32, y| channels[(x / width) as usize][(x % width, y)];
    png(Grey::from_fn(width * channels.len() as u32, height, pixel))
}

/// The exponent that lifts the median of what is not black to a visible grey. In linear images a
/// few highlights take most of the range.
fn brightening_gamma(shares: impl Iterator<Item = f64>) -> f64 {
    let mut shares: Vec<f64> = shares.filter(|&share| share > 0.0).collect();
    if shares.is_empty() {
        return 1.0;
    }
    let middle = shares.len() / 2;
    let (_, median, _) = shares.select_nth_unstable_by(middle, f64::total_cmp);
    LEAST_MEDIAN_SHADE.log(median.min(LEAST_MEDIAN_SHADE))
}

/// The values as a NumPy array.
pub fn npy<T: AutoSerialize + Copy>(raster: &Raster<T>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut writer = WriteOptions::<T>::new()
        .default_dtype()
        .shape(&Vec::from_iter(
            raster.shape().into_iter().map(|length| length as u64),
        ))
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The 8-bit shades that a viewer shows for one row of values.
    fn shown(values: &[f64]) -> Vec<u8> {
        let sample = Raster::grey(values.len(), values.into());
        let file = sample_png(&sample).unwrap();
        image::load_from_memory(&file)
            .unwrap()
            .into_luma8()
            .into_raw()
    }

    #[test]
    fn no_sample_looks_black() {
        assert_eq!(shown(&[3.0, 20.0, 200.0]), [3, 20, 200]);
        assert_eq!(shown(&[0.0, 0.0, 1.0]), [0, 0, 255]);
        assert_eq!(shown(&[0.0, 2400.0, 4000.0]), [0, 153, 255]);
        let with_highlight = shown(&[100.0, 200.0, 400.0, 30_000.0]);
        assert_eq!(with_highlight[2], 102);
        assert!(with_highlight.is_sorted_by(|a, b| a < b));
    }
}
