//! The files of `score --maps`: `NAME.surprise.png` and `NAME.surprise.npy` for each image.

use std::collections::HashSet;
use std::path::Path;

use mirate_analysis::{Error, ImageId, Inputs, Output, Raster, Source};
use mirate_report::{map_png, npy};

/// Leaves room for a prefix and a suffix within the 255 bytes that file systems allow a name.
const MAX_STEM_BYTES: usize = 200;

/// A folder in which no map replaces an input or another map.
pub struct MapFolder<'a> {
    folder: &'a Path,
    inputs: Inputs,
    /// The stems of the sources, in lower case since some file systems ignore case.
    stems: HashSet<String>,
    stems_repeat: bool,
}

impl<'a> MapFolder<'a> {
    pub fn new(folder: &'a Path, sources: &[Source], model_file: &Path) -> Result<Self, Error> {
        Output::folder(folder)?;
        let stems: HashSet<String> = sources
            .iter()
            .map(|source| stem(&source.name()).to_lowercase())
            .collect();
        Ok(Self {
            folder,
            inputs: Inputs::new(sources, &[model_file]),
            stems_repeat: stems.len() < sources.len(),
            stems,
        })
    }

    /// Whether `source` is a map in `folder`.
    pub fn holds(folder: &Path, source: &Source) -> bool {
        let Some(file) = source.path() else {
            return false;
        };
        let without_format = file.with_extension("");
        file.starts_with(folder) && without_format.extension() == Some("surprise".as_ref())
    }

    pub fn write(&self, index: usize, image: &ImageId, map: &Raster) -> Result<(), Error> {
        let stem = self.unique_stem(index, image);
        let output = |extension| {
            let path = self.folder.join(format!("{stem}.surprise.{extension}"));
            Output::new(&path, &self.inputs)
        };
        let (png_written, npy_written) = rayon::join(
            || output("png")?.write(map_png(map)?),
            || output("npy")?.write(npy(map)?),
        );
        png_written.and(npy_written)
    }

    /// The image's stem and page, after its index if another image could have the same.
    fn unique_stem(&self, index: usize, image: &ImageId) -> String {
        let ImageId { source: file, page } = image;
        let stem = match page {
            Some(page) => format!("{}.{page}", stem(file)),
            None => stem(file),
        };
        // Page 3 of `a.tif` must not take the name of `a.3.png`.
        let page_is_named_as_file = page.is_some() && self.stems.contains(&stem.to_lowercase());
        if self.stems_repeat || page_is_named_as_file {
            format!("{index}-{stem}")
        } else {
            stem
        }
    }
}

fn stem(name: &str) -> String {
    let stem = Path::new(name).file_stem().unwrap_or_default();
    let stem = stem.to_string_lossy();
    stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].to_owned()
}
