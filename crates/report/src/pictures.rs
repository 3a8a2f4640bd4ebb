//! Values as shades and colours.

use image::{
    DynamicImage, GrayImage, ImageBuffer, Luma, Pixel, Primitive, Rgb, RgbImage, imageops,
};
use kuva::RasterBackend;
use kuva::render::render::{Scene, TextAnchor};
use mirate_analysis::{Error, Raster};

use crate::encoding_failed;
use crate::plot::text;

/// The size of the colour scale below a map.
const SCALE_WIDTH: f64 = 300.0;
const SCALE_HEIGHT: f64 = 56.0;

/// Where its bar lies. The bar has one column for each colour.
const BAR_LEFT: u32 = 20;
const BAR_TOP: u32 = 8;
const BAR_WIDTH: u32 = 256;
const BAR_HEIGHT: u32 = 12;

const MISSING_SHADE: u8 = 160;

pub(crate) type Grey<T> = ImageBuffer<Luma<T>, Vec<T>>;

/// A map in colours, the last of which stands for `top` bits or more.
pub(crate) fn coloured(map: &Raster, top: f32) -> RgbImage {
    let colours: Vec<Rgb<u8>> = (0..256).map(colour).collect();
    paint(map, |bits| {
        if bits.is_nan() {
            return Rgb([MISSING_SHADE; 3]);
        }
        let step = (255.0 * bits / top) as u8;
        colours[usize::from(step)]
    })
}

/// A picture whose channels are each stretched to show all but their extreme values. Several become
/// red, green and blue.
pub(crate) fn stretched(picture: &Raster) -> DynamicImage {
    let channels: Vec<GrayImage> = (0..picture.channels)
        .map(|channel| grey(&channel_of(picture, channel)))
        .collect();
    match &channels[..] {
        [only] => only.clone().into(),
        _ => combined(&channels).into(),
    }
}

/// One channel, with any slices one below the other.
pub(crate) fn channel_of<T: Copy>(raster: &Raster<T>, channel: usize) -> Raster<T> {
    let values = raster.values[channel..].iter().step_by(raster.channels);
    Raster::grey(raster.width, values.copied().collect())
}

/// The colours whose red, green and blue are the first three pictures, or black where there is none.
pub(crate) fn combined<T: Primitive>(channels: &[Grey<T>]) -> ImageBuffer<Rgb<T>, Vec<T>>
where
    Rgb<T>: Pixel<Subpixel = T>,
{
    let (width, height) = channels[0].dimensions();
    let shade = |channel: usize, x, y| {
        channels
            .get(channel)
            .map_or(T::DEFAULT_MIN_VALUE, |picture| picture[(x, y)][0])
    };
    ImageBuffer::from_fn(width, height, |x, y| {
        Rgb([0, 1, 2].map(|channel| shade(channel, x, y)))
    })
}

fn grey(picture: &Raster) -> GrayImage {
    let [low, high] = central_range(picture);
    paint(picture, |value| {
        if value.is_nan() {
            return Luma([MISSING_SHADE]);
        }
        Luma([(255.0 * (value - low) / (high - low)) as u8])
    })
}

/// The picture that has `pixel` of each value.
pub(crate) fn paint<T: Copy, P: Pixel>(
    raster: &Raster<T>,
    pixel: impl Fn(T) -> P,
) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_fn(raster.width as u32, raster.height() as u32, |x, y| {
        pixel(raster.values[y as usize * raster.width + x as usize])
    })
}

/// The even number of bits that all but the most surprising pixels stay under.
pub(crate) fn scale_top<'a>(maps: impl IntoIterator<Item = &'a Raster>) -> f32 {
    let ranges = maps.into_iter().map(central_range);
    let top = ranges.map(|[_, high]| high).fold(1.0, f32::max);
    2.0 * (top / 2.0).ceil()
}

/// A labelled bar of the colours from 0 to `top` bits.
pub(crate) fn colour_scale(top: f32) -> Result<RgbImage, Error> {
    let mut scene = Scene::new(SCALE_WIDTH, SCALE_HEIGHT);
    let mut add_label = |share: f64, y: f64, label: &str| {
        let x = f64::from(BAR_LEFT) + share * f64::from(BAR_WIDTH);
        scene.add(text(x, y, label, 12, TextAnchor::Middle));
    };
    let tick_y = f64::from(BAR_TOP + BAR_HEIGHT) + 14.0;
    add_label(0.0, tick_y, "0");
    add_label(0.5, tick_y, &format!("{}", top / 2.0));
    add_label(1.0, tick_y, &format!("{top}+"));
    add_label(0.5, SCALE_HEIGHT - 6.0, "surprise (bits)");
    let labels = RasterBackend::new()
        .with_scale(1.0)
        .render_scene(&scene)
        .map_err(encoding_failed)?;
    let mut scale = image::load_from_memory(&labels)
        .map_err(encoding_failed)?
        .into_rgb8();
    let bar = RgbImage::from_fn(BAR_WIDTH, BAR_HEIGHT, |x, _| colour(x as usize));
    imageops::replace(&mut scale, &bar, BAR_LEFT.into(), BAR_TOP.into());
    Ok(scale)
}

fn colour(step: usize) -> Rgb<u8> {
    Rgb(colorous::INFERNO.eval_rational(step, 256).into_array())
}

/// The values that 0.5% of the pixels lie below and above.
fn central_range(raster: &Raster) -> [f32; 2] {
    let mut values = raster.values.clone();
    values.retain(|value| value.is_finite());
    let Some(last) = values.len().checked_sub(1) else {
        return [0.0, 1.0];
    };
    let tail = last / 200;
    [tail, last - tail].map(|rank| {
        let (_, value, _) = values.select_nth_unstable_by(rank, f32::total_cmp);
        *value
    })
}
