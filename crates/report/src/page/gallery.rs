//! The pictures of a page, each as a data URL.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::DynamicImage;
use mirate_analysis::{Error, Estimate, ImageFigures};

use crate::encode::png;
use crate::pictures::{colour_scale, coloured, scale_top, stretched};

/// The page enlarges pictures that are narrower than this so much that their pixels show.
const SMALL_WIDTH: usize = 256;

#[derive(Default)]
pub(super) struct Pictures {
    pub examples: Vec<Example>,
    pub scale: String,
    pub samples: Vec<String>,
}

pub(super) struct Example {
    pub caption: String,
    pub picture: String,
    pub map: String,
    pub is_small: bool,
}

impl Pictures {
    /// There are none if the estimate has no gallery.
    pub fn new(estimate: &Estimate) -> Result<Self, Error> {
        let Some(gallery) = &estimate.gallery else {
            return Ok(Self::default());
        };
        let top = scale_top(gallery.examples.iter().map(|example| &example.surprise));
        let has_code = estimate.bits_per_pixel.is_some();
        let roles = match gallery.examples.len() {
            1 => &["The image"][..],
            _ if has_code => &["Most predictable", "Least predictable"],
            _ => &["Most redundant", "Least redundant"],
        };
        let mut examples = Vec::new();
        for (example, role) in gallery.examples.iter().zip(roles) {
            examples.push(Example {
                caption: caption(role, &estimate.per_image[example.image], has_code),
                is_small: example.picture.width < SMALL_WIDTH,
                picture: data_url(stretched(&example.picture))?,
                map: data_url(coloured(&example.surprise, top))?,
            });
        }
        let samples = gallery.samples.iter().map(stretched).map(data_url);
        Ok(Self {
            examples,
            scale: data_url(colour_scale(top)?)?,
            samples: samples.collect::<Result<_, _>>()?,
        })
    }
}

/// It gives the figure that the images were ranked by.
fn caption(role: &str, image: &ImageFigures, has_code: bool) -> String {
    let name = &image.name;
    if has_code {
        let cost = image.bits_per_pixel.unwrap_or_default();
        format!("{role}: {name}, which costs {cost:.3} bits per pixel")
    } else {
        let redundancy = image.own_redundancy().unwrap_or_default();
        format!("{role}: {name}, redundant by {redundancy:.3} bits per pixel")
    }
}

fn data_url(picture: impl Into<DynamicImage>) -> Result<String, Error> {
    let encoded = BASE64_STANDARD.encode(png(picture)?);
    Ok(format!("data:image/png;base64,{encoded}"))
}
