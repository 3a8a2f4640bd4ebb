//! Readers. Each gives the values exactly as stored, as grey [`StoredImage`]s.

mod array;
mod discover;
mod error;
mod frame;
mod interface;
mod matlab;
mod number;
mod numpy;
mod options;
mod raster;
mod raw;
mod stored_image;
mod tiff;
mod tiff_channels;
mod tiff_palette;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use array::Array;
pub use discover::discover;
pub use number::Number;
pub use options::{Axes, RawLayout, ReadOptions};

pub use error::{Cause, ReadError};
pub use interface::Interface;
pub use stored_image::{Depth, StoredImage, Values, is_whole};

/// The most pixels that one image may have: about 23,000 × 23,000.
const MAX_PIXELS: usize = 1 << 29;

/// A stack is decoded this many bytes ahead, so that its pictures can be worked on side by side.
const BATCH_BYTES: usize = 32 << 20;

/// Why a reader gave up. [`Source::read`] adds the file's name.
type Fault = Box<dyn std::error::Error + Send + Sync>;

/// Takes each picture as it is decoded, so that a stack need not fit in memory.
type Sink<'a> = &'a mut dyn FnMut(StoredImage);

/// Something that holds one image or a stack of them.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file.
    File(PathBuf),
    /// The name and content of a PNG, JPEG, BMP or PNM file that is built into the program.
    Embedded(&'static str, &'static [u8]),
    /// A name and an array in memory.
    Array(String, Arc<Array>),
}

impl Source {
    /// The name to show to users.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => display(path),
            Self::Embedded(name, _) => (*name).to_owned(),
            Self::Array(name, _) => name.clone(),
        }
    }

    /// Decodes each image in turn.
    pub fn read(
        &self,
        options: &ReadOptions,
        sink: &mut dyn FnMut(StoredImage),
    ) -> Result<(), ReadError> {
        let outcome = match self {
            Self::File(path) => {
                let file = File::open(path).map_err(|cause| ReadError::io(self.name(), cause))?;
                read_file(path, file, options, sink)
            }
            Self::Embedded(_, bytes) => raster::read(std::io::Cursor::new(bytes), options, sink),
            Self::Array(_, array) => array.read(options, sink),
        };
        outcome.map_err(|cause| ReadError::unusable(&self.name(), cause))
    }

    /// Runs `work` on each picture and its index in parallel, and gives the results to `sink` in order.
    pub fn map<T: Send>(
        &self,
        options: &ReadOptions,
        work: impl Fn(usize, StoredImage) -> T + Sync,
        mut sink: impl FnMut(T),
    ) -> Result<(), ReadError> {
        let (mut batch, mut bytes, mut count) = (Vec::new(), 0, 0);
        let mut flush = |batch: Vec<(usize, StoredImage)>| {
            let results: Vec<T> = batch
                .into_par_iter()
                .map(|(index, picture)| work(index, picture))
                .collect();
            results.into_iter().for_each(&mut sink);
        };
        self.read(options, &mut |picture| {
            bytes += picture.bytes().len();
            batch.push((count, picture));
            count += 1;
            if bytes >= BATCH_BYTES {
                flush(std::mem::take(&mut batch));
                bytes = 0;
            }
        })?;
        flush(batch);
        Ok(())
    }
}

/// A path as one line of text.
fn display(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    /// PNG, JPEG, BMP, PNM or TIFF, which their first bytes tell apart.
    Raster,
    VanHateren,
    Npy,
    Npz,
    Matlab,
    Raw,
    /// An image format that has no reader here.
    Unsupported,
}

impl Format {
    /// The format that a file's extension promises, if any.
    fn of(path: &Path, options: &ReadOptions) -> Option<Self> {
        Some(
            match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
                "png" | "jpg" | "jpeg" | "jpe" | "jfif" | "bmp" | "pgm" | "ppm" | "pbm" | "pnm"
                | "tif" | "tiff" | "btf" | "tf8" => Self::Raster,
                "iml" | "imc" => Self::VanHateren,
                "npy" => Self::Npy,
                "npz" => Self::Npz,
                "mat" => Self::Matlab,
                "raw" => Self::Raw,
                "bin" | "dat" | "img" if options.raw.is_some() => Self::Raw,
                "gif" | "webp" | "heic" | "heif" | "avif" | "jxl" | "jp2" | "exr" | "pfm"
                | "tga" | "dng" | "cr2" | "cr3" | "nef" | "arw" | "raf" | "orf" | "rw2"
                | "fits" | "fit" | "dcm" | "nii" | "mrc" | "czi" | "nd2" | "lif" | "lsm" => {
                    Self::Unsupported
                }
                _ => return None,
            },
        )
    }
}

fn read_file(path: &Path, file: File, options: &ReadOptions, sink: Sink) -> Result<(), Fault> {
    let length = file.metadata()?.len();
    if length == 0 {
        return Err("the file is empty".into());
    }
    let reader = BufReader::new(file);
    let fallback = if options.raw.is_some() {
        Format::Raw
    } else {
        Format::Raster
    };
    match Format::of(path, options).unwrap_or(fallback) {
        Format::Raster => raster::read(reader, options, sink),
        Format::VanHateren => raw::read_van_hateren(reader, length, options, sink),
        Format::Npy => numpy::read_npy(reader, length, options, sink),
        Format::Npz => numpy::read_npz(reader, options, sink),
        Format::Matlab => matlab::read(reader, length, options, sink),
        Format::Raw => raw::read(reader, length, options, sink),
        Format::Unsupported => {
            Err("this image format is not supported; convert it to PNG, TIFF or .npy".into())
        }
    }
}

fn check_size(width: usize, height: usize) -> Result<(), Fault> {
    match width.checked_mul(height) {
        Some(0) => Err("the image has no pixels".into()),
        Some(..=MAX_PIXELS) => Ok(()),
        _ => Err(format!(
            "{width}×{height} pixels is too large: the limit is {MAX_PIXELS} pixels an image"
        )
        .into()),
    }
}

/// A buffer whose size came from a file, and so may be more than the machine has.
fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>, Fault> {
    bytemuck::allocation::try_zeroed_vec(length)
        .map_err(|()| "the image is too large for the memory".into())
}
