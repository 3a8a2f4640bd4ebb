//! Plain 24-bit BMP, which the `image` crate reads a pixel at a time. It gets all other kinds.

use std::io::Read;

use super::raster;
use crate::input::{Fields, Input};
use crate::stack::{Cutter, Paged, Slab, Stack, zeroed};
use crate::{Cause, Number};

// The places of the header's fields.
const PIXELS_START: usize = 10;
const INFO_BYTES: usize = 14;
const WIDTH: usize = 18;
const HEIGHT: usize = 22;
const BITS: usize = 28;
const COMPRESSION: usize = 30;

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let fields = Fields {
        bytes: &input.start,
        big_endian: false,
    };
    let has = |place, size, value| fields.count(place, size).is_ok_and(|found| found == value);
    let is_windows = [40, 108, 124]
        .into_iter()
        .any(|bytes| has(INFO_BYTES, 4, bytes));
    if !is_windows || !has(BITS, 2, 24) || !has(COMPRESSION, 4, 0) {
        return raster::read(&input.content()?, cutter);
    }
    let width = fields.count(WIDTH, 4)?;
    // Rows run upwards, unless the height is negative.
    let signed_height = fields.get(HEIGHT, 'i', 4)?;
    let height = signed_height.abs() as usize;
    let stack = Stack::picture(width, height, 3, Number::BYTE);
    let decode = |_| {
        let mut reader = input.reader_at(fields.count(PIXELS_START, 4)? as u64)?;
        let mut bytes = zeroed(3 * width * height)?;
        let mut stored = vec![0; (3 * width).next_multiple_of(4)];
        for index in 0..height {
            reader.read_exact(&mut stored)?;
            let row = if signed_height < 0.0 {
                index
            } else {
                height - 1 - index
            };
            let pixels = bytes[3 * width * row..][..3 * width].as_chunks_mut().0;
            for (pixel, &[blue, green, red]) in pixels.iter_mut().zip(stored.as_chunks().0) {
                *pixel = [red, green, blue];
            }
        }
        Ok(Slab::from(bytes))
    };
    cutter.cut(&stack, &mut Paged::new(&stack, 3 * width * height, decode))
}
