//! HDF5, and the formats that are built on it: NetCDF-4 and MATLAB 7.3.

mod conventions;
mod dataset;
pub(super) mod matlab;

use std::path::Path;

use rust_hdf5::{H5File, Hdf5Error};

use crate::Cause;
use crate::stack::{Cutter, Naming, Stack};
use crate::variables::{self, Name, Variable};
use dataset::Dataset;

pub(crate) const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";

pub(crate) fn read(path: &Path, cutter: &mut Cutter) -> Result<(), Cause> {
    let file = open(path)?;
    let mut variables = Vec::new();
    for name in file.dataset_names()? {
        let is_named = cutter
            .options
            .variable
            .as_ref()
            .is_some_and(|given| given.ends_with(&name));
        let dataset = match file.dataset(&name) {
            // A dataset of a kind that the library lacks need not keep the others from being read.
            Err(Hdf5Error::Unsupported(_) | Hdf5Error::DanglingLink { .. }) if !is_named => {
                continue;
            }
            dataset => dataset?,
        };
        if let Some(dataset) = Dataset::numeric(dataset)? {
            variables.push(Variable {
                name: Name::new(name.trim_start_matches('/')),
                shape: dataset.shape.clone(),
                place: dataset,
            });
        }
    }
    for variable in variables::choose(&variables, cutter.options)? {
        let dataset = &variable.place;
        let stack = Stack::new(dataset.shape.clone(), Naming::StackedFirst, dataset.number);
        let stack = conventions::apply(stack, &dataset.inner, &file)?;
        cutter.cut(&stack, &mut dataset.store())?;
    }
    Ok(())
}

/// A lock would keep out the program that owns the file, and fails on some network drives.
fn open(path: &Path) -> Result<H5File, Cause> {
    Ok(H5File::options().no_locking().open(path)?)
}

impl From<Hdf5Error> for Cause {
    fn from(error: Hdf5Error) -> Self {
        let text = error.to_string();
        match error {
            Hdf5Error::Io(error) => error.into(),
            _ if text.to_lowercase().contains("unsupported") => Self::unsupported(
                format!("this kind of HDF5 ({text})"),
                "save it again with gzip or no compression, as with h5repack -f GZIP=1",
            ),
            _ => Self::Damaged(text),
        }
    }
}
