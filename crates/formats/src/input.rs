//! A file's bytes, whether or not gzip has compressed it as a whole.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::stack::{Cutter, Stack, Stream};
use crate::{Cause, Number};

/// Enough for the header of any format that has one of a fixed size.
const START_BYTES: u64 = 1024;

/// A file whose first bytes are known.
pub(crate) struct Input<'a> {
    pub path: &'a Path,
    /// The size on disk.
    pub length: u64,
    pub is_gzipped: bool,
    /// The first bytes, after any inflating.
    pub start: Vec<u8>,
    file: File,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Cause> {
        let file = File::open(path).map_err(Cause::Io)?;
        let mut input = Self {
            path,
            length: file.metadata()?.len(),
            is_gzipped: false,
            start: Vec::new(),
            file,
        };
        input.start = input.first_bytes()?;
        // A headerless file may begin with any bytes, so the name must agree.
        let is_named_gz = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        if is_named_gz && input.start.starts_with(b"\x1f\x8b") {
            input.is_gzipped = true;
            input.start = input.first_bytes()?;
        }
        Ok(input)
    }

    /// The file as it is on disk, from its start.
    pub fn seekable(&self) -> io::Result<BufReader<&File>> {
        (&self.file).rewind()?;
        Ok(BufReader::new(&self.file))
    }

    /// The content from `offset` on. This ends the use of any earlier reader.
    pub fn reader_at(&self, offset: u64) -> io::Result<Box<dyn Read + '_>> {
        let mut file = self.seekable()?;
        if !self.is_gzipped {
            file.seek(SeekFrom::Start(offset))?;
            return Ok(Box::new(file));
        }
        let mut reader = MultiGzDecoder::new(file);
        skip(&mut reader, offset)?;
        Ok(Box::new(reader))
    }

    /// All of the content.
    pub fn content(&self) -> Result<Vec<u8>, Cause> {
        let mut content = crate::stack::with_capacity(self.length as usize)?;
        self.reader_at(0)?.read_to_end(&mut content)?;
        Ok(content)
    }

    /// Cuts a stack whose samples follow one another from `offset` on.
    pub fn cut(&self, offset: u64, stack: &Stack, cutter: &mut Cutter) -> Result<(), Cause> {
        let available = match self.is_gzipped {
            // Deflate shrinks nothing by more than 1,032 times.
            true => self.length.saturating_mul(1032),
            false => self.length.saturating_sub(offset),
        };
        let mut reader = self.reader_at(offset)?;
        cutter.cut(stack, &mut Stream::new(&mut reader, stack, available))?;
        if self.is_gzipped {
            // The checksum is only compared at the end.
            io::copy(&mut reader, &mut io::sink())?;
        }
        Ok(())
    }

    fn first_bytes(&self) -> io::Result<Vec<u8>> {
        let mut start = Vec::with_capacity(START_BYTES as usize);
        self.reader_at(0)?
            .take(START_BYTES)
            .read_to_end(&mut start)?;
        Ok(start)
    }
}

/// The numbers at fixed places in a header.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl Fields<'_> {
    /// The number of a NumPy kind and size at `offset`.
    pub fn get(self, offset: usize, kind: char, size: usize) -> Result<f64, Cause> {
        let bytes = self.bytes.get(offset..offset + size);
        let bytes = bytes.ok_or_else(|| Cause::damaged("its header ends too soon"))?;
        let mut value = [0.0];
        Number::new(kind, size, self.big_endian)?.decode(bytes, 1, &mut value);
        Ok(value[0])
    }

    /// A signed integer that is a length or a position.
    pub fn count(self, offset: usize, size: usize) -> Result<usize, Cause> {
        match self.get(offset, 'i', size)? {
            ..0.0 => Err(Cause::damaged("its header has a negative size")),
            value => Ok(value as usize),
        }
    }
}

/// Passes over bytes that must be there.
pub(crate) fn skip(reader: &mut impl Read, bytes: u64) -> io::Result<()> {
    match io::copy(&mut reader.take(bytes), &mut io::sink())? == bytes {
        true => Ok(()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// The next bytes, in a buffer that only grows as they arrive, since a damaged file can claim any length.
pub(crate) fn read_bytes(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
    match reader.take(length).read_to_end(&mut bytes)? as u64 == length {
        true => Ok(bytes),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
