//! MRC and CCP4 maps and stacks, as electron microscopists use them.

use crate::input::{Fields, Input};
use crate::options::Axis;
use crate::stack::{Colour, Cutter, Dimension, Stack};
use crate::{Cause, Number};

const HEADER_BYTES: usize = 1024;

// The places of the header's fields, after the three lengths.
const MODE: usize = 12;
const SPACE_GROUP: usize = 88;
const EXTENDED_HEADER_BYTES: usize = 92;
const IMOD_STAMP: usize = 152;
const IMOD_FLAGS: usize = 156;
const MACHINE_STAMP: usize = 212;

const IMOD: usize = 1_146_047_817;
const RGB_MODE: usize = 16;

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let bytes = input.start.get(..HEADER_BYTES);
    let bytes = bytes.ok_or_else(|| Cause::damaged("it is too short for an MRC header"))?;
    // Old files have no stamp. Their mode, a small number, shows the order.
    let big_endian = bytes[MACHINE_STAMP] == 0x11 || bytes[MODE + 3] != 0;
    let fields = Fields { bytes, big_endian };
    let mode = fields.count(MODE, 4)?;
    let sections = match fields.get(SPACE_GROUP, 'i', 4)? {
        0.0 => Axis::Image,
        _ => Axis::Slice,
    };
    let dimensions = [
        Dimension::new(sections, fields.count(8, 4)?),
        Dimension::new(Axis::Row, fields.count(4, 4)?),
        Dimension::new(Axis::Column, fields.count(0, 4)?),
        Dimension::new(Axis::Channel, if mode == RGB_MODE { 3 } else { 1 }),
    ];
    let mut stack = Stack::stated(&dimensions, number(mode, fields)?);
    if mode == RGB_MODE {
        stack.colour = Colour::Rgb { alpha: None };
    }
    let offset = HEADER_BYTES + fields.count(EXTENDED_HEADER_BYTES, 4)?;
    input.cut(offset as u64, &stack, cutter)
}

fn number(mode: usize, fields: Fields) -> Result<Number, Cause> {
    // IMOD's bytes are unsigned, unless its first flag says otherwise.
    let is_imod = fields.count(IMOD_STAMP, 4).is_ok_and(|stamp| stamp == IMOD);
    let has_unsigned_bytes = is_imod && fields.get(IMOD_FLAGS, 'u', 4)? % 2.0 == 0.0;
    let (kind, bytes) = match mode {
        0 if has_unsigned_bytes => ('u', 1),
        0 => ('i', 1),
        1 => ('i', 2),
        2 => ('f', 4),
        3 | 4 => ('c', 8),
        6 => ('u', 2),
        12 => ('f', 2),
        RGB_MODE => ('u', 1),
        101 => {
            return Err(Cause::unsupported(
                "4-bit MRC",
                "convert it with newstack -mode 0",
            ));
        }
        _ => return Err(Cause::Damaged(format!("{mode} is not a mode of MRC"))),
    };
    Number::new(kind, bytes, fields.big_endian)
}
