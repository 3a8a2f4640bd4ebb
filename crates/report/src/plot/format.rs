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
    pub(crate) const ALL: [Self; 3] = [Self::Svg, Self::Png, Self::Pdf];

    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default();
        let is_named = |format: &Self| extension.eq_ignore_ascii_case(format.extension());
        Self::ALL.into_iter().find(is_named).ok_or(Error::Output {
            path: path.into(),
            fault: OutputFault::NotAPlot,
        })
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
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
