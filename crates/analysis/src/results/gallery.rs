//! The pictures of a report.

use crate::Raster;

/// Pictures that show what an estimate is made of. Values are after the transform, and of three
/// channels at most.
#[derive(Clone, Debug, PartialEq)]
pub struct Gallery {
    /// The most predictable image, then the least unless that is the same.
    pub examples: Vec<Example>,
    /// One sample from each fold's model.
    pub samples: Vec<Raster>,
}

/// The centre of one image, or of the middle slice of a volume.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Its index in [`per_image`](crate::Estimate::per_image).
    pub image: usize,
    /// Its pixels.
    pub picture: Raster,
    /// Their held-out code lengths in bits.
    pub surprise: Raster,
}
