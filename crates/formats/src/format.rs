//! Which reader takes a file.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::readers::{matlab, numpy, raster, raw, tiff};
use crate::stack::Cutter;
use crate::{Cause, ReadOptions};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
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
    pub fn of(path: &Path, options: &ReadOptions) -> Option<Self> {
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

pub(crate) fn read(path: &Path, cutter: &mut Cutter) -> Result<(), Cause> {
    let file = File::open(path).map_err(Cause::Io)?;
    let length = file.metadata()?.len();
    if length == 0 {
        return Err(Cause::NoImages("the file is empty".into()));
    }
    let mut reader = BufReader::new(file);
    let fallback = match cutter.options.raw {
        Some(_) => Format::Raw,
        None => Format::Raster,
    };
    match Format::of(path, cutter.options).unwrap_or(fallback) {
        Format::Raster if matches!(reader.fill_buf()?, [b'I', b'I', ..] | [b'M', b'M', ..]) => {
            tiff::read(reader, cutter)
        }
        Format::Raster => {
            let mut content = Vec::new();
            reader.read_to_end(&mut content)?;
            raster::read(&content, cutter)
        }
        Format::VanHateren => raw::read_van_hateren(reader, length, cutter),
        Format::Npy => numpy::read_npy(reader, length, cutter),
        Format::Npz => numpy::read_npz(reader, cutter),
        Format::Matlab => matlab::read(reader, length, cutter),
        Format::Raw => raw::read(reader, length, cutter),
        Format::Unsupported => Err(Cause::unsupported(
            "this image format",
            "convert it to PNG, TIFF or .npy",
        )),
    }
}
