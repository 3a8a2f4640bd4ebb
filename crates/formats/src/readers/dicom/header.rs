//! The elements of a DICOM file that come before its pixels.
//!
//! An element is a tag, perhaps two letters for its type, a length and a value. Only those on the
//! geometry and storage of the image are kept, so no name or date can reach a message.
//!
//! The `dicom` crates are not used: they take long to build, and load all frames at once.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::DeflateDecoder;

use crate::Cause;
use crate::input::{Fields, Input, read_bytes, skip};

/// The groups of tags on the file, the series and the pixels.
const KEPT_GROUPS: [u32; 3] = [0x0002, 0x0020, 0x0028];

const STORAGE_CLASS: u32 = 0x0002_0002;
const TRANSFER_SYNTAX: u32 = 0x0002_0010;
const OBJECT_CLASS: u32 = 0x0008_0016;
const FLOAT_PIXELS: [u32; 2] = [0x7fe0_0008, 0x7fe0_0009];
const PIXELS: u32 = 0x7fe0_0010;
pub(super) const ITEM: u32 = 0xfffe_e000;
const ENDS: [u32; 2] = [0xfffe_e00d, 0xfffe_e0dd];

const DEFLATED: &str = "1.2.840.10008.1.2.1.99";
const BIG_ENDIAN: &str = "1.2.840.10008.1.2.2";

/// The types whose length takes 4 bytes, not 2.
const LONG_TYPES: &str = "OB OD OF OL OV OW SQ SV UC UN UR UT UV";

const MAX_NESTING: usize = 64;

pub(super) type Reader<'a> = BufReader<Box<dyn Read + 'a>>;

/// What a file says about its image.
#[derive(Default)]
pub(super) struct Header {
    values: HashMap<u32, Vec<u8>>,
    pub big_endian: bool,
    pub pixel_data: Option<PixelData>,
}

#[derive(Clone, Copy)]
pub(super) struct PixelData {
    /// `None` if the pixels come in compressed fragments.
    pub length: Option<u64>,
    pub is_float: bool,
    /// Whether it is typed as 16-bit words, whatever its samples are.
    pub is_words: bool,
}

/// How elements are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Syntax {
    has_types: bool,
    big_endian: bool,
}

/// The head of an element.
pub(super) struct Element {
    pub tag: u32,
    /// `None` if it holds elements, up to one that ends it.
    pub length: Option<u64>,
    /// The two letters of its type, if the syntax has types.
    kind: [u8; 2],
}

