//! One file or folder for each format. Each describes its samples as a [`crate::stack::Stack`].

pub(crate) mod matlab;
pub(crate) mod numpy;
pub(crate) mod raster;
pub(crate) mod raw;
pub(crate) mod tiff;
mod tiff_channels;
mod tiff_palette;
