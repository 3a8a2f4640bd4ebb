//! What attributes say about a dataset, by the conventions of NetCDF (CF), h5py and NeXus.

use rust_hdf5::{H5Dataset, H5File};

use crate::stack::Stack;
use crate::{Cause, Number};

/// The stack with its axes, missing values and scale.
pub(super) fn apply(stack: Stack, dataset: &H5Dataset, file: &H5File) -> Result<Stack, Cause> {
    let mut stack = stack.with_names(&dimension_names(dataset, file).unwrap_or_default());
    let mut fills = numbers(dataset, "_FillValue");
    if fills.is_empty() && file.attr("_NCProperties").is_ok() {
        fills.extend(default_fill(stack.number));
    }
    fills.extend(numbers(dataset, "missing_value"));
    let is_unsigned = texts(dataset, "_Unsigned").is_some_and(|texts| texts == ["true"]);
    let mut wrap = 0.0;
    if is_unsigned && stack.number.kind == 'i' {
        stack.number.kind = 'u';
        stack.depth = stack.number.depth();
        wrap = (8.0 * stack.number.bytes as f64).exp2();
    }
    let number = stack.number;
    let stored = |value: f64| number.rounded(if value < 0.0 { value + wrap } else { value });
    stack
        .missing
        .extend(fills.into_iter().map(|fill| stored(fill)..=stored(fill)));

    let first = |name| numbers(dataset, name).first().copied();
    let range = numbers(dataset, "valid_range");
    if let Some(low) = range.first().copied().or(first("valid_min")) {
        stack
            .missing
            .push(f64::NEG_INFINITY..=stored(low).next_down());
    }
    if let Some(high) = range.get(1).copied().or(first("valid_max")) {
        stack.missing.push(stored(high).next_up()..=f64::INFINITY);
    }
    stack.scaled(
        first("scale_factor").unwrap_or(1.0),
        first("add_offset").unwrap_or(0.0),
    )
}

pub(super) fn texts(dataset: &H5Dataset, attribute: &str) -> Option<Vec<String>> {
    dataset.attr(attribute).ok()?.read_strings_lossy().ok()
}

fn numbers(dataset: &H5Dataset, attribute: &str) -> Vec<f64> {
    let Ok(attribute) = dataset.attr(attribute) else {
        return Vec::new();
    };
    let whole = || {
        Some(
            attribute
                .read_numeric_as::<i128>()
                .ok()?
                .iter()
                .map(|&n| n as f64)
                .collect(),
        )
    };
    attribute
        .read_numeric_as::<f64>()
        .ok()
        .or_else(whole)
        .unwrap_or_default()
}

fn dimension_names(dataset: &H5Dataset, file: &H5File) -> Option<Vec<String>> {
    let nexus = || {
        let names = texts(dataset, "axes")?.join(":");
        Some(names.split([':', ',']).map(str::to_owned).collect())
    };
    texts(dataset, "DIMENSION_LABELS")
        .or_else(|| netcdf_dimensions(dataset, file))
        .or_else(nexus)
}

/// NetCDF numbers its dimensions, and keeps each as a dataset of that name.
fn netcdf_dimensions(dataset: &H5Dataset, file: &H5File) -> Option<Vec<String>> {
    let wanted = numbers(dataset, "_Netcdf4Coordinates");
    let paths = file.dataset_names().ok().filter(|_| !wanted.is_empty())?;
    let is_dimension = |path: &str, id: f64| {
        let dimension = file.dataset(path).ok();
        let dimension = dimension.filter(|dimension| dimension.attr("CLASS").is_ok());
        dimension.is_some_and(|dimension| numbers(&dimension, "_Netcdf4Dimid") == [id])
    };
    let name = |&id: &f64| {
        let path = paths.iter().find(|path| is_dimension(path, id))?;
        path.rsplit('/').next().map(str::to_owned)
    };
    wanted.iter().map(name).collect()
}

/// What NetCDF leaves where nothing was written. Bytes have no value to spare.
fn default_fill(number: Number) -> Option<f64> {
    let count = (8.0 * number.bytes as f64).exp2();
    match number.kind {
        _ if number.bytes == 1 => None,
        'f' => Some(9.969_209_968_386_869e36),
        'i' => Some(1.0 - count / 2.0),
        _ => Some(count - 1.0),
    }
}
