//! The frames of a DICOM file, plain or compressed.

use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::header::{Element, Header, ITEM, PixelData, Reader, Syntax};
use crate::Cause;
use crate::input::{Fields, read_bytes};
use crate::options::Axis;
use crate::readers::jpeg;
use crate::stack::{Stack, zeroed};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compression {
    None,
    RunLength,
    Jpeg,
    Jpeg2000,
}

/// The pixel data, from front to back.
pub(super) struct Frames<'a> {
    reader: Reader<'a>,
    compression: Compression,
    stack: &'a Stack,
    frame_bytes: usize,
    /// The index of the next frame.
    next: usize,
    /// The first fragment of the next compressed frame.
    fragment: Option<Vec<u8>>,
}

impl Compression {
    pub fn of(header: &Header) -> Result<Self, Cause> {
        let syntax = header.transfer_syntax();
        let advice = "decompress it, as with gdcmconv --raw";
        match syntax.strip_prefix("1.2.840.10008.1.2").unwrap_or(&syntax) {
            "" | ".1" | ".1.99" | ".2" => Ok(Self::None),
            ".5" => Ok(Self::RunLength),
            ".4.50" | ".4.51" | ".4.57" | ".4.70" => Ok(Self::Jpeg),
            ".4.90" | ".4.91" => Ok(Self::Jpeg2000),
            ".4.80" | ".4.81" => Err(Cause::unsupported("DICOM with JPEG-LS", advice)),
            _ => Err(Cause::unsupported("this DICOM compression", advice)),
        }
    }
}

impl<'a> Frames<'a> {
    pub fn new(
        reader: Reader<'a>,
        compression: Compression,
        data: PixelData,
        stack: &'a Stack,
        count: usize,
    ) -> Result<Self, Cause> {
        let bytes = stack.bytes().unwrap_or(usize::MAX);
        let mut frames = Self {
            reader,
            compression,
            stack,
            frame_bytes: bytes / count,
            next: 0,
            fragment: None,
        };
        match (compression, data.length) {
            (Compression::None, Some(length)) if length >= bytes as u64 => {}
            (Compression::None, _) | (_, Some(_)) => {
                return Err(Cause::damaged("its pixel data do not fit its header"));
            }
            (_, None) => {
                // The first item is a table of offsets, and often empty.
                frames.next_fragment()?;
                frames.fragment = frames.next_fragment()?;
            }
        }
        Ok(frames)
    }

    /// The samples of a frame that lies after the last one.
    pub fn decode(&mut self, index: usize) -> Result<Vec<u8>, Cause> {
        for _ in self.next..index {
            self.next_stored()?;
        }
        self.next = index + 1;
        let stored = self.next_stored()?;
        let bytes = match self.compression {
            Compression::None => stored,
            Compression::RunLength => self.run_length(&stored)?,
            Compression::Jpeg => self.jpeg(&stored)?,
            Compression::Jpeg2000 => self.jpeg_2000(&stored)?,
        };
        match bytes.len() == self.frame_bytes {
            true => Ok(bytes),
            false => Err(wrong_size()),
        }
    }

    fn frame_samples(&self) -> usize {
        self.frame_bytes / self.stack.number.bytes
    }

    fn next_stored(&mut self) -> Result<Vec<u8>, Cause> {
        if self.compression == Compression::None {
            return Ok(read_bytes(&mut self.reader, self.frame_bytes as u64)?);
        }
        let frame = self.fragment.take();
        let mut frame = frame.ok_or_else(|| Cause::damaged("it has too few frames"))?;
        while let Some(fragment) = self.next_fragment()? {
            let begins_stream = matches!(
                fragment[..],
                [0xff, 0xd8, ..] | [0xff, 0x4f, 0xff, 0x51, ..] | [0, 0, 0, 12, b'j', b'P', ..]
            );
            if begins_stream || self.compression == Compression::RunLength {
                self.fragment = Some(fragment);
                break;
            }
            frame.extend(fragment);
        }
        Ok(frame)
    }

