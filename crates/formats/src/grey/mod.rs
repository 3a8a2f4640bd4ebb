//! Samples to grey values: the one place that knows luma and missing pixels.

mod blend;
mod grid;
mod luma;
mod missing;
mod transpose;

pub(crate) use blend::Blend;

use crate::stack::{Extent, Scale, Slab, Stack, zeroed};
use crate::values::MAX_WHOLE;
use crate::{Cause, Nodata, Position, StoredImage, Values, is_whole};
use blend::Grey;
use missing::Missing;

/// The samples of one image, inside a slab.
pub(crate) struct Pixels<'a> {
    pub stack: &'a Stack,
    pub slab: &'a Slab<'a>,
    /// The image's first sample in the slab.
    pub start: usize,
    pub rows: Extent,
    pub columns: Extent,
    pub channels: Extent,
}

impl Pixels<'_> {
    pub fn to_grey(
        &self,
        blend: Blend,
        nodata: &Nodata,
        position: Position,
    ) -> Result<StoredImage, Cause> {
        if self.is_by_columns() {
            return self
                .in_rows(&self.transposed()?)
                .to_grey(blend, nodata, position);
        }
        let missing = Missing::find(self, blend, nodata)?;
        let luma = !matches!(blend.grey, Grey::Channel(_)) && luma::has_colour(self, blend.grey);
        let values = match blend.grey {
            Grey::Channel(channel) => self.channel(channel, &missing)?,
            Grey::Rgb if !luma => self.channel(0, &missing)?,
            colours => luma::values(self, colours, &missing)?,
        };
        self.check_exact(&values)?;
        Ok(StoredImage {
            position,
            width: self.width(),
            height: self.height(),
            values,
            depth: self.stack.depth,
            luma,
            border: self.stack.border,
            nodata_matched: missing.matched,
        })
    }

    fn width(&self) -> usize {
        self.columns.length
    }

    fn height(&self) -> usize {
        self.rows.length
    }

    fn channel(&self, channel: usize, missing: &Missing) -> Result<Values, Cause> {
        if let Some(base) = self.code_base().filter(|_| missing.is_empty()) {
            let mut codes = zeroed(self.width() * self.height())?;
            for (row, codes) in codes.chunks_mut(self.width()).enumerate() {
                self.decode_codes(row, channel, codes);
            }
            return Ok(Values::from_codes(codes, base));
        }
        Values::from_rows(self.width(), self.height(), |row, values| {
            self.decode(row, channel, values);
            missing.blank(row, values);
        })
    }

    /// What code 0 stands for, if the samples can become codes without a detour through floats.
    fn code_base(&self) -> Option<i64> {
        let base = self.stack.number.code_base()?;
        match self.stack.scale {
            None => Some(base),
            Some(Scale { gain, offset }) => {
                (gain == 1.0 && is_whole(offset)).then(|| base + offset as i64)
            }
        }
    }

    fn check_exact(&self, values: &Values) -> Result<(), Cause> {
        let number = self.stack.number;
        match values {
            Values::Real(values)
                if !number.is_float()
                    && number.bytes == 8
                    && values.iter().any(|value| value.abs() > MAX_WHOLE) =>
            {
                let text = "it has integers beyond 2⁵³, which cannot be told apart here; \
                            subtract their offset";
                Err(Cause::Unsupported(text.into()))
            }
            _ => Ok(()),
        }
    }

    /// The position in the slab of a row's first sample.
    fn row_start(&self, row: usize, channel: usize) -> usize {
        self.start + row * self.rows.stride + channel * self.channels.stride
    }

    fn row_bytes(&self, row: usize, channel: usize) -> &[u8] {
        &self.slab.bytes[self.row_start(row, channel) * self.stack.number.bytes..]
    }

    fn decode_unscaled(&self, row: usize, channel: usize, values: &mut [f64]) {
        let bytes = self.row_bytes(row, channel);
        self.stack.number.decode(bytes, self.columns.stride, values);
    }

    fn decode(&self, row: usize, channel: usize, values: &mut [f64]) {
        self.decode_unscaled(row, channel, values);
        if let Some(scale) = self.stack.scale {
            values
                .iter_mut()
                .for_each(|value| *value = scale.apply(*value));
        }
    }

    fn decode_codes(&self, row: usize, channel: usize, codes: &mut [u16]) {
        let bytes = self.row_bytes(row, channel);
        self.stack
            .number
            .decode_codes(bytes, self.columns.stride, codes);
    }
}
