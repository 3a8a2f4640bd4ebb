//! MATLAB's `.mat` files of versions 5 to 7.
//!
//! After a header, each variable is one element, perhaps compressed, that holds four more: flags,
//! shape, name and values. An element is a type, a length and data, padded to 8 bytes.
//!
//! The `matfile` crate is not used, because it fails on any file with an `int32` variable, and
//! inflates all variables before their sizes can be checked.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use crate::stack::{Cutter, Naming, Stack, Stream};
use crate::variables::{self, Variable};
use crate::{Cause, Number};

const HEADER_BYTES: usize = 128;
const COMPRESSED: u32 = 15;
const MATRIX: u32 = 14;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u32> = 6..=15;
const COMPLEX_FLAG: u32 = 0x800;

/// Longer flags, shapes and names mean a damaged file.
const MAX_FIELD_BYTES: u32 = 4096;

pub(crate) fn read(
    mut file: impl BufRead + Seek,
    length: u64,
    cutter: &mut Cutter,
) -> Result<(), Cause> {
    let mut header = [0; HEADER_BYTES];
    file.read_exact(&mut header)?;
    let big_endian = match &header[124..] {
        b"\x00\x01IM" => false,
        b"\x01\x00MI" => true,
        _ => {
            return Err(Cause::unsupported(
                "this MATLAB version",
                "save it with '-v7'",
            ));
        }
    };
    let mut start = HEADER_BYTES as u64;
    let mut variables = Vec::new();
    while start < length {
        let (mut elements, end) = Elements::open(&mut file, start, length, big_endian)?;
        // Objects keep their data in a variable without a name.
        if let Some((name, shape, _)) = elements
            .numeric_array()?
            .filter(|array| !array.0.is_empty())
        {
            variables.push(Variable {
                name,
                shape,
                place: start,
            });
        }
        start = end;
    }
    let start = variables::choose(variables, cutter.options)?.place;
    let (mut elements, _) = Elements::open(&mut file, start, length, big_endian)?;
    let Some((_, shape, false)) = elements.numeric_array()? else {
        return Err(Cause::NoImages(
            "complex values are not an image; save their magnitude or real part".into(),
        ));
    };
    let (kind, bytes, _) = elements.tag()?;
    let number = Number {
        big_endian,
        ..number(kind).map_err(Cause::Damaged)?
    };
    let stack = Stack {
        column_major: true,
        ..Stack::new(shape, Naming::StackedLast, number)
    };
    cutter.cut(
        &stack,
        &mut Stream::new(&mut elements.reader, &stack, bytes.into())?,
    )?;
    // The checksum is only compared at the end of the stream.
    io::copy(&mut elements.reader, &mut io::sink())?;
    Ok(())
}

/// The type that values are stored in. It can be narrower than their class, but holds them exactly.
fn number(kind: u32) -> Result<Number, String> {
    match kind {
        1..=6 => Number::native(if kind % 2 == 1 { 'i' } else { 'u' }, 1 << ((kind - 1) / 2)),
        7 => Number::native('f', 4),
        9 => Number::native('f', 8),
        12 => Number::native('i', 8),
        13 => Number::native('u', 8),
        _ => Err(format!("its values have the unknown type {kind}")),
    }
}

/// The elements inside one variable.
struct Elements<'a> {
    reader: Box<dyn Read + 'a>,
    big_endian: bool,
}

impl<'a> Elements<'a> {
    /// The variable at `start`, and where the next one starts.
    fn open(
        file: &'a mut (impl BufRead + Seek),
        start: u64,
        length: u64,
        big_endian: bool,
    ) -> io::Result<(Self, u64)> {
        file.seek(SeekFrom::Start(start))?;
        let (mut kind, bytes, _) = Elements {
            reader: Box::new(&mut *file),
            big_endian,
        }
        .tag()?;
        let (end, content) = (start + 8 + u64::from(bytes), file.take(bytes.into()));
        if end > length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let compressed = kind == COMPRESSED;
        let reader: Box<dyn Read> = if compressed {
            Box::new(ZlibDecoder::new(content))
        } else {
            Box::new(content)
        };
        let mut elements = Self { reader, big_endian };
        if compressed {
            kind = elements.tag()?.0;
        }
        if kind == MATRIX {
            Ok((elements, end))
        } else {
            Err(io::ErrorKind::InvalidData.into())
        }
    }

    /// The name and shape, and whether the values are complex; `None` for text, cells and the like.
    fn numeric_array(&mut self) -> io::Result<Option<(String, Vec<usize>, bool)>> {
        let flags = self
            .field()
            .map(|field| self.words(&field))?
            .first()
            .copied()
            .unwrap_or_default();
        if !NUMERIC_CLASSES.contains(&(flags & 0xff)) {
            return Ok(None);
        }
        let shape = self
            .field()
            .map(|field| self.words(&field))?
            .into_iter()
            .map(|length| length as usize)
            .collect();
        Ok(Some((
            String::from_utf8_lossy(&self.field()?).into_owned(),
            shape,
            flags & COMPLEX_FLAG != 0,
        )))
    }

    /// The type, length and padded length of the next element. Up to 4 bytes share 8 with a short tag.
    fn tag(&mut self) -> io::Result<(u32, u32, usize)> {
        let first = self.word()?;
        if first >> 16 != 0 {
            return Ok((first & 0xffff, first >> 16, 4));
        }
        self.word()
            .map(|bytes| (first, bytes, (bytes as usize).next_multiple_of(8)))
    }

    fn field(&mut self) -> io::Result<Vec<u8>> {
        let (_, bytes, padded) = self.tag()?;
        if bytes > MAX_FIELD_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut field = vec![0; padded];
        self.reader.read_exact(&mut field)?;
        field.truncate(bytes as usize);
        Ok(field)
    }

    fn word(&mut self) -> io::Result<u32> {
        let mut word = [0; 4];
        self.reader.read_exact(&mut word)?;
        Ok(self.words(&word)[0])
    }

    fn words(&self, bytes: &[u8]) -> Vec<u32> {
        bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(if self.big_endian {
                u32::from_be_bytes
            } else {
                u32::from_le_bytes
            })
            .collect()
    }
}
