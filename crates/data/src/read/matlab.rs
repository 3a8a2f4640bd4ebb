//! MATLAB's `.mat` files, up to version 7.

use std::io::BufRead;

use bytemuck::{Pod, cast_slice};
use matfile::{MatFile, NumericData};

use super::array::{Layout, choose_variable};
use super::{Fault, Number, ReadOptions, Sink};

pub(super) fn read(mut reader: impl BufRead, options: &ReadOptions, sink: Sink) -> Result<(), Fault> {
    if reader.fill_buf()?.starts_with(b"MATLAB 7.3") {
        return Err("MATLAB version 7.3 files are not supported; save it again with save(..., '-v7')".into());
    }
    let file =
        MatFile::parse(reader).map_err(|_| "not a MATLAB file of version 5 to 7, or a truncated one")?;
    let variables: Vec<_> =
        file.arrays().iter().map(|array| (array.name().to_owned(), array.size().clone())).collect();
    if variables.is_empty() {
        return Err("the file is truncated, or has no numeric array outside cells and structs".into());
    }
    let array = &file.arrays()[choose_variable(&variables, options)?];
    let (number, bytes) = match array.data() {
        NumericData::Int8 { real, imag: None } => stored('i', real),
        NumericData::UInt8 { real, imag: None } => stored('u', real),
        NumericData::Int16 { real, imag: None } => stored('i', real),
        NumericData::UInt16 { real, imag: None } => stored('u', real),
        NumericData::Int32 { real, imag: None } => stored('i', real),
        NumericData::UInt32 { real, imag: None } => stored('u', real),
        NumericData::Int64 { real, imag: None } => stored('i', real),
        NumericData::UInt64 { real, imag: None } => stored('u', real),
        NumericData::Single { real, imag: None } => stored('f', real),
        NumericData::Double { real, imag: None } => stored('f', real),
        _ => Err("complex values are not an image; save their magnitude or real part".into()),
    }?;
    let layout = Layout { shape: array.size().clone(), number, fortran: true };
    // MATLAB's own habit is to stack along the last axis.
    let stacked_last = matches!(layout.shape[..], [rows, columns, last] if last > 4 && (last < rows.min(columns) || (rows == columns && last != rows)));
    if stacked_last && options.axes.is_none() {
        return Err(layout.ambiguous());
    }
    layout.stream(&mut &bytes[..], bytes.len() as u64, options, sink)
}

fn stored<T: Pod>(kind: char, values: &[T]) -> Result<(Number, &[u8]), Fault> {
    Ok((Number::native(kind, size_of::<T>())?, cast_slice(values)))
}
