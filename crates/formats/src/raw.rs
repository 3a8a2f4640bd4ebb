//! Headerless files, van Hateren's among them.

use std::io::Read;

use super::array::Layout;
use super::{Fault, Number, RawLayout, ReadOptions, Sink};
use crate::StoredImage;

const VAN_HATEREN: RawLayout = RawLayout {
    width: 1536,
    height: 1024,
    number: Number {
        kind: 'u',
        bytes: 2,
        big_endian: true,
    },
};

/// The outer columns are filler, and the data set's author advises dropping two pixels all round.
const VAN_HATEREN_BORDER: usize = 2;

pub(super) fn read(
    reader: impl Read,
    length: u64,
    options: &ReadOptions,
    sink: Sink,
) -> Result<(), Fault> {
    let layout = options
        .raw
        .ok_or("a raw file needs its size and type, such as --raw 640x480:u16le")?;
    let frame = layout.frame_bytes();
    if !length.is_multiple_of(frame) {
        return Err(format!(
            "its {length} bytes are not whole {layout} frames of {frame}; is it truncated?"
        )
        .into());
    }
    layout.read(reader, length, options, sink)
}

pub(super) fn read_van_hateren(
    reader: impl Read,
    length: u64,
    options: &ReadOptions,
    sink: Sink,
) -> Result<(), Fault> {
    let expected = VAN_HATEREN.frame_bytes();
    if length != expected {
        let fault = if length < expected {
            "truncated"
        } else {
            "too long"
        };
        return Err(format!(
            "the file is {fault}: {length} bytes, where a van Hateren image has {expected}"
        )
        .into());
    }
    VAN_HATEREN.read(reader, length, options, &mut |picture| {
        sink(StoredImage {
            border: VAN_HATEREN_BORDER,
            ..picture
        })
    })
}

impl RawLayout {
    fn frame_bytes(self) -> u64 {
        (self.width * self.height * self.number.bytes) as u64
    }

    fn read(
        self,
        mut reader: impl Read,
        length: u64,
        options: &ReadOptions,
        sink: Sink,
    ) -> Result<(), Fault> {
        let shape = vec![
            (length / self.frame_bytes()) as usize,
            self.height,
            self.width,
        ];
        let options = ReadOptions {
            axes: Some("nyx".parse()?),
            ..options.clone()
        };
        Layout {
            shape,
            number: self.number,
            fortran: false,
        }
        .stream(&mut reader, length, &options, sink)
    }
}
