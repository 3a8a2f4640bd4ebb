//! Headerless files, van Hateren's among them.

use crate::input::Input;
use crate::stack::{Cutter, Naming, Stack};
use crate::{Axes, Cause, Number, RawLayout};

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

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let length = input.length;
    let layout = cutter.options.raw.ok_or(Cause::NeedsLayout)?;
    let image_bytes = layout.image_bytes();
    if !length.is_multiple_of(image_bytes) {
        return Err(Cause::Damaged(format!(
            "its {length} bytes are not whole {layout} images of {image_bytes}; is that its layout?"
        )));
    }
    let stack = layout.stack(length / image_bytes);
    input.cut(0, &stack, cutter)
}

pub(crate) fn read_van_hateren(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let length = input.length;
    let expected = VAN_HATEREN.image_bytes();
    if length != expected {
        return Err(Cause::Damaged(format!(
            "it has {length} bytes, where a van Hateren image has {expected}"
        )));
    }
    let stack = Stack {
        border: VAN_HATEREN_BORDER,
        ..VAN_HATEREN.stack(1)
    };
    input.cut(0, &stack, cutter)
}

impl RawLayout {
    fn image_bytes(self) -> u64 {
        (self.width * self.height * self.number.bytes) as u64
    }

    fn stack(self, images: u64) -> Stack {
        let shape = vec![images as usize, self.height, self.width];
        Stack::new(shape, Naming::Fixed(Axes::of("nyx")), self.number)
    }
}
