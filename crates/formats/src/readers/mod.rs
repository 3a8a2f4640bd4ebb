//! One file or folder for each format. Each describes its samples as a [`crate::stack::Stack`].

pub(crate) mod bmp;
pub(crate) mod dicom;
pub(crate) mod fits;
pub(crate) mod hdf5;
pub(crate) mod jpeg;
pub(crate) mod matlab;
pub(crate) mod mrc;
pub(crate) mod nifti;
pub(crate) mod numpy;
pub(crate) mod pnm;
pub(crate) mod raster;
pub(crate) mod raw;
pub(crate) mod tiff;
