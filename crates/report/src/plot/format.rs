//! The file formats of a plot.

use std::path::Path;

use kuva::backend::svg::SvgBackend;
use kuva::render::render::Scene;
use kuva::{PdfBackend, RasterBackend};
use mirate_analysis::{Error, OutputFault};

use crate::encoding_failed;

/// How a plot is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlotFormat {
    /// Vectors, with text that can be edited.
    Svg,
    /// Pixels.
    Png,
    /// Vectors, with the font embedded.
    Pdf,
}

impl PlotFormat {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            Some("pdf") => Ok(Self::Pdf),
            _ => Err(Error::Output {
                path: path.into(),
                fault: OutputFault::NotAPlot,
            }),
        }
    }

    /// The content of the file. A PNG has `png_scale` pixels to each unit of the scene.
    pub(crate) fn encode(self, scene: &Scene, png_scale: f32) -> Result<Vec<u8>, Error> {
        let encoded = match self {
            Self::Svg => Ok(SvgBackend::new().render_scene(scene).into_bytes()),
            Self::Png => RasterBackend::new()
                .with_scale(png_scale)
                .render_scene(scene),
            Self::Pdf => PdfBackend::new().render_scene(scene),
        };
        encoded.map_err(encoding_failed)
    }
}
