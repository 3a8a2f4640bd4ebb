//! The elements of a variable. Each is a type, a length and data, padded to 8 bytes.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use crate::input::{Input, read_bytes, skip};

const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;

/// The content of one variable, inflated.
pub(super) struct Elements<'a> {
    reader: Box<dyn Read + 'a>,
    pub big_endian: bool,
    /// The bytes that have been read.
    pub position: u64,
    /// Where this variable starts in the file.
    pub start: u64,
    /// Where the next one does.
    pub end: u64,
}

/// The head of an element.
pub(super) struct Tag {
    pub kind: u32,
    pub bytes: u64,
    pub padded_bytes: u64,
}

impl<'a> Elements<'a> {
    /// The variable at `start`, at the content of its matrix.
    pub fn open(input: &'a Input, start: u64, big_endian: bool) -> io::Result<Self> {
        let mut elements = Self {
            reader: input.reader_at(start)?,
            big_endian,
            position: 0,
            start,
            end: start,
        };
        let mut tag = elements.tag()?;
        elements.end = start + elements.position + tag.bytes;
        if elements.end > input.length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let mut file = input.seekable()?;
        file.seek(SeekFrom::Start(start + elements.position))?;
        let content = file.take(tag.bytes);
        if tag.kind == COMPRESSED {
            elements.reader = Box::new(ZlibDecoder::new(content));
            tag = elements.tag()?;
        } else {
            elements.reader = Box::new(content);
        }
        match tag.kind {
            MATRIX => Ok(elements),
            _ => Err(io::Error::other("a variable is not a matrix")),
        }
    }

    /// The head of the next element. Up to 4 bytes of data share 8 with a short head.
    pub fn tag(&mut self) -> io::Result<Tag> {
        let first = self.word()?;
        if first >> 16 != 0 {
            return Ok(Tag {
                kind: first & 0xffff,
                bytes: u64::from(first >> 16).min(4),
                padded_bytes: 4,
            });
        }
        let bytes = u64::from(self.word()?);
        Ok(Tag {
            kind: first,
            bytes,
            padded_bytes: bytes.next_multiple_of(8),
        })
    }

    /// The data of the next element.
    pub fn field(&mut self) -> io::Result<Vec<u8>> {
        let tag = self.tag()?;
        let mut field = read_bytes(self, tag.padded_bytes)?;
        field.truncate(tag.bytes as usize);
        Ok(field)
    }

    /// The data of the next element, as 32-bit numbers.
    pub fn words(&mut self) -> io::Result<Vec<u32>> {
        let field = self.field()?;
        Ok(field
            .as_chunks()
            .0
            .iter()
            .map(|&word| self.decode(word))
            .collect())
    }

    /// The names of a struct's fields, which are padded to one length.
    pub fn field_names(&mut self) -> io::Result<Vec<String>> {
        let length = self.words()?.first().map_or(1, |&length| length.max(1));
        let name = |name| {
            String::from_utf8_lossy(name)
                .trim_end_matches('\0')
                .to_owned()
        };
        let names = self.field()?;
        Ok(names.chunks(length as usize).map(name).collect())
    }

    pub fn skip_to(&mut self, position: u64) -> io::Result<()> {
        let bytes = position.checked_sub(self.position);
        let bytes = bytes.ok_or_else(|| io::Error::other("a matrix is longer than it says"))?;
        skip(self, bytes)
    }

    fn word(&mut self) -> io::Result<u32> {
        let mut word = [0; 4];
        self.read_exact(&mut word)?;
        Ok(self.decode(word))
    }

    fn decode(&self, word: [u8; 4]) -> u32 {
        match self.big_endian {
            true => u32::from_be_bytes(word),
            false => u32::from_le_bytes(word),
        }
    }
}

impl Read for Elements<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
