//! The forms in which values cross between Python and Rust.

use std::fmt::Display;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use mirate_analysis::{Array, Error, Number, Picture, Raster, ReadOptions, Source, discover};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::errors::MirateError;

/// A path or an array.
#[derive(FromPyObject)]
pub enum Input {
    Array(NativeArray),
    Path(PathBuf),
}

/// The class of this name in `_images.py`.
#[derive(FromPyObject)]
pub struct NativeArray {
    name: String,
    shape: Vec<usize>,
    kind: char,
    size: usize,
    content: PyBackedBytes,
    mask: Option<PyBackedBytes>,
    dimensions: Vec<String>,
    pillow_mode: Option<String>,
}

/// A result, which reaches Python as a dict.
#[derive(IntoPyObject)]
pub struct Described {
    pub json: String,
    pub text: String,
}

/// A shape, and the bytes of floats with the last axis running fastest.
pub type Pixels<'py> = (Vec<usize>, Bound<'py, PyByteArray>);

pub fn sources(inputs: Vec<Input>, options: &ReadOptions) -> Result<Vec<Source>, Error> {
    let mut sources = Vec::new();
    // Paths that follow each other are searched together, as on the command line.
    let mut paths = Vec::new();
    for input in inputs {
        match input {
            Input::Path(path) => paths.push(path),
            Input::Array(array) => {
                sources.extend(discover(&mem::take(&mut paths), options)?);
                sources.push(array.into_source()?);
            }
        }
    }
    sources.extend(discover(&paths, options)?);
    Ok(sources)
}

impl NativeArray {
    fn into_source(self) -> Result<Source, Error> {
        let number = Number::native(self.kind, self.size).expect("Python checks the type");
        let mut array = Array::new(&self.shape, number, self.content.to_vec())?;
        if let Some(mask) = self.mask {
            array = array.with_mask(mask.iter().map(|&flag| flag != 0).collect())?;
        }
        array = match self.pillow_mode.as_deref() {
            None => array.with_dimensions(&self.dimensions),
            Some("CMYK") => array.into_picture(Picture::Cmyk)?,
            Some("YCbCr") => array.into_picture(Picture::YCbCr)?,
            Some(_) => array.into_picture(Picture::Light)?,
        };
        Ok(Source::Array(self.name, Arc::new(array)))
    }
}

pub fn parse_options<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // Going through a value keeps positions in the JSON, which users never see, out of the message.
    serde_json::from_str(json)
        .and_then(serde_json::from_value)
        .map_err(|error| MirateError::new_err(format!("invalid option: {error}")))
}

pub fn describe(result: &(impl Serialize + Display)) -> Described {
    Described {
        json: to_json(result),
        text: result.to_string(),
    }
}

pub fn to_json(result: &impl Serialize) -> String {
    serde_json::to_string(result).expect("a result has only strings as keys")
}

pub fn pixels<'py, T: bytemuck::Pod>(py: Python<'py>, raster: &Raster<T>) -> Pixels<'py> {
    (
        raster.shape(),
        PyByteArray::new(py, bytemuck::cast_slice(&raster.values)),
    )
}