impl Header {
    /// The header, and a reader at the first pixel.
    pub fn read<'a>(input: &'a Input) -> Result<(Self, Reader<'a>), Cause> {
        let has_preamble = input.start.get(128..132) == Some(b"DICM");
        if !has_preamble && !matches!(input.start[..], [2 | 8, 0, ..]) {
            let text = "its content is not DICOM, whatever its name says";
            return Err(Cause::NoImages(text.into()));
        }
        let mut reader = BufReader::new(input.reader_at(if has_preamble { 132 } else { 0 })?);
        let mut header = Self::default();
        let mut syntax = Syntax {
            has_types: true,
            big_endian: false,
        };
        while matches!(reader.fill_buf()?, [2, 0, ..]) {
            header.take_element(&mut reader, syntax)?;
        }
        match header.transfer_syntax().as_str() {
            DEFLATED => reader = BufReader::new(Box::new(DeflateDecoder::new(reader))),
            BIG_ENDIAN => syntax.big_endian = true,
            _ => {}
        }
        // Old files do not say whether they have types, and some say wrongly.
        if let [_, _, _, _, first, second, ..] = *reader.fill_buf()? {
            syntax.has_types = first.is_ascii_uppercase() && second.is_ascii_uppercase();
        }
        header.big_endian = syntax.big_endian;
        while header.pixel_data.is_none() && !reader.fill_buf()?.is_empty() {
            header.take_element(&mut reader, syntax)?;
        }
        Ok((header, reader))
    }

    /// Whether the file should have pixels. Indices, presentation states, reports, raw data and
    /// plans have none.
    pub fn is_image(&self) -> bool {
        let has_own_class = self.values.contains_key(&OBJECT_CLASS);
        let class = self.text(if has_own_class {
            OBJECT_CLASS
        } else {
            STORAGE_CLASS
        });
        let kind = class.strip_prefix("1.2.840.10008.5.1.4.1.1.");
        let family = kind.and_then(|kind| kind.split('.').next());
        let is_other = !class.is_empty()
            && family.is_none_or(|family| ["9", "11", "66", "88", "104", "481"].contains(&family));
        !is_other || self.values.contains_key(&super::ROWS)
    }

    pub fn transfer_syntax(&self) -> String {
        self.text(TRANSFER_SYNTAX)
    }

    pub fn text(&self, tag: u32) -> String {
        let bytes = self.values.get(&tag).map_or_default(Vec::as_slice);
        String::from_utf8_lossy(bytes)
            .trim_matches([' ', '\0'])
            .to_owned()
    }

    /// The numbers of a value that is written as text.
    pub fn decimals(&self, tag: u32) -> Vec<f64> {
        let text = self.text(tag);
        text.split('\\')
            .filter_map(|part| part.trim().parse().ok())
            .collect()
    }

    /// A 16-bit value of NumPy's kind `u` or `i`.
    pub fn short(&self, tag: u32, kind: char) -> Option<f64> {
        let fields = Fields {
            bytes: self.values.get(&tag)?,
            big_endian: self.big_endian,
        };
        fields.get(0, kind, 2).ok()
    }

    pub fn count(&self, tag: u32) -> Option<usize> {
        self.short(tag, 'u').map(|count| count as usize)
    }

    fn take_element(&mut self, reader: &mut Reader, syntax: Syntax) -> io::Result<()> {
        let element = Element::read(reader, syntax)?;
        let is_float = FLOAT_PIXELS.contains(&element.tag);
        let is_kept = KEPT_GROUPS.contains(&(element.tag >> 16)) || element.tag == OBJECT_CLASS;
        match element.length {
            length if is_float || element.tag == PIXELS => {
                self.pixel_data = Some(PixelData {
                    length,
                    is_float,
                    is_words: &element.kind == b"OW",
                });
            }
            Some(length) if is_kept => {
                self.values.insert(element.tag, read_bytes(reader, length)?);
            }
            _ => element.skip(reader, syntax, 0)?,
        }
        Ok(())
    }
}

impl Element {
    pub fn read(reader: &mut Reader, syntax: Syntax) -> io::Result<Self> {
        let group = syntax.number::<2>(reader)?;
        let tag = group << 16 | syntax.number::<2>(reader)?;
        let mut kind = [0; 2];
        let has_type = syntax.has_types && group != ITEM >> 16;
        if has_type {
            reader.read_exact(&mut kind)?;
        }
        let length = if !has_type {
            syntax.number::<4>(reader)?
        } else if LONG_TYPES.split(' ').any(|long| long.as_bytes() == kind) {
            syntax.number::<2>(reader)?;
            syntax.number::<4>(reader)?
        } else {
            syntax.number::<2>(reader)?
        };
        Ok(Self {
            tag,
            length: (length != u32::MAX).then_some(length.into()),
            kind,
        })
    }

    fn skip(&self, reader: &mut Reader, syntax: Syntax, nesting: usize) -> io::Result<()> {
        if let Some(length) = self.length {
            return skip(reader, length);
        }
        if nesting > MAX_NESTING {
            return Err(io::Error::other("its sequences are nested too deeply"));
        }
        // What a writer did not understand, it leaves without types.
        let syntax = if &self.kind == b"UN" {
            Syntax::default()
        } else {
            syntax
        };
        loop {
            let inner = Self::read(reader, syntax)?;
            if ENDS.contains(&inner.tag) {
                return Ok(());
            }
            inner.skip(reader, syntax, nesting + 1)?;
        }
    }
}

impl Syntax {
    fn number<const BYTES: usize>(self, reader: &mut Reader) -> io::Result<u32> {
        let mut bytes = [0; BYTES];
        reader.read_exact(&mut bytes)?;
        if !self.big_endian {
            bytes.reverse();
        }
        Ok(bytes
            .iter()
            .fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }
}