    fn next_fragment(&mut self) -> Result<Option<Vec<u8>>, Cause> {
        let element = Element::read(&mut self.reader, Syntax::default())?;
        let length = element.length.filter(|_| element.tag == ITEM);
        Ok(length
            .map(|length| read_bytes(&mut self.reader, length))
            .transpose()?)
    }

    /// Each byte of each channel is a segment of PackBits, the most significant first.
    fn run_length(&self, stored: &[u8]) -> Result<Vec<u8>, Cause> {
        let size = self.stack.number.bytes;
        let segments = self.stack.length(Axis::Channel) * size;
        let offsets = Fields {
            bytes: stored,
            big_endian: false,
        };
        let mut bytes: Vec<u8> = zeroed(self.frame_bytes)?;
        for segment in 0..segments {
            let packed = stored
                .get(offsets.count(4 + 4 * segment, 4)?..)
                .unwrap_or_default();
            let plane = unpack_bits(packed, self.frame_bytes / segments);
            let plane =
                plane.ok_or_else(|| Cause::damaged("a run-length segment ends too soon"))?;
            let first = segment / size * size + (size - 1 - segment % size);
            for (byte, &value) in bytes[first..].iter_mut().step_by(segments).zip(&plane) {
                *byte = value;
            }
        }
        Ok(bytes)
    }

    fn jpeg(&self, stored: &[u8]) -> Result<Vec<u8>, Cause> {
        let samples = jpeg::components(stored, self.frame_samples())?.ok_or_else(wrong_size)?;
        Ok(self.packed(samples.into_iter().map(i64::from)))
    }

    fn jpeg_2000(&self, stored: &[u8]) -> Result<Vec<u8>, Cause> {
        let image = Image::new(stored, &DecodeSettings::default()).map_err(Cause::damaged)?;
        // The decoder allocates whatever the stream asks for.
        let pixels = image.width() as usize * image.height() as usize;
        if pixels != self.frame_samples() / self.stack.length(Axis::Channel) {
            return Err(wrong_size());
        }
        let mut context = DecoderContext::default();
        let decoded = image.decode(&mut context).map_err(Cause::damaged)?;
        let components = decoded.components();
        let bits = components.first().map_or(0, |first| first.bit_depth());
        // The decoder shifts signed samples as it does unsigned ones.
        let shift = if has_signed_samples(stored) {
            1 << (bits - 1)
        } else {
            0
        };
        let sample = |value: f32| (value.round() as i64).clamp(0, (1 << bits) - 1) - shift;
        let pixel = |index| {
            components
                .iter()
                .map(move |component| sample(component.samples()[index]))
        };
        Ok(self.packed((0..pixels).flat_map(pixel)))
    }

    /// Samples as the little-endian bytes that the header describes.
    fn packed(&self, samples: impl Iterator<Item = i64>) -> Vec<u8> {
        match self.stack.number.bytes {
            1 => samples.map(|sample| sample as u8).collect(),
            2 => samples
                .flat_map(|sample| (sample as u16).to_le_bytes())
                .collect(),
            _ => samples
                .flat_map(|sample| (sample as u32).to_le_bytes())
                .collect(),
        }
    }
}

fn wrong_size() -> Cause {
    Cause::damaged("a frame is not of the size that its header gives")
}

/// The first `length` bytes of a stream of literal and repeated runs.
fn unpack_bits(mut packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        match usize::from(*packed.split_off_first()?) {
            count @ ..128 => bytes.extend(packed.split_off(..=count)?),
            128 => {}
            count => bytes.resize(bytes.len() + 257 - count, *packed.split_off_first()?),
        }
    }
    bytes.truncate(length);
    Some(bytes)
}

/// The top bit of the first component's depth, 42 bytes into a JPEG 2000 codestream.
fn has_signed_samples(stored: &[u8]) -> bool {
    let start = stored
        .windows(4)
        .position(|marks| marks == [0xff, 0x4f, 0xff, 0x51]);
    start
        .and_then(|start| stored.get(start + 42))
        .is_some_and(|depth| depth & 0x80 != 0)
}
