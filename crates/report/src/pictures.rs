//! Maps and samples as PNG and NumPy files.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, RgbImage, imageops};
use kuva::RasterBackend;
use kuva::render::render::{Scene, TextAnchor};
use mirate_analysis::{Error, Raster};
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use crate::encoding_failed;
use crate::figure::text;

/// The colour scale below a map: its size, and where the bar lies in it.
const SCALE_SIZE: (u32, u32) = (300, 56);
const BAR: (u32, u32, u32, u32) = (20, 8, 256, 12);

const MISSING: Rgb<u8> = Rgb([160, 160, 160]);

/// A map at full size, above its colour scale. Missing pixels are grey.
pub fn map_png(map: &Raster) -> Result<Vec<u8>, Error> {
    let top = scale_top(&[map]);
    let (picture, scale) = (coloured(map, top), colour_scale(top)?);
    let mut canvas = RgbImage::from_pixel(
        picture.width().max(scale.width()),
        picture.height() + scale.height(),
        Rgb([255; 3]),
    );
    imageops::replace(&mut canvas, &picture, 0, 0);
    imageops::replace(&mut canvas, &scale, 0, picture.height().into());
    png(canvas.into())
}

/// A sample with its values as they are, if they fit 8 or 16 bits, or else stretched over 16.
pub fn sample_png(sample: &Raster<f64>) -> Result<Vec<u8>, Error> {
    let (low, high) = sample
        .values
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &value| {
            (low.min(value), high.max(value))
        });
    let fits =
        low >= 0.0 && high <= 65_535.0 && sample.values.iter().all(|value| value.fract() == 0.0);
    let at = |x: u32, y: u32| sample.values[y as usize * sample.width + x as usize];
    let (width, height) = (sample.width as u32, sample.height() as u32);
    if fits && high <= 255.0 {
        return png(GrayImage::from_fn(width, height, |x, y| Luma([at(x, y) as u8])).into());
    }
    let (offset, gain) = if fits {
        (0.0, 1.0)
    } else {
        (low, 65_535.0 / (high - low))
    };
    png(ImageBuffer::from_fn(width, height, |x, y| {
        Luma([((at(x, y) - offset) * gain).round() as u16])
    })
    .into())
}

/// The values as a two-dimensional NumPy array.
pub fn npy<T: AutoSerialize + Copy>(raster: &Raster<T>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let options = WriteOptions::<T>::new()
        .default_dtype()
        .shape(&[raster.height() as u64, raster.width as u64]);
    let mut writer = options
        .writer(&mut bytes)
        .begin_nd()
        .map_err(encoding_failed)?;
    writer
        .extend(raster.values.iter().copied())
        .and_then(|()| writer.finish())
        .map_err(encoding_failed)?;
    Ok(bytes)
}

/// The even number of bits that all but the most surprising pixels stay under.
pub(crate) fn scale_top(maps: &[&Raster]) -> f32 {
    let top = maps
        .iter()
        .map(|map| percentiles(map).1)
        .fold(1.0, f32::max);
    2.0 * (top / 2.0).ceil()
}

pub(crate) fn coloured(map: &Raster, top: f32) -> RgbImage {
    let colours: Vec<Rgb<u8>> = (0..256).map(colour).collect();
    RgbImage::from_fn(map.width as u32, map.height() as u32, |x, y| {
        match map.values[y as usize * map.width + x as usize] {
            bits if bits.is_nan() => MISSING,
            bits => colours[usize::from((255.0 * bits / top) as u8)],
        }
    })
}

/// A picture stretched to show all but its extreme values.
pub(crate) fn grey(picture: &Raster) -> GrayImage {
    let (low, high) = percentiles(picture);
    let shade = |value: f32| {
        if value.is_nan() {
            MISSING[0]
        } else {
            (255.0 * (value - low) / (high - low)) as u8
        }
    };
    GrayImage::from_fn(picture.width as u32, picture.height() as u32, |x, y| {
        Luma([shade(
            picture.values[y as usize * picture.width + x as usize],
        )])
    })
}

pub(crate) fn colour_scale(top: f32) -> Result<RgbImage, Error> {
    let (mut scene, (left, upper, width, height)) =
        (Scene::new(SCALE_SIZE.0.into(), SCALE_SIZE.1.into()), BAR);
    for (share, suffix) in [(0.0, ""), (0.5, ""), (1.0, "+")] {
        let x = f64::from(left) + f64::from(share) * f64::from(width);
        scene.add(text(
            x,
            f64::from(upper + height) + 14.0,
            &format!("{}{suffix}", share * top),
            12,
            TextAnchor::Middle,
        ));
    }
    scene.add(text(
        f64::from(left + width / 2),
        f64::from(SCALE_SIZE.1) - 6.0,
        "surprise (bits)",
        12,
        TextAnchor::Middle,
    ));
    let labels = RasterBackend::new()
        .with_scale(1.0)
        .render_scene(&scene)
        .map_err(encoding_failed)?;
    let mut scale = image::load_from_memory(&labels)
        .map_err(encoding_failed)?
        .into_rgb8();
    imageops::replace(
        &mut scale,
        &RgbImage::from_fn(width, height, |x, _| colour(x as usize)),
        left.into(),
        upper.into(),
    );
    Ok(scale)
}

pub(crate) fn png(picture: DynamicImage) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    picture
        .write_with_encoder(encoder)
        .map_err(encoding_failed)?;
    Ok(bytes)
}

fn colour(step: usize) -> Rgb<u8> {
    Rgb(colorous::INFERNO.eval_rational(step, 256).into_array())
}

/// The values that 0.5% of the pixels lie below and above.
fn percentiles(raster: &Raster) -> (f32, f32) {
    let mut values: Vec<f32> = raster
        .values
        .iter()
        .copied()
        .filter(|value| value.is_finite())
        .collect();
    let Some(last) = values.len().checked_sub(1) else {
        return (0.0, 1.0);
    };
    let mut at = |rank: usize| *values.select_nth_unstable_by(rank, f32::total_cmp).1;
    (at(last / 200), at(last - last / 200))
}
