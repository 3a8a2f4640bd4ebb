//! The pictures of a page, each as a data URL.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::DynamicImage;
use mirate_analysis::{Error, Estimate};

use super::spread::ranking;
use crate::encode::png;
use crate::pictures::{colour_scale, coloured, grey, scale_top};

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
}

impl Pictures {
    /// There are none if the estimate has no gallery.
    pub fn new(estimate: &Estimate) -> Result<Self, Error> {
        let Some(gallery) = &estimate.gallery else {
            return Ok(Self::default());
        };
        let top = scale_top(gallery.examples.iter().map(|example| &example.surprise));
        let roles = match gallery.examples.len() {
            1 => &["The image"][..],
            _ => &["Most predictable", "Least predictable"],
        };
        let mut examples = Vec::new();
        for (example, role) in gallery.examples.iter().zip(roles) {
            let image = &estimate.per_image[example.image];
            let name = &image.name;
            let bits = ranking(image);
            examples.push(Example {
                caption: format!("{role}: {name}, redundant by {bits:.3} bits per pixel"),
                picture: data_url(grey(&example.grey))?,
                map: data_url(coloured(&example.surprise, top))?,
            });
        }
        let samples = gallery.samples.iter().map(grey).map(data_url);
        Ok(Self {
            examples,
            scale: data_url(colour_scale(top)?)?,
            samples: samples.collect::<Result<_, _>>()?,
        })
    }
}

fn data_url(picture: impl Into<DynamicImage>) -> Result<String, Error> {
    let encoded = BASE64_STANDARD.encode(png(picture)?);
    Ok(format!("data:image/png;base64,{encoded}"))
}
