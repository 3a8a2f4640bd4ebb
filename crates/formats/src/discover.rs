//! From the paths that a user gives to the files that look like images.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::format::Format;
use crate::source::display;
use crate::{Cause, ReadError, ReadOptions, Source};

/// The files among `paths`, and the images in the folders among them, at any depth and by name.
///
/// Hidden files and other file types in folders are passed over. A file counts once, however
/// many of the paths lead to it.
pub fn discover(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
) -> Result<Vec<Source>, ReadError> {
    let (mut sources, mut seen) = (Vec::new(), HashSet::new());
    for path in paths.iter().map(AsRef::as_ref) {
        let metadata = path.metadata().map_err(|cause| ReadError {
            name: display(path),
            cause: Cause::Io(cause),
        })?;
        let files = match metadata.is_file() {
            true => vec![path.to_owned()],
            false => images_in(path, options)?,
        };
        if files.is_empty() {
            let formats = "PNG, TIFF, JPEG, BMP, PGM, PPM, .npy, .npz, .mat, .raw, .iml or .imc";
            return Err(ReadError {
                name: display(path),
                cause: Cause::NoImages(format!("no images found here ({formats})")),
            });
        }
        let fresh = files
            .into_iter()
            .filter(|file| seen.insert(file.canonicalize().unwrap_or(file.clone())));
        sources.extend(fresh.map(Source::File));
    }
    Ok(sources)
}

fn images_in(folder: &Path, options: &ReadOptions) -> Result<Vec<std::path::PathBuf>, ReadError> {
    let visible = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !(name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
    };
    let is_image = |path: &Path| Format::of(path, options).is_some();
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_image(entry.path()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                match error.into_io_error() {
                    // A broken link to an image fails when it is read, where it can be skipped.
                    Some(cause) if cause.kind() == io::ErrorKind::NotFound => {
                        files.extend(Some(path).filter(|path| is_image(path)));
                    }
                    Some(cause) => {
                        return Err(ReadError {
                            name: display(&path),
                            cause: Cause::Io(cause),
                        });
                    }
                    // A link back to a folder that is being listed adds nothing.
                    None => {}
                }
            }
        }
    }
    Ok(files)
}
