//! NumPy's `.npy` files, and `.npz` archives of them.

use std::io::{self, Read};

use npyz::{DType, Endianness, NpyHeader, Order};

use crate::input::Input;
use crate::stack::{Cutter, Naming, Stack, Stream};
use crate::variables::{self, Name, Variable};
use crate::{Cause, Number};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses headers of over 10,000 bytes.
const MAX_HEADER_BYTES: usize = 1 << 16;

pub(crate) fn read_npy(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let header = header_bytes(&mut input.reader_at(0)?)?;
    input.cut(header.len() as u64, &describe(&header)?, cutter)
}

pub(crate) fn read_npz(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let mut archive = zip::ZipArchive::new(input.seekable()?).map_err(Cause::damaged)?;
    let mut variables = Vec::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).map_err(Cause::damaged)?;
        let name = member.name().map_err(Cause::damaged)?;
        let Some(name) = name.strip_suffix(".npy").map(str::to_owned) else {
            continue;
        };
        let is_chosen = cutter.options.variable.as_ref() == Some(&name);
        match describe(&header_bytes(&mut member)?) {
            Ok(stack) => variables.push(Variable {
                name: Name::new(&name),
                shape: stack.shape,
                place: index,
            }),
            // Labels, dates and pickles lie beside the images.
            Err(Cause::NoImages(_)) if !is_chosen => {}
            Err(cause) => return Err(cause),
        }
    }
    for variable in variables::choose(&variables, cutter.options)? {
        let mut member = archive.by_index(variable.place).map_err(Cause::damaged)?;
        let header = header_bytes(&mut member)?;
        let available = member.size().saturating_sub(header.len() as u64);
        let stack = describe(&header)?;
        cutter.cut(&stack, &mut Stream::new(&mut member, &stack, available))?;
        // The checksum is only compared at the end of the member.
        io::copy(&mut member, &mut io::sink())?;
    }
    Ok(())
}

fn describe(header: &[u8]) -> Result<Stack, Cause> {
    let header = NpyHeader::from_reader(header).map_err(Cause::damaged)?;
    let DType::Plain(dtype) = header.dtype() else {
        let text = "a structured array is not an image; save one field";
        return Err(Cause::NoImages(text.into()));
    };
    let kind = dtype.type_char().to_str().chars().next();
    let number = Number::new(
        kind.unwrap_or_default(),
        dtype.num_bytes().unwrap_or_default(),
        dtype.endianness() == Endianness::Big,
    )?;
    let shape = header.shape().iter().map(|&length| length as usize);
    Ok(Stack {
        column_major: header.order() == Order::Fortran,
        ..Stack::new(shape.collect(), Naming::StackedFirst, number)
    })
}

/// The header: a magic string, a version, a length, and a Python dictionary of that length.
fn header_bytes(reader: &mut impl Read) -> Result<Vec<u8>, Cause> {
    let mut header = vec![0; MAGIC.len() + 2];
    reader.read_exact(&mut header)?;
    if !header.starts_with(MAGIC) {
        let text = "its content is not a NumPy array, whatever its name says";
        return Err(Cause::NoImages(text.into()));
    }
    let mut length = [0; 4];
    let length_bytes = if header[MAGIC.len()] == 1 { 2 } else { 4 };
    reader.read_exact(&mut length[..length_bytes])?;
    header.extend(&length[..length_bytes]);
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_HEADER_BYTES {
        return Err(Cause::damaged("its header is too long"));
    }
    let mut dictionary = vec![0; length];
    reader.read_exact(&mut dictionary)?;
    // Python 2 wrote the lengths of axes as 40L.
    for index in 1..length {
        if dictionary[index] == b'L' && dictionary[index - 1].is_ascii_digit() {
            dictionary[index] = b' ';
        }
    }
    header.extend(dictionary);
    Ok(header)
}
