//! Which reader takes a file.

use std::path::Path;

use crate::input::Input;
use crate::readers::{bmp, dicom, fits, hdf5, matlab, mrc, nifti, numpy, pnm, raster, raw, tiff};
use crate::stack::Cutter;
use crate::{Cause, ReadOptions};

/// The formats, for messages.
pub(crate) const NAMES: &str =
    "PNG, TIFF, JPEG, WebP, BMP, PNM, NumPy, MATLAB, HDF5, NetCDF-4, NIfTI, MRC, FITS or DICOM";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Dicom,
    Fits,
    Hdf5,
    Matlab,
    Mrc,
    Nifti,
    Npy,
    Npz,
    Pnm,
    /// PNG, JPEG, WebP or BMP.
    Raster,
    Raw,
    Tiff,
    VanHateren,
    /// A format that has no reader here, and what to do about that.
    Unsupported {
        name: &'static str,
        advice: &'static str,
    },
}

impl Format {
    /// The format that a file's extension promises, if any.
    pub fn from_name(path: &Path, options: &ReadOptions) -> Option<Self> {
        let unsupported = |name, advice| Self::Unsupported { name, advice };
        Some(match extension(path).as_str() {
            "png" | "jpg" | "jpeg" | "jpe" | "jfif" | "bmp" | "webp" => Self::Raster,
            "pgm" | "ppm" | "pbm" | "pnm" => Self::Pnm,
            "tif" | "tiff" | "btf" | "tf8" | "stk" => Self::Tiff,
            "iml" | "imc" => Self::VanHateren,
            "npy" | "npy.gz" => Self::Npy,
            "npz" => Self::Npz,
            "mat" => Self::Matlab,
            "h5" | "hdf5" | "he5" | "nc" | "nc4" | "nxs" => Self::Hdf5,
            "nii" | "nii.gz" => Self::Nifti,
            "mrc" | "mrcs" | "mrc.gz" | "mrcs.gz" => Self::Mrc,
            "fits" | "fit" | "fts" | "fz" | "fits.gz" | "fit.gz" | "fts.gz" => Self::Fits,
            "dcm" | "dicom" | "ima" => Self::Dicom,
            "raw" => Self::Raw,
            "bin" | "dat" | "img" if options.raw.is_some() => Self::Raw,
            "gif" | "heic" | "heif" | "avif" | "jxl" | "jp2" | "exr" | "pfm" | "tga" => {
                unsupported("this image format", "convert it to PNG, TIFF or .npy")
            }
            "dng" | "cr2" | "cr3" | "nef" | "arw" | "raf" | "orf" | "rw2" => {
                unsupported("camera raw", "convert it to TIFF, as with dcraw -4 -D -T")
            }
            "czi" | "nd2" | "lif" | "lsm" => unsupported(
                "this microscope's format",
                "convert it to OME-TIFF, as with bfconvert",
            ),
            _ => return None,
        })
    }

    /// Whether its files often have no extension, or one that other formats use too.
    pub fn is_found_by_content(self) -> bool {
        matches!(self, Self::Dicom | Self::Mrc | Self::Nifti)
    }

    /// The format that a file's first bytes show, if any.
    pub fn from_content(start: &[u8]) -> Option<Self> {
        let has =
            |offset: usize, magic: &[u8]| start.get(offset..offset + magic.len()) == Some(magic);
        Some(match start {
            // DICOM leaves its first 128 bytes free for the header of another format.
            _ if has(128, b"DICM") => Self::Dicom,
            [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..] => Self::Tiff,
            _ if has(0, b"MATLAB") => Self::Matlab,
            _ if has(0, hdf5::MAGIC) || has(512, hdf5::MAGIC) => Self::Hdf5,
            _ if has(0, b"SIMPLE  =") => Self::Fits,
            _ if has(0, numpy::MAGIC) => Self::Npy,
            _ if nifti::is_header(start) => Self::Nifti,
            _ if has(208, b"MAP ") => Self::Mrc,
            [b'P', b'1'..=b'7', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] => Self::Pnm,
            [b'C', b'D', b'F', 1 | 2 | 5, ..] => Self::Unsupported {
                name: "classic NetCDF",
                advice: "convert it with nccopy -k nc4",
            },
            _ if raster::is_header(start) => Self::Raster,
            _ => return None,
        })
    }
}

/// Reads a file by its content, which is trusted over its name wherever it can speak.
pub(crate) fn read(path: &Path, cutter: &mut Cutter) -> Result<(), Cause> {
    let input = Input::open(path)?;
    if input.length == 0 {
        return Err(Cause::NoImages("the file is empty".into()));
    }
    let by_content = Format::from_content(&input.start);
    let format = match Format::from_name(path, cutter.options) {
        Some(Format::Raster | Format::Pnm | Format::Tiff) => by_content,
        // Camera raw files begin as TIFF does, and headerless ones with anything.
        Some(format @ (Format::Raw | Format::VanHateren | Format::Unsupported { .. })) => {
            Some(format)
        }
        Some(format) => by_content.or(Some(format)),
        None if cutter.options.raw.is_some()
            && !by_content.is_some_and(Format::is_found_by_content) =>
        {
            Some(Format::Raw)
        }
        None => match nifti::header_of(path) {
            Some(header) => return nifti::read(&Input::open(&header)?, cutter),
            None => by_content,
        },
    };
    let Some(format) = format else {
        let text = format!("its content is not {NAMES}, whatever its name says");
        return Err(Cause::NoImages(text));
    };
    match format {
        Format::Tiff | Format::Matlab | Format::Hdf5 | Format::Raw if input.is_gzipped => Err(
            Cause::unsupported("gzip around this format", "unpack it first"),
        ),
        Format::Dicom => dicom::read(&input, cutter),
        Format::Fits => fits::read(&input, cutter),
        Format::Hdf5 => hdf5::read(path, cutter),
        Format::Matlab => matlab::read(&input, cutter),
        Format::Mrc => mrc::read(&input, cutter),
        Format::Nifti => nifti::read(&input, cutter),
        Format::Npy => numpy::read_npy(&input, cutter),
        Format::Npz => numpy::read_npz(&input, cutter),
        Format::Pnm => pnm::read(&input, cutter),
        Format::Raster if input.start.starts_with(b"BM") => bmp::read(&input, cutter),
        Format::Raster => raster::read(&input.content()?, cutter),
        Format::Raw => raw::read(&input, cutter),
        Format::Tiff => tiff::read(&input, cutter),
        Format::VanHateren => raw::read_van_hateren(&input, cutter),
        Format::Unsupported { name, advice } => Err(Cause::unsupported(name, advice)),
    }
}

/// A file's extension in lower case, such as `png` or `nii.gz`, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    let last = |path: &Path| Some(path.extension()?.to_str()?.to_ascii_lowercase());
    let outer = last(path).unwrap_or_default();
    match last(&path.with_extension("")) {
        Some(inner) if outer == "gz" => format!("{inner}.gz"),
        _ => outer,
    }
}
