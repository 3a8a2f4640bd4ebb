//! NumPy's `.npy` files, and `.npz` archives of them.

use std::io::{Read, Seek};

use npyz::{DType, Endianness, NpyHeader, Order};

use super::array::{Layout, choose_variable};
use super::{Fault, Number, ReadOptions, Sink};

pub(super) fn read_npy(
    mut reader: impl Read,
    length: u64,
    options: &ReadOptions,
    sink: Sink,
) -> Result<(), Fault> {
    let mut reader = (&mut reader).take(length);
    let header = read_header(&mut reader)?;
    let DType::Plain(dtype) = header.dtype() else {
        return Err("a structured array is not an image; save one field".into());
    };
    let kind = dtype
        .type_char()
        .to_str()
        .chars()
        .next()
        .unwrap_or_default();
    let number = Number::native(kind, dtype.num_bytes().unwrap_or_default())?;
    let number = Number {
        big_endian: dtype.endianness() == Endianness::Big,
        ..number
    };
    let layout = Layout {
        shape: shape(&header),
        number,
        fortran: header.order() == Order::Fortran,
    };
    let available = reader.limit();
    layout.stream(&mut reader, available, options, sink)
}

pub(super) fn read_npz(
    reader: impl Read + Seek,
    options: &ReadOptions,
    sink: Sink,
) -> Result<(), Fault> {
    let mut archive = zip::ZipArchive::new(reader)
        .map_err(|cause| format!("not an .npz file, or a truncated one ({cause})"))?;
    let mut variables = Vec::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        let name = member.name()?.trim_end_matches(".npy").to_owned();
        variables.push((name, shape(&read_header(&mut member)?)));
    }
    let mut member = archive.by_index(choose_variable(&variables, options)?)?;
    let length = member.size();
    read_npy(&mut member, length, options, sink)?;
    // The checksum is only compared at the end of the member.
    std::io::copy(&mut member, &mut std::io::sink())?;
    Ok(())
}

fn read_header(reader: impl Read) -> Result<NpyHeader, Fault> {
    Ok(NpyHeader::from_reader(reader)
        .map_err(|cause| format!("not a NumPy array, or a truncated one ({cause})"))?)
}

fn shape(header: &NpyHeader) -> Vec<usize> {
    header
        .shape()
        .iter()
        .map(|&length| length as usize)
        .collect()
}
