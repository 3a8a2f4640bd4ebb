//! From the paths that a user gives to the files that look like images.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::format::{self, Format};
use crate::input::Input;
use crate::readers::{dicom, nifti};
use crate::slice_order::{natural_key, sort_named_files};
use crate::source::display;
use crate::{Cause, PassedOver, ReadError, ReadOptions, Source};

/// Files that may well hold images, though they need another option or another program.
const DATA_EXTENSIONS: &str = "7z avi b2nd bin bz2 dat dm3 dm4 dv eer emd grb grib grib2 gz \
    hdf hdr ims img j2k mgh mgz mha mhd mkv mnc mov mp4 mpg n5 ndpi nrrd oib oir parquet pkl psd \
    pt qoi safetensors ser spe svs tar tfrecord tgz vsi webm xz zarr zip zst";

/// The files among `paths`, and the images in the folders among them, at any depth and by name.
/// The slices of a DICOM series come in their order in space, and those of a volume by the numbers in
/// their names.
///
/// Hidden files and other file types in folders are passed over; see [`PassedOver`]. A file counts
/// once, however many of the paths lead to it.
pub fn discover(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
) -> Result<Vec<Source>, ReadError> {
    let mut paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    if options.volume {
        sort_named_files(&mut paths);
    }
    let mut sources = Vec::new();
    for path in &paths {
        let failed = |cause| ReadError {
            name: display(path),
            cause,
        };
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => sources.push(Source::File(path.to_owned())),
            Ok(_) => sources.extend(Listing::of(path, options)?.into_sources().map_err(failed)?),
            // It fails again when it is read, and is listed then.
            Err(_) if options.skip_unreadable && path.is_symlink() => {
                sources.push(Source::File(path.to_owned()));
            }
            Err(error) => return Err(failed(Cause::Io(error))),
        }
    }
    let mut seen = HashSet::new();
    sources.retain(|source| source.path().is_none_or(|path| seen.insert(identity(path))));
    Ok(sources)
}

/// What is the same for all paths to one file, and for both files of a NIfTI pair.
fn identity(path: &Path) -> PathBuf {
    let path = nifti::header_of(path).unwrap_or_else(|| path.to_owned());
    path.canonicalize().unwrap_or(path)
}

/// What a folder holds.
#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    /// The DICOM files, each with its index in `files`.
    slices: Vec<(dicom::Place, usize)>,
    passed_over: PassedOver,
}

impl Listing {
    fn of(folder: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut listing = Self::default();
        let walk = WalkDir::new(folder).follow_links(true);
        let walk = match options.volume {
            true => walk.sort_by_key(|entry| natural_key(entry.file_name().as_ref())),
            false => walk.sort_by_file_name(),
        };
        for entry in walk.into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => listing.add(entry.into_path(), options),
                Ok(entry) => listing.note_if_data(entry.path()),
                Err(error) => listing.add_failure(folder, error, options)?,
            }
        }
        Ok(listing)
    }

    fn add(&mut self, path: PathBuf, options: &ReadOptions) {
        let by_name = Format::from_name(&path, options);
        let by_content = || Format::from_content(&Input::open(&path).ok()?.start);
        match by_name.or_else(by_content) {
            Some(Format::Dicom) => self.add_dicom(path),
            Some(format) if by_name.is_some() || format.is_found_by_content() => {
                self.files.push(path)
            }
            Some(_) => self.passed_over.add(&path),
            None if nifti::header_of(&path).is_some() => {}
            None => self.note_if_data(&path),
        }
    }

    fn add_dicom(&mut self, path: PathBuf) {
        match dicom::Place::of(&path) {
            Ok(Some(place)) => self.slices.push((place, self.files.len())),
            // An index or a report, which has no pixels.
            Ok(None) => return,
            // It fails again when it is read, where it can be skipped.
            Err(_) => {}
        }
        self.files.push(path);
    }

    fn add_failure(
        &mut self,
        folder: &Path,
        error: walkdir::Error,
        options: &ReadOptions,
    ) -> Result<(), ReadError> {
        let path = error.path().unwrap_or(folder).to_owned();
        // A link back to a folder that is being listed adds nothing.
        let Some(error) = error.into_io_error() else {
            return Ok(());
        };
        if options.skip_unreadable || Format::from_name(&path, options).is_some() {
            self.files.push(path);
        } else if path.is_symlink() {
            self.passed_over.add(&path);
        } else {
            return Err(ReadError {
                name: display(&path),
                cause: Cause::Io(error),
            });
        }
        Ok(())
    }

    fn note_if_data(&mut self, path: &Path) {
        let extension = format::extension(path);
        let last = extension.rsplit('.').next().unwrap_or_default();
        if DATA_EXTENSIONS
            .split_whitespace()
            .any(|known| known == last)
        {
            self.passed_over.add(path);
        }
    }

    fn into_sources(mut self) -> Result<Vec<Source>, Cause> {
        if self.files.is_empty() {
            let mut text = format!("no images found here ({})", format::NAMES);
            if self.passed_over.count() > 0 {
                text += &format!("; {}", self.passed_over);
            }
            return Err(Cause::NoImages(text));
        }
        // The slices change places among themselves.
        let mut order: Vec<usize> = (0..self.files.len()).collect();
        let slots: Vec<usize> = self.slices.iter().map(|&(_, index)| index).collect();
        self.slices.sort();
        for (slot, (_, index)) in slots.into_iter().zip(self.slices) {
            order[slot] = index;
        }
        let passed_over = Arc::new(self.passed_over);
        let source = |index: usize| {
            let path = std::mem::take(&mut self.files[index]);
            Source::Found(path, passed_over.clone())
        };
        Ok(order.into_iter().map(source).collect())
    }
}

fn is_visible(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.depth() == 0 || !(name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}
