//! The native module of the Python package. Options, results and models cross as JSON, and pixels
//! as bytes; `python/mirate` gives them their Python form.

mod work;

use std::path::PathBuf;
use std::sync::Arc;

use mirate_analysis::{
    Array, Cause, DataError, Error, Number, ReadError, ReadOptions, Source, discover,
};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use serde::de::DeserializeOwned;

pyo3::create_exception!(
    mirate,
    MirateError,
    PyValueError,
    "The images, the options or a model cannot be used."
);

/// A path, or an array as its name, shape, NumPy kind, item size and bytes.
#[derive(FromPyObject)]
enum Input {
    Array(String, Vec<usize>, char, usize, PyBackedBytes),
    Path(PathBuf),
}

/// A width, and the bytes of floats in raster order.
type Pixels<'py> = (usize, Bound<'py, PyByteArray>);

#[pymodule(name = "_native")]
mod native {
    use std::sync::Mutex;

    use mirate_analysis::{Inputs, MapSink, Model, Options, Output, Raster};

    #[pymodule_export]
    use super::MirateError;
    use super::*;
    use crate::work::Work;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The estimate as JSON and as text.
    #[pyfunction]
    fn estimate(images: Vec<Input>, options: &str, work: Work) -> PyResult<(String, String)> {
        let options: Options = parse(options)?;
        work.run(|progress| {
            mirate_analysis::estimate(&sources(images, &options.read)?, &options, progress)
        })
        .map(described)
    }

    /// The comparison as JSON, and the text of it and of each estimate.
    #[pyfunction]
    fn compare(
        a: Vec<Input>,
        b: Vec<Input>,
        paired: bool,
        options: &str,
        work: Work,
    ) -> PyResult<(String, [String; 3])> {
        let options: Options = parse(options)?;
        let result = work.run(|progress| {
            mirate_analysis::compare(
                &sources(a, &options.read)?,
                &sources(b, &options.read)?,
                paired,
                &options,
                progress,
            )
        })?;
        let texts = [
            result.to_string(),
            result.a.to_string(),
            result.b.to_string(),
        ];
        Ok((described(result).0, texts))
    }

    #[pyfunction]
    fn fit(images: Vec<Input>, options: &str, work: Work) -> PyResult<String> {
        let options: Options = parse(options)?;
        work.run(|progress| {
            Ok(
                mirate_analysis::fit(&sources(images, &options.read)?, &options, progress)?
                    .to_json(),
            )
        })
    }

    #[pyfunction]
    fn load(path: PathBuf) -> PyResult<String> {
        Model::load(&path)
            .map(|model| model.to_json())
            .map_err(exception)
    }

    #[pyfunction]
    fn save(model: &str, path: PathBuf) -> PyResult<()> {
        Output::new(&path, &Inputs::default())
            .and_then(|output| output.write(model))
            .map_err(exception)
    }

    /// The scores as JSON and as text, and each image's map if those are wanted.
    #[pyfunction]
    fn score<'py>(
        model: &str,
        images: Vec<Input>,
        read: &str,
        mapped: bool,
        work: Work<'py>,
    ) -> PyResult<((String, String), Vec<Pixels<'py>>)> {
        let (read, maps, py): (ReadOptions, _, _) =
            (parse(read)?, Mutex::new(Vec::new()), work.py());
        let keep = |index, _: &str, map: Raster| {
            maps.lock()
                .expect("no thread panics while it holds the maps")
                .push((index, map));
            Ok(())
        };
        let scores = work.run(|progress| {
            Model::from_json(model.as_bytes())?.score(
                &sources(images, &read)?,
                &read,
                mapped.then_some(&keep as MapSink),
                progress,
            )
        })?;
        let mut maps = maps
            .into_inner()
            .expect("no thread panics while it holds the maps");
        maps.sort_by_key(|map| map.0);
        Ok((
            described(scores),
            maps.into_iter()
                .map(|(_, map)| pixels(py, map.width, &map.values))
                .collect(),
        ))
    }

    #[pyfunction]
    fn sample<'py>(
        model: &str,
        width: usize,
        height: usize,
        seed: u64,
        work: Work<'py>,
    ) -> PyResult<Pixels<'py>> {
        let py = work.py();
        let sample = work.run(|progress| {
            Model::from_json(model.as_bytes())?.sample(width, height, seed, progress)
        })?;
        Ok(pixels(py, width, &sample.values))
    }

    /// The images at some paths, or the built-in photographs if there are none.
    #[pyfunction]
    fn read<'py>(
        images: Option<Vec<Input>>,
        read: &str,
        work: Work<'py>,
    ) -> PyResult<Vec<Pixels<'py>>> {
        let (read, py): (ReadOptions, _) = (parse(read)?, work.py());
        let pictures = work.run(|progress| {
            let (sources, mut pictures) = (
                images.map_or(Ok(mirate_analysis::demo()), |images| sources(images, &read))?,
                Vec::new(),
            );
            for source in sources {
                match source.read(&read, &mut |picture| pictures.push(picture)) {
                    Err(error) if !read.skip_unreadable => return Err(error.into()),
                    _ => progress.advance(0.0)?,
                }
            }
            Ok(pictures)
        })?;
        Ok(pictures
            .into_iter()
            .map(|picture| pixels(py, picture.width, &picture.into_values()))
            .collect())
    }
}

fn sources(inputs: Vec<Input>, options: &ReadOptions) -> Result<Vec<Source>, Error> {
    let (mut sources, mut paths) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Input::Path(path) => paths.push(path),
            Input::Array(name, shape, kind, size, bytes) => {
                let number = Number::native(kind, size)
                    .map_err(|cause| Error::Invalid(format!("{name}: {cause}")))?;
                sources.extend(discover(&std::mem::take(&mut paths), options)?);
                sources.push(Source::Array(
                    name,
                    Arc::new(Array::new(&shape, number, bytes.to_vec())?),
                ));
            }
        }
    }
    sources.extend(discover(&paths, options)?);
    Ok(sources)
}

fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // Going through a value keeps positions in the JSON, which users never see, out of the message.
    serde_json::from_str(json)
        .and_then(serde_json::from_value)
        .map_err(|error| MirateError::new_err(format!("invalid option: {error}")))
}

fn described(result: impl serde::Serialize + ToString) -> (String, String) {
    (
        serde_json::to_string(&result).expect("a result has only strings as keys"),
        result.to_string(),
    )
}

fn pixels<'py, T: bytemuck::Pod>(py: Python<'py>, width: usize, values: &[T]) -> Pixels<'py> {
    (width, PyByteArray::new(py, bytemuck::cast_slice(values)))
}

fn exception(error: Error) -> PyErr {
    match &error {
        // The kind picks the subclass of OSError, such as FileNotFoundError.
        Error::Io { cause, .. }
        | Error::Data(DataError::Read(ReadError {
            cause: Cause::Io(cause),
            ..
        })) => std::io::Error::new(cause.kind(), error.to_string()).into(),
        Error::Interrupted(_) => PyKeyboardInterrupt::new_err(()),
        _ => MirateError::new_err(error.to_string()),
    }
}
