//! The directories, tags and chunks of a TIFF.
//!
//! This uses the parts of `oxiarc-tiff` and not its `Decoder`, which takes quadratic time to walk
//! the pages, and passes sparse tiles only if it also passes damaged ones.

use std::fs::File;
use std::io::BufReader;

use oxiarc_tiff::decode::{ChunkBuffers, ChunkShape, decode_chunk};
use oxiarc_tiff::{
    CodecRegistry, Directory, EndianReader, Entry, Header, ImageInfo, Leniency, Limits,
    OutputBudget, TiffError, Value, ValueSource, Warnings,
};

use super::codecs;
use crate::Cause;
use crate::input::Input;
use crate::stack::zeroed;

pub(super) const DESCRIPTION: u16 = 270;

/// An open file.
pub(super) struct Tiff<'a> {
    pub header: Header,
    /// That of the first page, which speaks for the file.
    pub description: String,
    reader: EndianReader<BufReader<&'a File>>,
    limits: Limits,
    codecs: CodecRegistry,
    buffers: ChunkBuffers,
}

impl<'a> Tiff<'a> {
    pub fn open(input: &'a Input) -> Result<Self, Cause> {
        let mut file = input.seekable()?;
        let header = Header::read_from(&mut file)?;
        let mut tiff = Self {
            header,
            description: String::new(),
            reader: EndianReader::new(file, header.endian)?,
            // A page's size is checked before it is decoded, and a tag must lie inside the file.
            limits: Limits::unlimited().with_decoding_buffer_size(u32::MAX as usize),
            codecs: codecs::registry(),
            buffers: ChunkBuffers::new(),
        };
        if header.first_ifd == 0 {
            return Err(Cause::NoImages("the TIFF has no pages".into()));
        }
        let first = tiff.directory(header.first_ifd)?;
        tiff.description = tiff.text(&first, DESCRIPTION)?;
        Ok(tiff)
    }

    pub fn directory(&mut self, offset: u64) -> Result<Directory, Cause> {
        let variant = self.header.variant;
        let warnings = &mut Warnings::new();
        Ok(Directory::read(
            &mut self.reader,
            offset,
            variant,
            &self.limits,
            warnings,
        )?)
    }

    /// How a page's samples are stored.
    pub fn info(&mut self, directory: &Directory) -> Result<ImageInfo, Cause> {
        let limits = self.limits.clone();
        let length = self.reader.len();
        let endian = self.header.endian;
        let warnings = &mut Warnings::new();
        Ok(ImageInfo::from_directory(
            directory,
            self,
            &limits,
            Leniency::Normal,
            warnings,
            length,
            endian,
        )?)
    }

    pub fn tag(&mut self, directory: &Directory, tag: u16) -> Result<Option<Value>, Cause> {
        let entry = directory.get_raw(tag);
        Ok(entry.map(|entry| self.load(entry)).transpose()?)
    }

    /// A tag's number, or 0 if it is absent.
    pub fn number(&mut self, directory: &Directory, tag: u16) -> Result<u64, Cause> {
        let value = self.tag(directory, tag)?;
        Ok(value.and_then(|value| value.first_u64()).unwrap_or(0))
    }

    /// A tag's text in UTF-8 or else Latin-1, or nothing if it is absent.
    pub fn text(&mut self, directory: &Directory, tag: u16) -> Result<String, Cause> {
        let text = match self.tag(directory, tag)? {
            Some(Value::Ascii(text)) => text,
            Some(Value::Unknown { bytes, .. } | Value::Byte(bytes) | Value::Undefined(bytes)) => {
                bytes.into_iter().map(char::from).collect()
            }
            _ => String::new(),
        };
        Ok(text.trim_end_matches('\0').to_owned())
    }

    pub fn bytes(&mut self, offset: u64, length: u64) -> Result<Vec<u8>, Cause> {
        if !self.reader.range_in_bounds(offset, length) {
            return Err(Cause::damaged("it ends too soon"));
        }
        let mut bytes = zeroed(length as usize)?;
        self.reader.read_exact_at(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// A strip or tile, with whole bytes for each sample, in the machine's order.
    pub fn chunk(&mut self, info: &ImageInfo, index: u64) -> Result<(ChunkShape, &[u8]), Cause> {
        let mut warnings = Warnings::new();
        let shape = decode_chunk(
            &mut self.reader,
            info,
            index,
            &self.limits,
            Leniency::Normal,
            &mut OutputBudget::new(u64::MAX),
            Some(&self.codecs),
            &mut warnings,
            &mut self.buffers,
        )?;
        // The decoder fills a short last chunk with zeros, and only warns of it.
        match warnings.is_empty() {
            true => Ok((shape, self.buffers.native())),
            false => Err(Cause::damaged("its last strip or tile is incomplete")),
        }
    }
}

impl ValueSource for Tiff<'_> {
    fn load(&mut self, entry: &Entry) -> oxiarc_tiff::Result<Value> {
        let endian = self.header.endian;
        if let Some(value) = entry.inline_value(endian)? {
            return Ok(value);
        }
        let offset = entry.offset(endian)?.unwrap_or(0);
        let bytes = self.read_raw(offset, entry.value_bytes()?)?;
        let bytes = bytes.ok_or(TiffError::Io(std::io::ErrorKind::UnexpectedEof.into()))?;
        Ok(Value::decode(
            entry.ty_raw,
            entry.count as usize,
            &bytes,
            endian,
        ))
    }

    fn read_raw(&mut self, offset: u64, length: u64) -> oxiarc_tiff::Result<Option<Vec<u8>>> {
        Ok(self.bytes(offset, length).ok())
    }
}

impl From<TiffError> for Cause {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::Io(error) => error.into(),
            TiffError::Unsupported(error) => Self::Unsupported(format!(
                "this kind of TIFF cannot be read ({error}); save it again with Deflate and no predictor"
            )),
            TiffError::Limits(error) => Self::TooLarge(format!("the TIFF is too large ({error})")),
            error => Self::damaged(error),
        }
    }
}
