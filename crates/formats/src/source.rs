//! Where images come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::stack::Cutter;
use crate::{
    Array, Cause, PassedOver, ReadError, ReadOptions, StoredImage, format, panics, readers,
};

/// A stack is decoded ahead, so that its images can be worked on side by side: by this many bytes
/// at most, and by the second figure over all threads.
const BATCH_BYTES: usize = 32 << 20;
const ALL_BATCHES_BYTES: usize = 256 << 20;

/// Something that holds one image or a stack of them.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file.
    File(PathBuf),
    /// A file that was found in a folder, and what was passed over there.
    Found(PathBuf, Arc<PassedOver>),
    /// The name and content of a PNG, JPEG, WebP or BMP file that is built into the program.
    Embedded(&'static str, &'static [u8]),
    /// A name and an array in memory.
    Array(String, Arc<Array>),
    /// Another source at a coarser scale; see [`Source::downsampled`].
    Downsampled(Box<Source>, usize),
}

impl Source {
    /// The name to show to users.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) | Self::Found(path, _) => display(path),
            Self::Embedded(name, _) => (*name).to_owned(),
            Self::Array(name, _) => name.clone(),
            Self::Downsampled(source, _) => source.name(),
        }
    }

    /// Where it lies, if it is a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Found(path, _) => Some(path),
            Self::Embedded(..) | Self::Array(..) => None,
            Self::Downsampled(source, _) => source.path(),
        }
    }

    /// Decodes each plane in turn, so that a stack need not fit in memory.
    pub fn read(
        &self,
        options: &ReadOptions,
        sink: &mut dyn FnMut(StoredImage),
    ) -> Result<(), ReadError> {
        let mut sink = |image| {
            if let Some(image) = self.at_scale(image) {
                panics::pass_on(|| sink(image));
            }
        };
        let mut cutter = Cutter::new(options, &mut sink);
        panics::catch(|| self.decode(&mut cutter)).map_err(|cause| ReadError {
            name: self.name(),
            cause,
        })
    }

    /// Runs `work` on each plane in parallel, and gives the results to `sink` in order.
    pub fn map<T: Send>(
        &self,
        options: &ReadOptions,
        work: impl Fn(StoredImage) -> T + Sync,
        mut sink: impl FnMut(T),
    ) -> Result<(), ReadError> {
        let mut flush = |batch: Vec<StoredImage>| {
            let results: Vec<T> = batch.into_par_iter().map(&work).collect();
            results.into_iter().for_each(&mut sink);
        };
        let limit = BATCH_BYTES.min(ALL_BATCHES_BYTES / rayon::current_num_threads());
        let mut batch = Vec::new();
        let mut bytes = 0;

        self.read(options, &mut |image| {
            bytes += size_of_val(&image) + image.bytes().len();
            batch.push(image);
            if bytes >= limit {
                flush(std::mem::take(&mut batch));
                bytes = 0;
            }
        })?;
        flush(batch);
        Ok(())
    }

    fn decode(&self, cutter: &mut Cutter) -> Result<(), Cause> {
        match self {
            Self::File(path) | Self::Found(path, _) => format::read(path, cutter),
            Self::Embedded(_, bytes) => readers::raster::read(bytes, cutter),
            Self::Array(_, array) => array.read(cutter),
            Self::Downsampled(source, _) => source.decode(cutter),
        }
    }
}

/// A path as one line of text.
pub(crate) fn display(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}
