//! FITS images and cubes, plain or tile-compressed.

use std::io::Read;

use fitsio_pure::hdu::{Hdu, HduInfo};
use fitsio_pure::image::{ImageData, extract_bscale_bzero};
use fitsio_pure::stream::FitsReader;
use fitsio_pure::tiled::read_tiled_image;
use fitsio_pure::value::Value;

use crate::input::{Input, read_bytes};
use crate::options::Axis;
use crate::stack::{Cutter, Dimension, Paged, Stack};
use crate::variables::{self, Name, Variable};
use crate::{Cause, Number};

/// A tile-compressed unit is decoded whole, and must fit in this many bytes.
const MAX_TILED_BYTES: usize = 8 << 30;

/// A header and data unit that holds an image or a cube.
struct Unit {
    index: usize,
    hdu: Hdu,
    bitpix: i64,
}

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let variables = match input.is_gzipped {
        true => list(FitsReader::new(input.reader_at(0)?))?,
        false => list(FitsReader::seekable(input.seekable()?).map_err(Cause::damaged)?)?,
    };
    let given = cutter.options.variable.as_ref();
    let index = given.and_then(|name| name.parse().ok());
    let chosen = match variables
        .iter()
        .find(|variable| Some(variable.place.index) == index)
    {
        Some(variable) => vec![variable],
        None => variables::choose(&variables, cutter.options)?,
    };
    for variable in chosen {
        let hdu = &variable.place.hdu;
        let stack = describe(variable)?;
        match hdu.info {
            HduInfo::CompressedImage { .. } => cut_tiled(input, hdu, stack, cutter)?,
            _ => input.cut(hdu.data_start as u64, &stack, cutter)?,
        }
    }
    Ok(())
}

fn list(mut reader: FitsReader<impl Read>) -> Result<Vec<Variable<Unit>>, Cause> {
    let mut variables = Vec::new();
    for index in 0.. {
        let Some(hdu) = reader.next_hdu().map_err(Cause::damaged)? else {
            break;
        };
        let (bitpix, lengths) = match &hdu.info {
            HduInfo::Primary { bitpix, naxes } | HduInfo::Image { bitpix, naxes } => {
                (*bitpix, naxes)
            }
            HduInfo::CompressedImage {
                zbitpix, znaxes, ..
            } => (*zbitpix, znaxes),
            _ => continue,
        };
        let name = match value(hdu, "EXTNAME") {
            Some(Value::String(name)) => name.trim().to_owned(),
            _ => index.to_string(),
        };
        if !lengths.is_empty() {
            let hdu = hdu.clone();
            variables.push(Variable {
                name: Name::new(&name),
                shape: lengths.iter().rev().copied().collect(),
                place: Unit { index, hdu, bitpix },
            });
        }
    }
    Ok(variables)
}

fn describe(variable: &Variable<Unit>) -> Result<Stack, Cause> {
    let Unit { hdu, bitpix, .. } = &variable.place;
    let kind = match bitpix {
        8 => 'u',
        ..0 => 'f',
        _ => 'i',
    };
    let number = Number::new(kind, bitpix.unsigned_abs() as usize / 8, true)?;
    let axes = [Axis::Column, Axis::Row]
        .into_iter()
        .chain(std::iter::repeat(Axis::Image));
    let fastest_first = axes.zip(variable.shape.iter().rev());
    let mut dimensions: Vec<Dimension> = fastest_first
        .map(|(axis, &length)| Dimension::new(axis, length))
        .collect();
    dimensions.reverse();
    let mut stack = Stack::stated(&dimensions, number);
    let blank = value(hdu, "BLANK").or(value(hdu, "ZBLANK"));
    if let Some(&Value::Integer(blank)) = blank.filter(|_| !number.is_float()) {
        stack.missing.push(blank as f64..=blank as f64);
    }
    let (gain, offset) = extract_bscale_bzero(&hdu.cards);
    stack.scaled(gain, offset)
}

fn cut_tiled(input: &Input, hdu: &Hdu, mut stack: Stack, cutter: &mut Cutter) -> Result<(), Cause> {
    if stack.bytes().is_none_or(|bytes| bytes > MAX_TILED_BYTES) {
        let text = "a tile-compressed cube of over 8 GiB is too large; unpack it with funpack";
        return Err(Cause::TooLarge(text.into()));
    }
    stack.number = Number::decoded(stack.number.kind, stack.number.bytes)?;
    let decode = |_| {
        let mut reader = input.reader_at(hdu.data_start as u64)?;
        let table = read_bytes(&mut reader, hdu.data_len as u64)?;
        let hdu = Hdu {
            data_start: 0,
            ..hdu.clone()
        };
        Ok(bytes(read_tiled_image(&table, &hdu).map_err(Cause::damaged)?).into())
    };
    let samples = stack.shape.iter().product();
    cutter.cut(&stack, &mut Paged::new(&stack, samples, decode))
}

fn bytes(data: ImageData) -> Vec<u8> {
    match data {
        ImageData::U8(values) => values,
        ImageData::I16(values) => bytemuck::cast_slice(&values).to_vec(),
        ImageData::I32(values) => bytemuck::cast_slice(&values).to_vec(),
        ImageData::I64(values) => bytemuck::cast_slice(&values).to_vec(),
        ImageData::F32(values) => bytemuck::cast_slice(&values).to_vec(),
        ImageData::F64(values) => bytemuck::cast_slice(&values).to_vec(),
    }
}

fn value<'a>(hdu: &'a Hdu, keyword: &str) -> Option<&'a Value> {
    let card = hdu
        .cards
        .iter()
        .find(|card| card.keyword_str() == keyword)?;
    card.value.as_ref()
}
