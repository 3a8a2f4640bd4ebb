//! PGM and PPM files of any maximum value, with one image or several.
//!
//! The `image` crate stretches their samples and clips those above the maximum, so it only gets
//! the bitmaps.

use std::io::{self, BufRead, BufReader, Read};

use super::raster;
use crate::input::Input;
use crate::stack::{Cutter, Paged, Slab, Stack, with_capacity};
use crate::{Cause, Depth, Number};

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    if !matches!(input.start[..], [b'P', b'2' | b'3' | b'5' | b'6', ..]) {
        return raster::read(&input.content()?, cutter);
    }
    let mut reader = BufReader::new(input.reader_at(0)?);
    while let Some(kind) = next_kind(&mut reader)? {
        read_image(&mut reader, kind, cutter)?;
    }
    Ok(())
}

/// The digit after the `P` that begins an image, if another follows.
fn next_kind(reader: &mut impl BufRead) -> io::Result<Option<u8>> {
    let is_space = |byte: &io::Result<u8>| byte.as_ref().is_ok_and(u8::is_ascii_whitespace);
    let magic = reader.bytes().skip_while(is_space).take(2);
    Ok(match magic.collect::<io::Result<Vec<u8>>>()?[..] {
        [b'P', kind @ (b'2' | b'3' | b'5' | b'6')] => Some(kind),
        _ => None,
    })
}

fn read_image(reader: &mut impl BufRead, kind: u8, cutter: &mut Cutter) -> Result<(), Cause> {
    let width = decimal(reader)?;
    let height = decimal(reader)?;
    let maximum = u16::try_from(decimal(reader)?)
        .ok()
        .filter(|&maximum| maximum > 0);
    let maximum = maximum.ok_or_else(|| Cause::damaged("its maximum is not from 1 to 65535"))?;
    let channels = if matches!(kind, b'3' | b'6') { 3 } else { 1 };
    let is_text = kind < b'5';
    let number = Number::new('u', if is_text || maximum > 255 { 2 } else { 1 }, true)?;
    let stack = Stack {
        depth: Depth::up_to(maximum.into()),
        ..Stack::picture(width, height, channels, number)
    };
    let samples = width.saturating_mul(height).saturating_mul(channels);
    let decode = |_| {
        let mut bytes = with_capacity(samples * number.bytes)?;
        if is_text {
            for _ in 0..samples {
                let sample = u16::try_from(decimal(reader)?).map_err(|_| above(maximum))?;
                bytes.extend(sample.to_be_bytes());
            }
        } else {
            reader
                .take((samples * number.bytes) as u64)
                .read_to_end(&mut bytes)?;
        }
        match greatest(&bytes, number) <= maximum {
            true => Ok(Slab::from(bytes)),
            false => Err(above(maximum)),
        }
    };
    cutter.cut(&stack, &mut Paged::new(&stack, samples, decode))
}

fn above(maximum: u16) -> Cause {
    Cause::Damaged(format!(
        "it has values above its stated maximum of {maximum}"
    ))
}

fn greatest(bytes: &[u8], number: Number) -> u16 {
    if number.bytes == 1 {
        return bytes.iter().copied().fold(0, u8::max).into();
    }
    let pairs = bytes.as_chunks().0.iter().copied();
    pairs.map(u16::from_be_bytes).fold(0, u16::max)
}

/// The next number, after any spaces and comments. The one space that ends it is taken too.
fn decimal(reader: &mut impl BufRead) -> Result<usize, Cause> {
    let mut number: Option<usize> = None;
    while let Some(byte) = reader.bytes().next().transpose()? {
        if byte.is_ascii_digit() {
            let tens = number.unwrap_or(0).saturating_mul(10);
            number = Some(tens.saturating_add((byte - b'0').into()));
            continue;
        }
        if byte == b'#' {
            let ends_line = |byte: &io::Result<u8>| matches!(byte, Ok(b'\n' | b'\r') | Err(_));
            reader.bytes().find(ends_line).transpose()?;
        } else if !byte.is_ascii_whitespace() {
            return Err(Cause::damaged("it has text where a number belongs"));
        }
        if number.is_some() {
            break;
        }
    }
    number.ok_or_else(|| Cause::damaged("it ends too soon"))
}
