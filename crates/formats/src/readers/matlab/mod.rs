//! MATLAB's `.mat` files. Versions 5 to 7 are read here, and 7.3 is HDF5.
//!
//! After a header, each variable is one matrix, perhaps compressed. A matrix holds flags, a shape,
//! a name, and then values or further matrices.
//!
//! The `matfile` crate is not used, because it fails on any file with an `int32` variable, and
//! inflates all variables before their sizes can be checked.

mod elements;

use std::io;

use super::hdf5;
use crate::input::Input;
use crate::stack::{Cutter, Naming, Stack, Stream};
use crate::variables::{self, Name, Variable};
use crate::{Cause, Depth, Number};
use elements::Elements;

const HEADER_BYTES: u64 = 128;

const CELL_CLASS: u32 = 1;
const STRUCT_CLASS: u32 = 2;
const DOUBLE_CLASS: u32 = 6;
const LAST_NUMERIC_CLASS: u32 = 15;
const COMPLEX_FLAG: u32 = 0x800;

/// Cells and structs are searched to this depth.
pub(super) const MAX_NESTING: usize = 16;

/// Where an array's values lie.
struct Place {
    /// The start of its variable in the file.
    variable: u64,
    /// The start of its values in that variable, once inflated.
    position: u64,
    flags: u32,
}

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let big_endian = match input.start.get(124..128) {
        Some(b"\x00\x01IM") => false,
        Some(b"\x01\x00MI") => true,
        Some(b"\x00\x02IM" | b"\x02\x00MI") => return hdf5::matlab::read(input.path, cutter),
        // Version 4 has no header, and begins with a small number.
        _ if input.start.iter().take(4).any(|&byte| byte == 0) => {
            return Err(Cause::unsupported(
                "MATLAB version 4",
                "save it again with '-v7'",
            ));
        }
        _ => return Err(Cause::damaged("it has no MATLAB header")),
    };
    let variables = list(input, big_endian)?;
    let chosen = variables::choose(&variables, cutter.options)?;
    for arrays in chosen.chunk_by(|a, b| a.place.variable == b.place.variable) {
        let mut elements = Elements::open(input, arrays[0].place.variable, big_endian)?;
        for array in arrays {
            elements.skip_to(array.place.position)?;
            cut(&mut elements, array, cutter)?;
        }
        // The checksum is only compared at the end of the stream.
        io::copy(&mut elements, &mut io::sink())?;
    }
    Ok(())
}

fn list(input: &Input, big_endian: bool) -> Result<Vec<Variable<Place>>, Cause> {
    let mut variables = Vec::new();
    let mut start = HEADER_BYTES;
    while start < input.length {
        let mut elements = Elements::open(input, start, big_endian)?;
        list_matrix(&mut elements, None, 0, &mut variables)?;
        start = elements.end;
    }
    Ok(variables)
}

/// Adds the numeric arrays of the matrix whose content comes next. An inner matrix has no name of
/// its own.
fn list_matrix(
    elements: &mut Elements,
    name: Option<Name>,
    nesting: usize,
    variables: &mut Vec<Variable<Place>>,
) -> Result<(), Cause> {
    let flags = elements.words()?.first().copied().unwrap_or_default();
    let class = flags & 0xff;
    if class > LAST_NUMERIC_CLASS || nesting > MAX_NESTING {
        return Ok(());
    }
    let shape: Vec<usize> = elements
        .words()?
        .into_iter()
        .map(|length| length as usize)
        .collect();
    let own_name = elements.field()?;
    // Objects keep their data in a variable without a name.
    let own_name = (!own_name.is_empty()).then(|| Name::new(&String::from_utf8_lossy(&own_name)));
    let Some(name) = name.or(own_name) else {
        return Ok(());
    };
    let count = shape
        .iter()
        .fold(1, |count: usize, &length| count.saturating_mul(length));
    match class {
        CELL_CLASS => {
            for index in 0..count {
                list_inner(elements, name.entry(index), nesting, variables)?;
            }
        }
        STRUCT_CLASS => {
            let fields = elements.field_names()?;
            for index in 0..count.saturating_mul(fields.len()) {
                let element = name.element(index / fields.len(), count);
                list_inner(
                    elements,
                    element.field(&fields[index % fields.len()]),
                    nesting,
                    variables,
                )?;
            }
        }
        DOUBLE_CLASS.. => {
            let place = Place {
                variable: elements.start,
                position: elements.position,
                flags,
            };
            variables.push(Variable { name, shape, place });
        }
        _ => {}
    }
    Ok(())
}

fn list_inner(
    elements: &mut Elements,
    name: Name,
    nesting: usize,
    variables: &mut Vec<Variable<Place>>,
) -> Result<(), Cause> {
    let length = elements.tag()?.padded_bytes;
    let end = elements.position + length;
    if length > 0 {
        list_matrix(elements, Some(name), nesting + 1, variables)?;
    }
    Ok(elements.skip_to(end)?)
}

fn cut(elements: &mut Elements, array: &Variable<Place>, cutter: &mut Cutter) -> Result<(), Cause> {
    let tag = elements.tag()?;
    let (kind, bytes) = match tag.kind {
        _ if array.place.flags & COMPLEX_FLAG != 0 => ('c', 8),
        1 | 3 | 5 => ('i', 1 << (tag.kind / 2)),
        2 | 4 | 6 => ('u', 1 << (tag.kind / 2 - 1)),
        7 => ('f', 4),
        9 => ('f', 8),
        12 => ('i', 8),
        13 => ('u', 8),
        other => {
            return Err(Cause::Damaged(format!(
                "its values have the unknown type {other}"
            )));
        }
    };
    let number = Number::new(kind, bytes, elements.big_endian)?;
    let stack = Stack {
        column_major: true,
        depth: depth(array.place.flags & 0xff),
        ..Stack::new(array.shape.clone(), Naming::StackedLast, number)
    };
    cutter.cut(&stack, &mut Stream::new(elements, &stack, tag.bytes))
}

/// The depth of a class. MATLAB stores whole values in the narrowest type that holds them.
fn depth(class: u32) -> Depth {
    // After double and single come int8, uint8, int16 and so on.
    match class.checked_sub(DOUBLE_CLASS + 2) {
        None => Depth::Float,
        Some(index) => Depth::Integer {
            bits: 8 << (index / 2),
            signed: index % 2 == 0,
        },
    }
}
